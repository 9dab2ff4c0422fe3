"""Zeroing and copying the arrays that the kernels fill in."""

from bidzoo.envs.engine.jit import rule
from bidzoo.envs.engine.prefetch import prefetch
from bidzoo.support.arrays import Array

_AHEAD = 4  # blocks
_BLOCK = 1024  # bytes of observations that are zeroed at once, rounded up to whole games


@rule
def clear(values: Array) -> None:
    for index in range(len(values)):
        values[index] = 0


@rule
def clear_rows(rows: Array) -> None:
    for index in range(rows.size):
        rows.flat[index] = 0


@rule
def copy(source: Array, target: Array) -> None:
    for index in range(len(target)):
        target[index] = source[index]


@rule
def clear_block(seen: Array, first: int) -> int:
    """Zero the observations from `first` on, and begin to load later ones. Returns where it stopped."""
    count = _BLOCK // seen.strides[0] + 1
    prefetch(seen, first + _AHEAD * count, count * seen.strides[0])
    clear_rows(seen[first : first + count])
    return first + count
