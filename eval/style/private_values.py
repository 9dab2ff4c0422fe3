"""How an agent plays Private values."""

from typing import ClassVar

import numpy as np

from bidzoo.agents.base import Agent
from bidzoo.agents.facts import Facts
from bidzoo.agents.private_values.equilibrium import Equilibrium, known_bids
from bidzoo.envs.engine.records import NOBODY
from bidzoo.eval.bid_chart import BidChart
from bidzoo.eval.style import Style, own
from bidzoo.support.arrays import Array


class BidsByValue(BidChart):
    axis = "Value"

    def equilibrium(self) -> Agent | None:
        return None if known_bids(self.game) is None else Equilibrium(self.game)

    def stakes(self, facts: Facts) -> Array:
        return facts["me.value"]

    def panels(self, facts: Facts, seats: Array) -> dict[str, Array]:
        """One for each sale and each kind of bidder."""
        items, tops = self.game.options.items, sorted(set(self.game.options.top), reverse=True)
        panels = {}
        for top in tops:
            for sale in range(1, items + 1):
                title = [f"sale {sale}"] * (items > 1) + [f"values up to {top}"] * (len(tops) > 1)
                inside = (facts["me.top"] == top) & (facts["items_left"] == items + 1 - sale)
                panels[", ".join(title).capitalize()] = inside
        return panels


class PrivateValuesStyle(Style):
    meanings: ClassVar = {
        "price_per_value": "paid for each unit of value won",
        "items_won": "items a game",
        "overbids": "bids a game above its value",
    }
    clock = "sales"
    bid_chart = BidsByValue

    def tally(self, states: Array, seats: Array) -> dict[str, Array]:
        games, sale, value = np.arange(len(states)), states["sales"] - 1, own(states["value"], seats)
        won = states["winner"][games, sale] == seats
        return {
            "paid": own(states["paid"], seats) * (states["seat"] == NOBODY),
            "bought": won * value,
            "items_won": won,
            "overbids": states["bids"][games, sale, seats] > value,
        }
