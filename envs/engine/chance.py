"""Chance as a pure function of the seed and a key, so that no draw depends on the draws before it."""

import numpy as np

from bidzoo.envs.engine import sets
from bidzoo.envs.engine.jit import rule
from bidzoo.support.arrays import Array

MAX_SEED = 2**64 - 1
# Seeds that we make ourselves fit a JavaScript number, so positions survive a trip through a browser.
SEED_RANGE = 2**53

# The engine's own purposes. A game numbers its purposes from 0.
NEXT_GAME, BATCH_SLOT, SEALED_CHOICE = 253, 254, 255


@rule
def _mix(bits: np.uint64) -> np.uint64:
    """The output function of SplitMix64 (Steele, Lea and Flood, 2014)."""
    # The ufuncs wrap around silently in plain Python too, where the operators would warn.
    bits = np.add(bits, np.uint64(0x9E3779B97F4A7C15))
    bits = np.multiply(bits ^ (bits >> np.uint64(30)), np.uint64(0xBF58476D1CE4E5B9))
    bits = np.multiply(bits ^ (bits >> np.uint64(27)), np.uint64(0x94D049BB133111EB))
    return np.uint64(bits ^ (bits >> np.uint64(31)))


@rule
def key(purpose: int, number: int = 0, seat: int = 0, attempt: int = 0) -> int:
    """Names one draw. `number` counts turns, prizes or cards."""
    return int(number) << 24 | int(attempt) << 12 | int(seat) << 8 | purpose


@rule
def draw(seed: int, name: int, below: int) -> int:
    """A whole number from 0 to `below` − 1."""
    bits = _mix(_mix(np.uint64(seed)) ^ np.uint64(name))
    return int(np.int64(bits % np.uint64(below)))


@rule
def draw_weighted(seed: int, name: int, weights: Array) -> int:
    """An index into `weights`."""
    total = 0
    for weight in weights:
        total += weight
    ticket = draw(seed, name, total)
    index = 0
    for weight in weights:  # with no early exit, which the processor could not predict
        ticket -= weight
        index += ticket >= 0
    return int(index)


@rule
def by_lot(seed: int, name: int, seats: int) -> int:
    """One of a set of seats."""
    if sets.size(seats) > 1:
        for _ in range(draw(seed, name, sets.size(seats))):
            seats &= seats - 1
    return sets.lowest(seats)


@rule
def shuffle(seed: int, purpose: int, items: Array, count: int) -> None:
    """Put the first `count` items in the seed's order."""
    for last in range(count - 1, 0, -1):
        other = draw(seed, key(purpose, last), last + 1)
        items[last], items[other] = items[other], items[last]


@rule
def next_seed(seed: int) -> int:
    """The seed of the game that follows this one when the caller names none."""
    return draw(seed, key(NEXT_GAME), SEED_RANGE)
