"""What a finished game comes to: each seat's payoff, and figures for the whole table."""

from typing import NamedTuple, Self

import numpy as np

from bidzoo.support.arrays import Array


class ResultKind(NamedTuple):
    """What a game's payoffs are."""

    key: str
    """Their name in JSON: "win_share" or "payoff"."""
    title: str
    """Their name in a sentence."""
    low: float
    high: float
    """With `low`, the bounds of one seat's payoff in one game."""
    fair: float | None
    """What each of several like players gets, if that is known whatever they play."""
    zero: float
    unit: float
    """With `zero`: a final reward of r stands for a payoff of `zero + unit * r`, unless a seat forfeits."""
    event_field: str
    """The field of the `result` event that lists them."""

    @classmethod
    def win_share(cls, players: int) -> Self:
        return cls("win_share", "win share", 0.0, 1.0, 1 / players, 1 / players, 1 - 1 / players, "shares")

    @classmethod
    def payoff(cls, stake: float) -> Self:
        return cls("payoff", "payoff", -stake, stake, None, 0.0, stake, "payoffs")

    @property
    def has_winners(self) -> bool:
        return self.key == "win_share"

    def from_rewards(self, totals: Array) -> Array:
        """The payoffs, games × seats, from each seat's rewards over a whole game.

        Under `reward="score"` it cannot see the money that breaks a tie.
        """
        if not self.has_winners:
            return np.asarray(totals, np.float64) * self.unit
        winners = totals == totals.max(axis=1, keepdims=True)
        shares: Array = winners / winners.sum(axis=1, keepdims=True)
        return shares


class Figure(NamedTuple):
    """A measure of the whole table. Over many games it is the sum of `amounts` over the sum of `out_of`."""

    meaning: str
    amounts: Array
    """(games,)"""
    out_of: Array
    """(games,)"""

    @classmethod
    def a_game(cls, meaning: str, amounts: Array) -> Self:
        """A figure that is a mean over games."""
        return cls(meaning, amounts, np.ones(len(amounts)))


def plain_number(amount: float) -> float:
    """For JSON and text: whole where it can be."""
    return int(amount) if amount == int(amount) else float(amount)
