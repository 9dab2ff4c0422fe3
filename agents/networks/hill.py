"""A policy over ordered bids that is one hill: a logistic distribution, rounded to the nearest bid."""

import math
from typing import Any, NamedTuple

import numpy as np

from bidzoo.support.arrays import Array

SPAN = 4
"""The network gives the hill's centre, on a scale from −2 for the lowest bid to 2 for the highest."""
LEAST_CHANCE = 1e-6
"""An agent file cuts off the tails at this probability, so that a best response has fewer bids to follow."""
_FAR = 1e6


class Hill(NamedTuple):
    actions: int
    spread: float
    """The standard deviation before rounding, as a share of the range of bids."""
    lowest: int = 0
    """Where that range begins. No lower bid is made."""

    @property
    def reach(self) -> int:
        return max(self.actions - 1 - self.lowest, 1)

    @property
    def steepness(self) -> float:
        """The inverse of the logistic's scale."""
        return math.pi / math.sqrt(3) / (SPAN * self.spread)

    def place(self, bids: Any) -> Any:
        """Bids on the network's scale."""
        return SPAN * ((bids - self.lowest) / self.reach - 0.5)

    def edges(self) -> Array:
        """(actions + 1,): what lies between two edges is rounded to one bid. The ends take the tails."""
        between = self.place(np.arange(self.lowest + 1, self.actions) - 0.5)
        return np.concatenate([np.full(self.lowest + 1, -_FAR), between, [_FAR]])

    def widths(self) -> Array:
        """(actions,): the factor w in S(upper) − S(lower) = S(upper) × S(−lower) × w, for the sigmoid S.

        The product keeps its precision far from the centre, as the difference does not.
        """
        return -np.expm1(-self.steepness * np.diff(self.edges()))
