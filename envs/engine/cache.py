"""Compiled code on disk: used only while its rules are the same, and rebuilt if it is damaged."""

import contextlib
import functools
import hashlib
import inspect
import pickle
from collections.abc import Callable, Collection, Iterator
from pathlib import Path
from types import CodeType, FunctionType
from typing import Any

import numpy as np
from numba.core import caching, config, serialize, types

_ENGINE = Path(__file__).parent
_SETTINGS = b"".join(
    (_ENGINE / name).read_bytes() for name in ("jit.py", "cache.py", "linking.py", "indexing.py")
)

DECORATORS: dict[Callable[..., Any], str] = {}
"""Each function that Numba compiles from its own code, with how it is to be compiled."""


def fingerprint(*functions: Callable[..., Any] | None) -> str:
    """A digest of the code, the rules that it calls, and the constants that they name.

    Numba itself watches only the file of the outermost function, so an edit to a rule would leave stale code.
    """
    digest, seen = hashlib.sha256(_SETTINGS), set[object]()
    for part in _parts(functions, (), seen):
        digest.update(repr(part).encode())
    return digest.hexdigest()


def _parts(value: Any, names: Collection[str], seen: set[object]) -> Iterator[object]:
    """What decides the meaning of `value` in code that uses `names`."""
    if isinstance(value, tuple):
        yield len(value), getattr(value, "_fields", ())
        for entry in value:
            yield from _parts(entry, names, seen)
    elif isinstance(value, np.ndarray):
        yield value.dtype, value.shape, value.tobytes()
    elif isinstance(value, CodeType):
        yield value.co_code, value.co_names
        yield from _parts(value.co_consts, names, seen)
    elif inspect.ismodule(value) or inspect.isclass(value):
        yield value.__name__, getattr(value, "_fields", ())
        if (value, names) not in seen:
            seen.add((value, names))
            yield from _parts(_named(vars(value), names), names, seen)
    elif inspect.isfunction(function := inspect.unwrap(value)):
        yield function.__module__, function.__name__
        if function not in seen:
            seen.add(function)
            yield from _function_parts(function, hasattr(value, "py_func"), seen)
    else:  # the text of most other functions holds an address, which differs in each process
        yield getattr(value, "__name__", value) if callable(value) else value


def _function_parts(function: FunctionType, jitted: bool, seen: set[object]) -> Iterator[object]:
    if not jitted and function not in DECORATORS:  # Numba has its own version, which may stand beside it
        yield _file_digest(inspect.getfile(function))
        return
    names = tuple(_names(function.__code__))
    closure = tuple(cell.cell_contents for cell in function.__closure__ or ())
    yield DECORATORS.get(function)
    used = function.__code__, function.__defaults__, closure, _named(function.__globals__, names)
    yield from _parts(used, names, seen)


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)


def _named(namespace: Any, names: Collection[str]) -> tuple[object, ...]:
    return tuple(namespace[name] for name in names if name in namespace)


@functools.cache
def _file_digest(path: str) -> str:
    return hashlib.sha256(Path(path).read_bytes()).hexdigest() if Path(path).is_file() else path


def _spelled(kind: Any) -> object:
    """An argument's type, with the field names that Numba's name for a named tuple leaves out."""
    if isinstance(kind, tuple | types.BaseTuple):  # type: ignore[attr-defined]
        return getattr(kind, "fields", ()), [_spelled(entry) for entry in kind]
    return str(kind)


class _CheckedFiles(caching.IndexDataCacheFile):  # type: ignore[misc]
    """Numba numbers its files without a lock, so a key may lead to the wrong code. A checksum covers both."""

    def save(self, key: str, data: object) -> None:
        content = serialize.dumps(data)
        with contextlib.suppress(OSError):  # a full disk only means compiling again next time
            super().save(key, (_checksum(key, content), content))

    def load(self, key: str) -> object:
        with contextlib.suppress(Exception):  # damaged bytes can fail in any way
            checksum, content = super().load(key)
            if checksum == _checksum(key, content):
                return pickle.loads(content)
        return None

    def _load_index(self) -> object:
        try:
            return dict(super()._load_index())
        except Exception:
            return {}


def _checksum(key: str, content: bytes) -> bytes:
    return hashlib.sha256(key.encode() + content).digest()


class _ReadOnlyLocator(caching.InTreeCacheLocator):  # type: ignore[misc]
    """The folder beside the source, which Numba passes over if it cannot write there."""

    def ensure_cache_path(self) -> None:
        pass


class _Locating(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (*caching.CompileResultCacheImpl._locator_classes, _ReadOnlyLocator)


class KernelCache(caching.FunctionCache):  # type: ignore[misc]
    """In a read-only install or a sandbox, it also uses what was compiled beside the source before."""

    _impl_class = _Locating

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, source_stamp=None)

    def _load_overload(self, sig: Any, target_context: Any) -> Any:
        found, source = super()._load_overload(sig, target_context), inspect.getfile(self._py_func)
        if found is None and caching.InTreeCacheLocator.from_function(self._py_func, source) is None:
            folder = _ReadOnlyLocator(self._py_func, source).get_cache_path()
            beside = _CheckedFiles(folder, self._impl.filename_base, source_stamp=None)
            if (code := beside.load(self._index_key(sig, target_context.codegen()))) is not None:
                return self._impl.rebuild(target_context, code)
        return found

    def _index_key(self, sig: Any, codegen: Any) -> str:
        key = _spelled(sig), codegen.magic_tuple(), config.BOUNDSCHECK, fingerprint(self._py_func)
        return hashlib.sha256(repr(key).encode()).hexdigest()
