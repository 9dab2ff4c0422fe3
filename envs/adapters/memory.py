"""Memory for a batch's observations."""

import weakref
from typing import Any

import numpy as np

from bidzoo.support.arrays import Array

_LARGE = 2**20  # bytes; the allocator keeps smaller blocks by itself


class Recycler:
    """Makes float32 arrays of one shape, from the memory of earlier ones that nobody can reach any more.

    Large blocks otherwise go back to the operating system, which takes a third of a step to zero new ones.
    """

    def __init__(self, shape: tuple[int, int]) -> None:
        self.shape = shape
        self._bytes = 4 * shape[0] * shape[1]
        self._spare: list[Array] = []

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.shape,)

    def empty(self) -> Array:
        if self._bytes < _LARGE:
            return np.empty(self.shape, np.float32)
        block = self._spare.pop() if self._spare else np.empty(self._bytes, np.uint8)
        # Behind a memoryview, `lent` and not `block` is the base that every view of it keeps alive.
        lent = np.frombuffer(block.data, np.float32)
        weakref.finalize(lent, _keep_one, self._spare, block).atexit = False
        return lent.reshape(self.shape)


def _keep_one(spare: list[Array], block: Array) -> None:
    spare[:] = [block]
