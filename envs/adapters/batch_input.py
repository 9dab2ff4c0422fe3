"""Checks on the vectors that a batch is given."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from bidzoo.envs.positions import read_seed
from bidzoo.support import fields
from bidzoo.support.arrays import Array
from bidzoo.support.errors import InputError


def integer_array(values: ArrayLike, field: str, count: int | None) -> Array:
    """A private int64 copy of a vector of integers."""
    try:
        array = np.asarray(values)
    except ValueError:
        raise fields.wrong(field, "a flat list of integers", values) from None
    if array.ndim != 1 or count not in (None, len(array)):
        raise InputError(f"{field} must hold one entry for each game, not have shape {array.shape}.")
    if array.dtype.kind not in "iu" and len(array):
        raise InputError(f"{field} must be integers, not {array.dtype}.")
    return array.astype(np.int64)


def seed_array(seeds: Sequence[int] | Array, count: int) -> Array:
    if isinstance(seeds, np.ndarray):
        if seeds.dtype == np.uint64 and seeds.shape == (count,):
            return seeds
        seeds = seeds.tolist()
    return np.array([read_seed(seed) for seed in fields.listing(seeds, "seeds", count, count)], np.uint64)
