"""How an agent plays the Paper auction."""

from typing import ClassVar

import numpy as np

from bidzoo.eval.style import Style
from bidzoo.support.arrays import Array


class PaperAuctionStyle(Style):
    meanings: ClassVar = {
        "price_per_point": "tokens paid a point",
        "money_left": "tokens left at the end",
        "overpayment": "tokens a game paid above the lowest winning bid",
        "prizes_won": "prizes a game",
    }
    clock = "sold"
    purse = ("tokens", 1)

    def tally(self, states: Array, seats: Array) -> dict[str, Array]:
        won = states["shown_winner"] == seats
        *_, runner_up, highest = np.sort(states["shown_bids"][:, : self.game.players], axis=1).T
        return {
            "paid": won * highest,
            "bought": won * states["shown_prize"],
            "overpayment": won * np.maximum(highest - runner_up - 1, 0),
            "prizes_won": won,
        }
