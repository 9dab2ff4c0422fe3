"""Maps a function over this machine's cores. Results come in order of completion."""

import concurrent.futures
import contextlib
import itertools
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterable, Iterator
from multiprocessing.connection import Connection
from typing import Self, TypeVar

from bidzoo.support.errors import InputError

Argument = TypeVar("Argument")
Result = TypeVar("Result")

MOST_WINDOWS_WORKERS = 61  # the system cannot wait on more
_SAFE_PATH = "PYTHONSAFEPATH"


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers:
    """One worker is this process. More are new processes, which end when this one does, however it ends.

    They start when they are first needed, and keep what they have loaded from one `map` to the next.
    """

    def __init__(self, count: int) -> None:
        self.count = min(count, MOST_WINDOWS_WORKERS) if sys.platform == "win32" else count
        self._pool: concurrent.futures.ProcessPoolExecutor | None = None
        self._held = contextlib.ExitStack()

    @property
    def started(self) -> bool:
        return self._pool is not None

    def map(
        self, function: Callable[[Argument], Result], arguments: Iterable[Argument]
    ) -> Generator[Result, None, None]:
        if self.count == 1:
            yield from map(function, arguments)
            return
        pool, waiting = self._pool or self._start(), iter(arguments)
        running: set[concurrent.futures.Future[Result]] = set()
        try:
            while running := running | {
                _submit(pool, function, argument)
                for argument in itertools.islice(waiting, 2 * self.count - len(running))
            }:
                done, running = concurrent.futures.wait(running, return_when="FIRST_COMPLETED")
                yield from (future.result() for future in done)
        except concurrent.futures.BrokenExecutor:
            raise InputError("A worker process was killed, perhaps for want of memory; run again.") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        """After a failure they are not waited for."""
        pool, self._pool = self._pool, None
        with self._held:
            if pool and not failure:
                pool.shutdown()

    def _start(self) -> concurrent.futures.ProcessPoolExecutor:
        context = multiprocessing.get_context("spawn")
        far_end, lifeline = context.Pipe(duplex=False)
        with _safe_path():  # this starts the resource tracker
            self._pool = concurrent.futures.ProcessPoolExecutor(self.count, context, _hold_on, (far_end,))
        for held in (far_end, self._pool, lifeline):
            self._held.enter_context(held)
        return self._pool


def map_on_cores(
    workers: int, function: Callable[[Argument], Result], arguments: Iterable[Argument]
) -> Generator[Result, None, None]:
    with Workers(workers) as started:
        yield from started.map(function, arguments)


def _submit(
    pool: concurrent.futures.Executor, function: Callable[[Argument], Result], argument: Argument
) -> concurrent.futures.Future[Result]:
    with _safe_path():  # this may start a worker
        return pool.submit(function, argument)


@contextlib.contextmanager
def _safe_path() -> Iterator[None]:
    """A new Python would import from the working folder first, where a stranger's signal.py may lie."""
    before = os.environ.get(_SAFE_PATH)
    os.environ[_SAFE_PATH] = "1"
    try:
        yield
    finally:
        del os.environ[_SAFE_PATH]
        if before is not None:
            os.environ[_SAFE_PATH] = before


def _hold_on(lifeline: Connection) -> None:
    def exit_when_cut() -> None:
        lifeline.poll(None)
        os._exit(1)

    os.environ.pop(_SAFE_PATH, None)  # a script that this worker starts must find the modules beside it
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to deal with
    threading.Thread(target=exit_when_cut, daemon=True).start()
