"""Runs slices of a batch side by side. The kernels release the GIL, so plain threads are enough."""

import functools
import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait

MAX_THREADS = 256


@functools.cache
def _pool(process_id: int) -> ThreadPoolExecutor:
    # Keyed by process, because a forked child inherits the pool but not its threads.
    return ThreadPoolExecutor(MAX_THREADS, thread_name_prefix="bidzoo")


def run_together(jobs: Sequence[Callable[[], None]]) -> None:
    """Run the first job on this thread and the others on the pool, and wait for all."""
    futures = [_pool(os.getpid()).submit(job) for job in jobs[1:]]
    try:
        jobs[0]()
        for future in futures:
            future.result()
    except BaseException:
        wait(futures)
        raise
