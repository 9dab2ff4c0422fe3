"""How an agent plays Presidency."""

from typing import ClassVar

import numpy as np

from bidzoo.envs.presidency_v0.money import STEP
from bidzoo.envs.presidency_v0.state import DEBATE, MAX_STATES
from bidzoo.eval.style import Style, own
from bidzoo.support.arrays import Array


class PresidencyStyle(Style):
    meanings: ClassVar = {
        "price_per_vote": "million paid a vote bought",
        "money_left": "million left at the end",
        "overpayment": "million a game lost for want of change",
        "credits_wasted": "million a game in credits unused: above its winning bid, or trivia when outbid",
        "states_won_free": "states a game bought with credits alone",
        "challenges_called": "challenges called a game",
        "challenges_won": "challenges won a game",
    }
    clock = "turn"
    purse = ("cash", STEP)

    def tally(self, states: Array, seats: Array) -> dict[str, Array]:
        turn, rules = states["last"], self.game.rules[0]
        in_auction = turn["event"] != DEBATE
        won = (turn["winner"] == seats) & in_auction
        paid = turn["paid"] @ rules["card_value"]
        owed = own(turn["bids"], seats) - turn["credits"]
        was_right = (own(turn["answers"], seats)[:, 0] == 1) & in_auction
        lost_credit = (was_right & ~won) * rules["trivia_credit"][turn["question"] & 1]
        return {
            "paid": won * paid * STEP,
            "bought": won * ((turn["lot"][:, None] >> np.arange(MAX_STATES) & 1) @ rules["votes"]),
            "overpayment": won * (paid - np.maximum(owed, 0)) * STEP,
            "credits_wasted": (lost_credit + won * np.maximum(-owed, 0)) * STEP,
            "states_won_free": won & (paid == 0),
            "challenges_called": turn["callers"] >> seats & 1,
            "challenges_won": (turn["challenger"] == seats) & was_right,
        }
