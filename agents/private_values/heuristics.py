"""Rules of thumb for Private values."""

import functools
from typing import ClassVar

import numpy as np

from bidzoo.agents.facts import Facts
from bidzoo.agents.heuristics.base import Heuristic, Ranges, Roster
from bidzoo.agents.private_values.equilibrium import known_bids, look_up, sure_of
from bidzoo.support.arrays import Array


class Truthful(Heuristic):
    """Bids its value."""

    label = "truthful"
    parameters: ClassVar[Ranges] = {"extra": (-2, 2)}

    def choose(self, facts: Facts, masks: Array) -> Array:
        return sure_of(facts["me.value"] + facts.setting("extra"), masks)


class Shaded(Heuristic):
    """Bids half its value, or the reserve if that is more and the item is worth it."""

    label = "shaded"
    parameters: ClassVar[Ranges] = {"share": (0, 1)}

    def choose(self, facts: Facts, masks: Array) -> Array:
        value, reserve = facts["me.value"], self.game.options.reserve
        return sure_of(np.maximum(value * facts.setting("share"), reserve * (value >= reserve)), masks)


class Scattered(Heuristic):
    """Bids evenly from 0 to its value."""

    label = "scattered"
    parameters: ClassVar[Ranges] = {"reach": (0.5, 1.5)}

    def choose(self, facts: Facts, masks: Array) -> Array:
        most = facts["me.value"] * facts.setting("reach")
        chosen = (np.arange(masks.shape[1]) <= most[:, None]) & (masks != 0)
        chances: Array = (chosen / chosen.sum(axis=1, keepdims=True)).astype(np.float32)
        return chances


class Theorist(Heuristic):
    """Bids the known equilibrium, or else the price that it expects if its value is the highest."""

    label = "theorist"
    parameters: ClassVar[Ranges] = {"scale": (0.75, 1.25)}

    def choose(self, facts: Facts, masks: Array) -> Array:
        known, options = self._known, self.game.options
        bids = self._estimate(facts) if known is None else look_up(known, options, facts)
        return sure_of(bids * facts.setting("scale"), masks)

    @functools.cached_property
    def _known(self) -> Array | None:
        return known_bids(self.game)

    def _estimate(self, facts: Facts) -> Array:
        options, value = self.game.options, facts["me.value"].astype(np.float64)
        bidding = 1 - facts.rivals("{}.has_item")
        rivals, items = bidding.sum(axis=0), np.maximum(facts["items_left"], 1)
        tops = facts.rivals("{}.top")
        ceiling = np.minimum(value, (tops * bidding).max(axis=0))
        # Under second price a seat bids what it would pay in the next sale, and its value in the last.
        buyers = items - (options.payment == "second")
        price = _expected_price(
            ceiling, np.maximum(rivals + 1 - items, 1), np.maximum(buyers, 1), options.reserve
        )
        if options.payment == "all":
            price = price * np.minimum(value / tops, 1).prod(axis=0)
        return np.where(buyers == 0, value, price * (value >= options.reserve))


def _expected_price(ceiling: Array, losers: Array, buyers: Array, reserve: int) -> Array:
    """The mean of the best losing value, or the reserve if that is more, among rivals below `ceiling`.

    As a share of the ceiling, that value has the distribution Beta(`losers`, `buyers`).
    """
    price: Array = ceiling * losers / (losers + buyers)
    if reserve:
        from scipy.special import betainc  # here, because SciPy is slow to import

        share = reserve / np.maximum(ceiling, reserve)
        price = reserve * betainc(losers, buyers, share) + price * (1 - betainc(losers + 1, buyers, share))
    return price


ROSTER = Roster.of([Theorist, Truthful, Shaded, Scattered], held_out=[Theorist])
"""`theorist` is the `expert`. It knows the answer, so no training may meet it."""
