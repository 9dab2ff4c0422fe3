"""How an agent plays, rather than how often it wins."""

from abc import ABC, abstractmethod
from collections import defaultdict
from typing import Any, ClassVar

import numpy as np

from bidzoo.envs import Batch, Game
from bidzoo.envs.engine.records import NOBODY, Array
from bidzoo.envs.presidency_v0 import trivia
from bidzoo.envs.presidency_v0.money import STEP
from bidzoo.envs.presidency_v0.state import DEBATE, MAX_STATES
from bidzoo.eval.match import Watcher


class Style(ABC):
    """Adds up one seat's doings over many games."""

    meanings: ClassVar[dict[str, str]]
    """Each figure's key, and its description. The first is a price, and the rest are means a game."""
    clock: ClassVar[str]
    """The field of the state that counts finished auctions."""
    purse: ClassVar[tuple[str, float]]
    """The field that holds money, and what one unit of it is worth."""

    def __init__(self, game: Game[Any]) -> None:
        self.game = game
        self.games = 0
        self.totals: defaultdict[str, float] = defaultdict(float)

    @abstractmethod
    def tally(self, states: Array, seats: Array) -> dict[str, Array]:
        """What each seat did in the auction that has just ended: `paid`, `bought`, and other figures."""

    def watch(self, seats: Array) -> Watcher:
        """A watcher for a new batch, which follows one seat in each game."""
        counted = np.zeros(len(seats), np.int64)
        self.games += len(seats)
        money, unit = self.purse

        def after_step(batch: Batch, rows: Array, actions: Array) -> None:
            rows = rows[batch.states[self.clock][rows] > counted[rows]]
            counted[rows] += 1
            states = batch.states[rows]
            left = _own(states[money], seats[rows]) * (states["seat"] == NOBODY) * unit
            for key, values in {"money_left": left, **self.tally(states, seats[rows])}.items():
                self.totals[key] += float(values.sum())

        return after_step

    def figures(self) -> dict[str, float | None]:
        """The price is None for an agent that bought nothing."""
        price, *others = self.meanings
        bought = self.totals["bought"]
        means = {key: self.totals[key] / max(self.games, 1) for key in others}
        return {price: self.totals["paid"] / bought if bought else None, **means}


def _own(per_seat: Array, seats: Array) -> Array:
    own: Array = per_seat[np.arange(len(seats)), seats]
    return own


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
        owed = _own(turn["bids"], seats) - turn["credits"]
        was_right = (_own(turn["answers"], seats)[:, 0] == 1) & in_auction
        lost_credit = (was_right & ~won) * np.take(trivia.CREDIT, turn["question"] & 1)
        return {
            "paid": won * paid * STEP,
            "bought": won * ((turn["lot"][:, None] >> np.arange(MAX_STATES) & 1) @ rules["votes"]),
            "overpayment": won * (paid - np.maximum(owed, 0)) * STEP,
            "credits_wasted": (lost_credit + won * np.maximum(-owed, 0)) * STEP,
            "states_won_free": won & (paid == 0),
            "challenges_called": turn["callers"] >> seats & 1,
            "challenges_won": (turn["challenger"] == seats) & was_right,
        }


STYLES: dict[str, type[Style]] = {"paper_auction": PaperAuctionStyle, "presidency": PresidencyStyle}
