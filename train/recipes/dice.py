"""Draws the values of one rule set from named ranges."""

import math
from collections.abc import Mapping, Sequence

import numpy as np


class Dice:
    """`keep_chance` is the chance that each rule stays as the run's own, if that is within its range."""

    def __init__(
        self, ranges: Mapping[str, tuple[float, float]], rng: np.random.Generator, keep_chance: float = 0
    ) -> None:
        self.ranges, self.rng, self.keep_chance = ranges, rng, keep_chance

    def keeps(self, kept: float = 0, **own: Sequence[float]) -> bool:
        """Whether a rule with these values stays. `kept` is a least chance of that."""
        fits = all(self.within(name, value) == value for name, values in own.items() for value in values)
        return self.rng.random() < max(kept, self.keep_chance) and fits

    def within(self, name: str, value: float) -> float:
        low, high = self.ranges[name]
        return min(max(value, low), high)

    def whole(self, name: str, own: int | None = None, kept: float = 0) -> int:
        if own is not None and self.keeps(kept, **{name: [own]}):
            return own
        low, high = self.ranges[name]
        return int(self.rng.integers(round(low), round(high) + 1))

    def ratio(self, name: str, own: float | None = None) -> float:
        """About as often half of any value as twice it."""
        if own is not None and self.keeps(0, **{name: [own]}):
            return own
        low, high = self.ranges[name]
        return self.within(name, math.expm1(self.rng.uniform(math.log1p(low), math.log1p(high))))
