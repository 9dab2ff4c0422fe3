"""How an agent plays the Paper auction."""

from typing import ClassVar

import numpy as np

from bidzoo.agents.facts import Facts
from bidzoo.envs.engine.records import NOBODY
from bidzoo.eval.bid_chart import BidChart
from bidzoo.eval.style import Style, own
from bidzoo.support.arrays import Array


class BidsByPrize(BidChart):
    axis = "Prize"

    def stakes(self, facts: Facts) -> Array:
        return facts["prize"]

    def panels(self, facts: Facts, seats: Array) -> dict[str, Array]:
        """Rebids are left out, and so is the last prize, on which tokens are no longer worth keeping."""
        left, opening = facts["bag.prizes"], facts["rebids"] == 0
        first = left == len(self.game.options.prizes) - 1
        return {
            "The first prize": opening & first,
            "Later prizes, but for the last": opening & ~first & (left > 0),
        }


class PaperAuctionStyle(Style):
    meanings: ClassVar = {
        "price_per_point": "tokens paid a point",
        "money_left": "tokens left at the end",
        "overpayment": "tokens a game paid above the lowest winning bid",
        "prizes_won": "prizes a game",
        "lost_bids": "tokens a game paid for prizes that it lost",
    }
    clock = "sold"
    purse = ("tokens", 1)
    bid_chart = BidsByPrize

    def figures(self) -> dict[str, float | None]:
        figures = super().figures()
        if self.game.options.payment != "all":
            del figures["lost_bids"]
        return figures

    def tally(self, states: Array, seats: Array) -> dict[str, Array]:
        won, payment = states["shown_winner"] == seats, self.game.options.payment
        *_, runner_up, highest = np.sort(states["shown_bids"][:, : self.game.players], axis=1).T
        price = runner_up if payment == "second" else highest
        figures = {
            "paid": won * price,
            "bought": won * states["shown_prize"],
            "overpayment": won * np.maximum(price - runner_up - 1, 0),
            "prizes_won": won,
        }
        if payment == "all":  # a bid that lost before a rebid is no longer shown, so go by the tokens left
            spent = np.take(self.game.options.tokens, seats) - own(states["tokens"], seats)
            figures["paid"] = spent * (states["seat"] == NOBODY)
            figures["lost_bids"] = figures["paid"] - won * price
        return figures
