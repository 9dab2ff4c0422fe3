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
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

_ENVS = Path(__file__).parents[1]
_subjects: dict[Callable[..., Any], str] = {}


def rule(function: Function) -> Function:
    """A plain Python function that compiled code may call. It must not allocate arrays."""
    # Without reference counting (_nrt), passing a row of an array costs nothing.
    return cast(Function, register_jitable(_nrt=False, error_model="numpy", forceinline=True)(function))


def allocating_rule(function: Function) -> Function:
    """A `rule` that may allocate arrays. It can return one only to another of its kind."""
    return cast(Function, register_jitable(_nrt=True, error_model="numpy", forceinline=False)(function))


def compiled(subject: str, **options: Any) -> Callable[[Function], Function]:
    """Compile a function on its first call, and cache it on disk if any folder is writable.

    Args:
        subject: What the notice of a first compile calls it, such as "Presidency".
        options: Passed to `numba.njit`.
    """

    def decorate(function: Function) -> Function:
        # Numba names the cache file after the function and watches that one source file. With the
        # digest in the name, an edit to a rule in another file cannot leave stale code running.
        folder = Path(inspect.getfile(function)).parent
        digest = hashlib.sha256(subject.encode() + _digest(_ENVS) + _digest(folder)).hexdigest()
        function.__qualname__ = f"{function.__name__}_{digest[:12]}"
        _subjects[function] = subject
        settings = {"nogil": True, "error_model": "numpy", **options}
        try:
            return cast(Function, numba.njit(cache=True, **settings)(function))
        except RuntimeError:  # nowhere to keep a cache, so compile in every process
            return cast(Function, numba.njit(**settings)(function))

    return decorate


@functools.cache
def _digest(folder: Path) -> bytes:
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(folder.rglob("*.py")))).digest()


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
