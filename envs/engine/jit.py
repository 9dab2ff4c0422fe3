"""Numba set-up: rules that compile into their callers, and entry points that are cached on disk."""

import functools
import hashlib
import inspect
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import is_jitted, register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

_ENGINE = Path(__file__).parent
_rules: set[Callable[..., Any]] = set()
_subjects: dict[Callable[..., Any], str] = {}


def rule(function: Function) -> Function:
    """A plain Python function that compiled code may call. It must not allocate arrays."""
    _rules.add(function)
    # Without reference counting (_nrt), passing a row of an array costs nothing.
    return cast(Function, register_jitable(_nrt=False, error_model="numpy")(function))


def allocating_rule(function: Function) -> Function:
    """A `rule` that may allocate arrays. It can return one only to another of its kind."""
    _rules.add(function)
    return cast(Function, register_jitable(_nrt=True, error_model="numpy")(function))


def rule_of(subject: str) -> Callable[[Function], Function]:
    """A `rule` that is defined inside a function, once for each subject."""

    def decorate(function: Function) -> Function:
        # Numba's cache key pickles what a kernel closes over. A function with no importable name is pickled
        # whole, and the bytes then depend on whether its module came from a .pyc, so the cache would miss.
        function.__qualname__ = f"{function.__name__} of {subject}"
        function.__globals__[function.__qualname__] = function
        return rule(function)

    return decorate


def compiled(subject: str, **options: Any) -> Callable[[Function], Function]:
    """Compile a function on its first call, and cache it on disk if any folder is writable.

    Args:
        subject: What the notice of a first compile calls it, such as "Presidency".
        options: Passed to `numba.njit`.
    """

    def decorate(function: Function) -> Function:
        # Numba names the cache file after the function and watches that one source file. With a
        # digest of its rules' folders in the name, an edit in another file cannot leave stale code running.
        folders = {_ENGINE, *(Path(inspect.getfile(used)).parent for used in _with_its_rules(function))}
        digest = hashlib.sha256(b"".join([subject.encode(), *sorted(map(_digest, folders))])).hexdigest()
        function.__qualname__ = f"{function.__name__}_{digest[:12]}"
        _subjects[function] = subject
        settings = {"nogil": True, "error_model": "numpy", **options}
        try:
            return cast(Function, numba.njit(cache=True, **settings)(function))
        except RuntimeError:  # nowhere to keep a cache, so compile in every process
            return cast(Function, numba.njit(**settings)(function))

    return decorate


def specialised(kernel: Function, *example: object) -> Function:
    """A compiled function for arguments of the example's types alone, which it no longer looks up."""
    if not is_jitted(kernel):
        return kernel
    return cast(Function, cast(Any, kernel).compile(tuple(map(numba.typeof, example))))


def _with_its_rules(function: Callable[..., Any]) -> set[Callable[..., Any]]:
    """A function, the rules that it can call by name, and theirs."""
    found, waiting = {function}, [function]
    while waiting:
        caller = waiting.pop()
        names = [*caller.__globals__.values(), *(cell.cell_contents for cell in caller.__closure__ or ())]
        rules = _rules.intersection(filter(inspect.isfunction, names)) - found
        found |= rules
        waiting += rules
    return found


@functools.cache
def _digest(folder: Path) -> bytes:
    sources = (path for path in sorted(folder.rglob("*.py")) if path.name != "parts.py")  # it holds no rule
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).digest()


@functools.cache
def _announce(subject: str) -> None:
    print(f"bidzoo: compiling {subject} for this machine; later runs reuse the result.", file=sys.stderr)


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Explains the pause of a first compile. Loading from the cache raises no event."""

    def on_start(self, started: Any) -> None:
        if subject := _subjects.get(started.data["dispatcher"].py_func):
            _announce(subject)

    def on_end(self, ended: Any) -> None:
        pass


event.register("numba:compile", _CompileNotice())
