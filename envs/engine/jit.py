"""Numba set-up: rules that compile into their callers, and entry points that are cached on disk."""

import contextlib
import functools
import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import is_jitted

from bidzoo.envs.engine.cache import DECORATORS, KernelCache
from bidzoo.envs.engine.linking import make_callable

Function = TypeVar("Function", bound=Callable[..., Any])

_subjects: dict[Callable[..., Any], str] = {}


def rule(function: Function) -> Function:
    """A plain Python function that compiled code may call. It must not allocate arrays."""
    DECORATORS[function] = "rule"
    make_callable(function, allocates=False)  # without reference counts, passing a row of an array is free
    return function


def allocating_rule(function: Function) -> Function:
    """A `rule` that may allocate arrays. It can return one only to another of its kind."""
    DECORATORS[function] = "allocating rule"
    make_callable(function, allocates=True)
    return function


def unaliased_rule(function: Function) -> Function:
    """A `rule` whose arguments share no memory, so that a write to one makes it read no other again."""
    DECORATORS[function] = "unaliased rule"
    make_callable(function, allocates=False, apart=True)
    return function


def named(function: Function, label: str) -> Function:
    """For a function that is defined once for each game: Numba names symbols and cache files after it."""
    function.__qualname__ = f"{function.__name__}_{label}"
    return function


def compiled(subject: str, **options: Any) -> Callable[[Function], Function]:
    """Compile a function on its first call, and cache it on disk if any folder is writable.

    Args:
        subject: What the notice of a first compile calls it, such as "Presidency".
        options: Passed to `numba.njit`.
    """

    def decorate(function: Function) -> Function:
        _subjects[function], DECORATORS[function] = subject, repr(options)
        kernel = numba.njit(**{"nogil": True, "error_model": "numpy", **options})(function)
        if is_jitted(kernel):
            with contextlib.suppress(RuntimeError):  # nowhere to keep a cache, so compile in every process
                kernel._cache = KernelCache(function)
        return cast(Function, kernel)

    return decorate


def specialised(kernel: Function, *example: object) -> Function:
    """A compiled function for arguments of the example's types alone, which it no longer looks up."""
    if not is_jitted(kernel):
        return kernel
    return cast(Function, cast(Any, kernel).compile(tuple(map(numba.typeof, example))))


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
