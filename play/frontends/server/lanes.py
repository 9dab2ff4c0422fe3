"""Keeps slow work out of the event loop, where every caller would wait for it."""

import asyncio
import math
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from fastapi import HTTPException

MAX_WAITING = 100
_QUIET_SECONDS = 0.25  # with no quick answer for so long, nobody is left to give way to
_LONGEST_REST = 10  # seconds

Result = TypeVar("Result")


class Lane:
    """One thread, which takes jobs in turn. Python runs one thread at a time, so it may also give way.

    Args:
        jobs: What a refusal calls them.
        rest: While other callers are being answered, it follows a job with a pause so many times as long.
    """

    def __init__(self, jobs: str, rest: float = 0) -> None:
        self._jobs, self._rest = jobs, rest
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
        try:
            return job()
        finally:
            ended = time.monotonic()
            self._rested_at = ended + min((ended - now) * self._rest, _LONGEST_REST)
