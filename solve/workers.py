"""Spreads a solver's batches over threads, and reports how far it has come."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from bidzoo.support import fields
from bidzoo.support.workers import available_cores

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")

OnProgress = Callable[[float], object]
"""Called now and then with the part of the work that is done, from 0 to 1."""

MAX_THREADS = 256
USUAL_THREADS = 8  # beyond this, the Python between the kernels is what takes the time


def count_threads(threads: int | None) -> int:
    if threads is not None:
        return fields.whole(threads, "threads", 1, MAX_THREADS)
    return min(available_cores(), USUAL_THREADS)


def in_threads(work: Callable[[Job], Outcome], jobs: Iterable[Job], threads: int) -> Iterator[Outcome]:
    """`map`, a few jobs ahead. A caller that stops early waits only for those."""
    if threads == 1:
        yield from map(work, jobs)
        return
    with ThreadPoolExecutor(threads) as pool:
        running: deque[Future[Outcome]] = deque()
        for job in jobs:
            running.append(pool.submit(work, job))
            if len(running) > 2 * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def part_of(on_progress: OnProgress | None, start: float = 0.0, end: float = 1.0) -> OnProgress:
    """Progress for a task that takes the whole from `start` to `end`."""
    return lambda done: on_progress and on_progress(start + done * (end - start))
