"""Runs slices of a batch side by side. Its kernels release the GIL, so plain threads are enough."""

import functools
import itertools
import os
import queue
import threading
from collections.abc import Callable, Sequence

from bidzoo.support.arrays import Array

MAX_THREADS = 256

Job = Callable[..., None]
Outcomes = queue.SimpleQueue[BaseException | None]


def share_out(job: Job, arrays: Sequence[Array], threads: int, head_start: int) -> None:
    """Run `job` on slices of the arrays. This thread takes `head_start` more rows, while the others wake."""
    shared = len(arrays[0]) - head_start
    if threads == 1 or shared < head_start:
        job(*arrays)
        return
    edges = [0, *(head_start + shared * thread // threads for thread in range(1, threads + 1))]
    own, *others = ([array[begin:end] for array in arrays] for begin, end in itertools.pairwise(edges))
    outcomes: Outcomes = queue.SimpleQueue()
    for worker, slices in enumerate(others):
        _inbox(os.getpid(), worker).put((job, slices, outcomes))
    _run(job, own, outcomes)
    for error in [outcomes.get() for _ in range(threads)]:
        if error:
            raise error


@functools.cache
def _inbox(process_id: int, worker: int) -> queue.SimpleQueue[tuple[Job, list[Array], Outcomes]]:
    """Starts a worker. A `ThreadPoolExecutor` would spend much of a small step on its futures.

    Keyed by process, because a forked child inherits the queues but not the threads.
    """
    inbox: queue.SimpleQueue[tuple[Job, list[Array], Outcomes]] = queue.SimpleQueue()

    def work() -> None:
        while True:
            _run(*inbox.get())

    threading.Thread(target=work, name=f"bidzoo-{worker}", daemon=True).start()
    return inbox


def _run(job: Job, slices: list[Array], outcomes: Outcomes) -> None:
    try:
        job(*slices)
    except BaseException as error:
        outcomes.put(error)
    else:
        outcomes.put(None)
