"""Zeroing and copying the arrays that the kernels fill in."""

from bidzoo.envs.engine.jit import rule
from bidzoo.support.arrays import Array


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
