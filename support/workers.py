"""Maps a function over this machine's cores. Results come in order of completion."""

import concurrent.futures
import itertools
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterable
from multiprocessing.connection import Connection
from typing import TypeVar

from bidzoo.support.errors import InputError

Argument = TypeVar("Argument")
Result = TypeVar("Result")

MOST_WINDOWS_WORKERS = 61  # the system cannot wait on more


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_on_cores(
    workers: int, function: Callable[[Argument], Result], arguments: Iterable[Argument]
) -> Generator[Result, None, None]:
    """One worker is this process. More are new processes, which end when this one does, however it ends."""
    if workers == 1:
        yield from map(function, arguments)
        return
    if sys.platform == "win32":
        workers = min(workers, MOST_WINDOWS_WORKERS)
    context = multiprocessing.get_context("spawn")
    far_end, lifeline = context.Pipe(duplex=False)
    pool = concurrent.futures.ProcessPoolExecutor(workers, context, _hold_on, (far_end,))
    waiting = iter(arguments)
    running: set[concurrent.futures.Future[Result]] = set()
    with far_end, pool, lifeline:
        try:
            while running := running | {
                pool.submit(function, argument)
                for argument in itertools.islice(waiting, 2 * workers - len(running))
            }:
                done, running = concurrent.futures.wait(running, return_when="FIRST_COMPLETED")
                yield from (future.result() for future in done)
        except concurrent.futures.BrokenExecutor:
            raise InputError("A worker process was killed, perhaps for want of memory; run again.") from None
        pool.shutdown()


def _hold_on(lifeline: Connection) -> None:
    def exit_when_cut() -> None:
        lifeline.poll(None)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to deal with
    threading.Thread(target=exit_when_cut, daemon=True).start()
