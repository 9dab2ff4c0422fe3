"""The chance of a learner's tables: one NumPy generator for each, read as arrays."""

import numpy as np

from bidzoo.support.arrays import Array

_BLOCK = 256  # words fetched from a generator at once


class Streams:
    """Each row gives the numbers that its own `default_rng(seed)` would, at a small part of the cost."""

    def __init__(self, count: int) -> None:
        self.rng = np.random.default_rng()
        """For opponents that draw their own actions. It is seeded with row 0."""
        self._sources: list[np.random.PCG64 | None] = [None] * count
        self._words = np.empty((count, _BLOCK), np.uint64)
        self._used = np.full(count, _BLOCK)
        self._spare = np.full(count, -1)  # the half of a word that `integers` has left

    def seed(self, row: int, seed: int | None) -> None:
        """Without a seed, a row that has begun goes on."""
        if seed is not None or self._sources[row] is None:
            self._sources[row], self._used[row], self._spare[row] = np.random.PCG64(seed), _BLOCK, -1
        if seed is not None and row == 0:
            self.rng = np.random.default_rng(seed).spawn(1)[0]

    def random(self, rows: Array) -> Array:
        uniforms: Array = (self._next(rows) >> 11) * 2.0**-53
        return uniforms

    def integers(self, rows: Array, high: int) -> Array:
        """For a small `high`. NumPy draws again about once in a billion times, and this does not."""
        halves = self._spare[rows]
        lacking = halves < 0
        words = self._next(rows[lacking])
        halves[lacking] = words & 0xFFFFFFFF
        self._spare[rows] = -1
        self._spare[rows[lacking]] = words >> 32
        drawn: Array = halves * high >> 32
        return drawn

    def _next(self, rows: Array) -> Array:
        for row in rows[self._used[rows] == _BLOCK].tolist():
            self._words[row], self._used[row] = self._sources[row].random_raw(_BLOCK), 0
        words: Array = self._words[rows, self._used[rows]]
        self._used[rows] += 1
        return words


class LoneStream:
    """`Streams` for one row, where the generator itself is quicker."""

    def __init__(self) -> None:
        self.rng = np.random.default_rng()

    def seed(self, row: int, seed: int | None) -> None:
        if seed is not None:
            self.rng = np.random.default_rng(seed)

    def random(self, rows: Array) -> Array:
        return np.array([self.rng.random()])

    def integers(self, rows: Array, high: int) -> Array:
        return np.array([self.rng.integers(high)])
