"""Heuristic players of the Paper auction. Each says what it would like to bid; `Bidder` does the rest."""

import functools
from abc import abstractmethod
from pathlib import Path
from typing import ClassVar

import numpy as np

from bidzoo.agents.facts import Facts
from bidzoo.agents.heuristics.base import Heuristic, Ranges, Roster
from bidzoo.envs.paper_auction_v0 import PaperAuction
from bidzoo.support.arrays import Array

_MAJORITY = 0.55  # of all the points
_FEWEST_ENTRANTS = 2  # of seats that are alike, on average
_STEEPNESS = 3  # how fast the chance of entering a sale falls for a seat that is not its favourite


class Bidder(Heuristic):
    """Goes all in on the last prize, and never bids more than it takes to beat the richest rival.

    Where all pay, a bid that loses is wasted, so it also sits out some sales altogether.
    """

    game: PaperAuction

    @abstractmethod
    def wish(self, facts: Facts) -> Array:
        """The bid it would like, which need not be whole or affordable."""

    def choose(self, facts: Facts, masks: Array) -> Array:
        richest = (facts.rivals("{}.tokens") * facts.rivals("{}.bidding")).max(axis=0)
        # A seat that is not asked can only wait, which has the id of `bid 0`.
        may_bid = masks[:, 1:2].any(axis=1)
        ceiling = np.minimum(facts["me.tokens"], richest + 1) * may_bid
        wish = np.where(facts["bag.prizes"] == 0, ceiling, self.wish(facts))
        chances = self.spread(facts, wish, ceiling)
        if self.game.options.payment == "all":
            entering = self.entry_chance(facts)
            chances *= entering[:, None]
            chances[:, 0] += 1 - entering
        return chances

    def entry_chance(self, facts: Facts) -> Array:
        """Lower the more the prize is worth to its keenest rival, against what it is worth to the seat.

        It always bids for the last prize, and for one that it cannot do without.
        """
        worth = [
            self.paced_bid(facts, seat, _MAJORITY) * facts[f"{seat}.bidding"] for seat in self.layout.rivals
        ]
        edge = (self.paced_bid(facts, "me", _MAJORITY) + 0.5) / (np.max(worth, axis=0) + 0.5)
        # More entrants mostly add waste, and fewer leave prizes to whoever bids anything at all.
        entrants = max((self.game.players + 1) / 2, _FEWEST_ENTRANTS)
        chance = np.minimum(entrants / self.game.players * edge**_STEEPNESS, 1)
        vital = facts["me.points"] + facts["bag.points"] < facts.rivals("{}.points").max(axis=0)
        return np.where(vital | (facts["bag.prizes"] == 0), 1, chance)

    def spread(self, facts: Facts, wish: Array, ceiling: Array) -> Array:
        """Round the wish up or down at random, so that it is the mean bid."""
        bid = np.minimum(np.maximum(wish, 0), ceiling)
        lower, rows = bid.astype(np.intp), np.arange(len(bid))
        chances = np.zeros((len(bid), self.game.action_count), np.float32)
        chances[rows, np.ceil(bid).astype(np.intp)] = upward = bid - lower
        chances[rows, lower] = 1 - upward
        return chances

    def paced_bid(self, facts: Facts, seat: str = "me", goal: float | None = None) -> Array:
        """A seat's tokens, spread over the points that it still needs for a share `goal` of them all."""
        target = sum(self.game.options.prizes) * (goal or facts.setting("goal"))
        to_come = facts["prize"] + facts["bag.points"]
        needed = np.minimum(target - facts[f"{seat}.points"], to_come)
        bid: Array = (
            facts[f"{seat}.tokens"] * facts["prize"] / np.maximum(needed, np.maximum(facts["prize"], 1))
        )
        return bid


class Proportional(Bidder):
    """Bids in proportion to the prize."""

    label = "proportional"
    parameters: ClassVar[Ranges] = {"rate": (0.3, 1.3)}

    def wish(self, facts: Facts) -> Array:
        options = self.game.options
        wish: Array = facts["prize"] * (facts.setting("rate") * sum(options.tokens) / sum(options.prizes))
        return wish


class Paced(Bidder):
    """Spreads its tokens over the points that it still needs."""

    label = "paced"
    parameters: ClassVar[Ranges] = {"goal": (0.15, 0.7), "extra": (-0.1, 0.15)}

    def wish(self, facts: Facts) -> Array:
        wish: Array = self.paced_bid(facts) + facts.setting("extra") * facts["me.tokens"]
        return wish


class Saver(Bidder):
    """Lets the others spend first, and saves for the late prizes."""

    label = "saver"
    parameters: ClassVar[Ranges] = {"early": (0.1, 0.8), "late": (0.5, 2.0)}

    def wish(self, facts: Facts) -> Array:
        lateness = 1 - facts["bag.prizes"] / max(len(self.game.options.prizes) - 1, 1)
        eagerness = facts.setting("early") + (facts.setting("late") - facts.setting("early")) * lateness
        share = facts["prize"] / np.maximum(facts["prize"] + facts["bag.points"], 1)
        wish: Array = facts["me.tokens"] * share * eagerness * self.game.players
        return wish


class Blocker(Bidder):
    """Paces itself, but outbids a rival whom this prize would put too far ahead."""

    label = "blocker"
    parameters: ClassVar[Ranges] = {"goal": (0.15, 0.7), "alarm": (0.1, 1.2)}

    def wish(self, facts: Facts) -> Array:
        lead = facts.rivals("{}.points") + facts["prize"] - facts["me.points"]
        threat = (lead > facts.setting("alarm") * facts["bag.points"]) * facts.rivals("{}.bidding")
        threat *= facts.rivals("{}.points") > facts["me.points"]
        wish: Array = np.maximum(
            self.paced_bid(facts), (threat * (facts.rivals("{}.tokens") + 1)).max(axis=0)
        )
        return wish


class Gambler(Bidder):
    """Scatters its bids around a paced one, so that it cannot be read."""

    label = "gambler"
    parameters: ClassVar[Ranges] = {
        "goal": (0.15, 0.7),
        "scatter": (0.05, 0.3),
    }

    def wish(self, facts: Facts) -> Array:
        return self.paced_bid(facts)

    def spread(self, facts: Facts, wish: Array, ceiling: Array) -> Array:
        """Evenly over a range around the wish; what falls outside the allowed bids goes to the nearest."""
        reach = 0.5 + facts.setting("scatter") * facts["me.tokens"] * (facts["bag.prizes"] > 0)
        bids = np.arange(self.game.action_count, dtype=np.float32)
        at_most = np.clip((bids + (0.5 + reach - wish)[:, None]) / (2 * reach)[:, None], 0, 1)
        at_most[bids >= ceiling[:, None]] = 1
        chances: Array = np.diff(at_most, prepend=np.float32(0))
        return chances


class Sniper(Bidder):
    """Fights for the big prizes, and takes small ones only when they are cheap."""

    label = "sniper"
    parameters: ClassVar[Ranges] = {"rate": (0.2, 1.2), "focus": (1.25, 2.5)}

    def wish(self, facts: Facts) -> Array:
        options = self.game.options
        mean_prize = sum(options.prizes) / len(options.prizes)
        mean_price = sum(options.tokens) / len(options.prizes)
        wish: Array = (
            facts.setting("rate") * mean_price * (facts["prize"] / mean_prize) ** facts.setting("focus")
        )
        return wish


class Reader(Bidder):
    """Works out what paced rivals will bid, and just beats them if the prize is worth that."""

    label = "reader"
    parameters: ClassVar[Ranges] = {
        "goal": (0.15, 0.7),
        "margin": (0, 5),
        "stretch": (0.8, 2.0),
    }

    def wish(self, facts: Facts) -> Array:
        expected = [self.paced_bid(facts, rival) * facts[f"{rival}.bidding"] for rival in self.layout.rivals]
        enough = functools.reduce(np.maximum, expected) + facts.setting("margin")
        wish: Array = np.minimum(enough, facts.setting("stretch") * self.paced_bid(facts))
        return wish


PLAYERS = (Proportional, Paced, Saver, Blocker, Gambler, Sniper, Reader)
HELD_OUT = (Saver, Blocker)
ROSTER = Roster.of(PLAYERS, HELD_OUT, Path(__file__).with_name("tuned.toml"), tuned_by=("payment", "players"))
