"""Tries a few moves on the same deals of its view, and leaves its policy's favourite for a clear gain."""

from typing import ClassVar

import numpy as np

from bidzoo.agents.base import Agent
from bidzoo.agents.loading import AgentSpec, load_for
from bidzoo.agents.outside.checks import forgetful
from bidzoo.agents.search.dealer import MOST_DEALS, Dealer
from bidzoo.agents.search.rollouts import Rollouts, Value
from bidzoo.agents.seated import Decisions, SeatedAgent
from bidzoo.support import fields
from bidzoo.support.arrays import Array

_FIRST_DEALS = 12
_ROLLOUTS_AT_ONCE = 4096
_DECISIONS_AT_ONCE = 64
_TRACE = 1e-15  # of the policy's chances: never drawn, but it decides if a caller rules the move out


class Search(SeatedAgent):
    """Its move depends on its view and these arguments alone, so its games repeat.

    Args:
        policy: Proposes the moves, and plays its own seat in the rollouts.
        value: From observations to the expected payoff of the seat that sees each, such as `policy.values`.
            It is asked at the seat's next decision. Without one, rollouts go to the end of the game.
        rivals: Plays the other seats in the rollouts. By default, `policy`.
        deals: The most deals that a move is tried on. Moves that fall behind are dropped sooner.
        width: How many of the policy's likeliest moves are tried.
        seed: Another gives other deals.
    """

    dealer: ClassVar[type[Dealer]] = Dealer
    doubt = 1.0
    """The standard errors by which a move must beat the favourite."""
    least_gain = 0.0
    """What it must gain besides, in the units of the payoffs."""
    patience = 2.0
    """The standard errors by which a move must trail to be dropped."""

    def __init__(
        self,
        policy: Agent,
        value: Value | None = None,
        *,
        rivals: AgentSpec | None = None,
        deals: int = 48,
        width: int = 4,
        seed: int = 0,
    ) -> None:
        self.policy = forgetful(policy)
        super().__init__(self.policy.game, "search")
        if value is not None and not callable(value):
            raise fields.wrong("value", "a function of observations, such as `policy.values`", value)
        self.rivals = self.policy if rivals is None else forgetful(load_for(rivals, self.game))
        self.deals, self.width = (
            fields.whole(deals, "deals", 2, MOST_DEALS),
            fields.whole(width, "width", 1, 1024),
        )
        self.seed = fields.whole(seed, "seed", 0, 2**64 - 1)
        self.rollouts = Rollouts(self.policy, self.rivals, value)
        self.thread_safe = self.policy.thread_safe and self.rivals.thread_safe and value is None

    def candidates(self, observations: Array, masks: Array, chances: Array) -> Array:
        """Which actions to try, as rows × actions of truths. `chances` are the policy's."""
        ranks = np.argsort(np.argsort(-(chances + masks), axis=1, kind="stable"), axis=1)
        likeliest: Array = ranks < self.width
        return likeliest

    def decide(self, asked: Decisions) -> Array:
        chances = self.policy.probabilities(asked.observations, asked.masks)
        rows, moves = np.arange(len(asked)), chances.argmax(axis=1)
        tried = self.candidates(asked.observations, asked.masks, chances) & (asked.masks != 0)
        tried[rows, moves] = True
        open_rows = np.flatnonzero(tried.sum(axis=1) > 1)
        for begin in range(0, len(open_rows), _DECISIONS_AT_ONCE):
            some = open_rows[begin : begin + _DECISIONS_AT_ONCE]
            views = [asked.view(row) for row in some.tolist()]
            dealer = self.dealer(views, asked.seats[some].tolist(), self.rivals, self.seed)
            best = self._best(dealer, tried[some], moves[some])
            moves[some] = np.where(dealer.explains(asked.observations[some]), best, moves[some])
        answer: Array = np.multiply(chances, _TRACE, dtype=np.float32)
        answer[rows, moves] = 1
        return answer

    def _best(self, dealer: Dealer, tried: Array, favourites: Array) -> Array:
        """Each round doubles the deals, for the moves that are still in the race."""
        best, rows, payoffs = favourites.copy(), np.arange(len(tried)), np.zeros((*tried.shape, 0))
        while len(rows):
            done = payoffs.shape[2]
            numbers = np.arange(done, min(max(2 * done, _FIRST_DEALS), self.deals))
            payoffs = np.concatenate([payoffs, self._try(dealer, rows, tried, numbers)], axis=2)
            places = np.arange(len(rows))
            gains, errors = _compare(payoffs, favourites[rows])
            scores = np.where(tried, gains - self.doubt * errors - self.least_gain, -np.inf)
            scores[places, favourites[rows]] = 0
            best[rows] = scores.argmax(axis=1)
            leads, spreads = _compare(payoffs, best[rows])
            tried = tried & (leads + self.patience * spreads > self.least_gain)  # the best itself drops out
            going = tried.any(axis=1) & (payoffs.shape[2] < self.deals)
            tried[places, best[rows]] = tried[places, favourites[rows]] = True
            rows, tried, payoffs = rows[going], tried[going], payoffs[going]
        return best

    def _try(self, dealer: Dealer, rows: Array, tried: Array, numbers: Array) -> Array:
        """Payoffs of rows × actions × deals; 0 for what is not tried."""
        payoffs, count = np.zeros((*tried.shape, len(numbers))), len(numbers)
        step = max(_ROLLOUTS_AT_ONCE * len(rows) // (int(tried.sum()) * count), 1)
        for begin in range(0, len(rows), step):
            some = slice(begin, begin + step)
            deals, (places, actions) = dealer.deal(rows[some], numbers), np.nonzero(tried[some])
            start = deals.take((places[:, None] * count + np.arange(count)).ravel())
            results = self.rollouts.payoffs(start, np.repeat(actions, count))
            payoffs[begin + places, actions] = results.reshape(-1, count)
        return payoffs


def _compare(payoffs: Array, others: Array) -> tuple[Array, Array]:
    """Each action's mean gain over one other action of its row, and the standard error of that."""
    gains = payoffs - payoffs[np.arange(len(others)), others][:, None]
    return gains.mean(axis=2), gains.std(axis=2, ddof=1) / np.sqrt(payoffs.shape[2])
