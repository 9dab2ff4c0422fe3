"""Keeps slow work out of the event loop, where every caller would wait for it."""

import asyncio
import math
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from fastapi import HTTPException

MAX_WAITING = 100
_QUIET_SECONDS = 0.02  # with no quick answer for so long, nobody is left to give way to

Result = TypeVar("Result")


class Lane:
    """One thread, which takes jobs in turn. Python runs one thread at a time, so it also gives way.

    Args:
        share: The most of the processor's time that it takes while other callers are being answered.
        jobs: What a refusal calls them.
    """

    def __init__(self, share: float, jobs: str) -> None:
        self._share, self._jobs = share, jobs
        self._thread = ThreadPoolExecutor(1)  # it starts with the first job, so after any fork
        self._waiting, self._rested_at, self._passed_at = 0, 0.0, -math.inf

    def overtaken(self) -> None:
        """Another caller has been answered without it."""
        self._passed_at = time.monotonic()

    async def run(self, job: Callable[[], Result]) -> Result:
        if self._waiting >= MAX_WAITING:
            raise HTTPException(503, f"{MAX_WAITING} {self._jobs} are waiting already; try again later.")
        self._waiting += 1
        try:
            return await asyncio.get_running_loop().run_in_executor(self._thread, self._paced, job)
        finally:
            self._waiting -= 1

    def _paced(self, job: Callable[[], Result]) -> Result:
        while (now := time.monotonic()) < min(self._rested_at, self._passed_at + _QUIET_SECONDS):
            time.sleep(min(self._rested_at - now, _QUIET_SECONDS))
        began = time.thread_time()
        try:
            return job()
        finally:
            self._rested_at = time.monotonic() + (time.thread_time() - began) * (1 / self._share - 1)
