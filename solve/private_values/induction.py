"""One seat's best bids by backward induction over the public histories, and what the agent gets there.

Values are independent, and so the seats stay independent given what is public, but for the lots. Think of
a lot as won by the highest of secret tickets, drawn evenly from 0 to 1. Given that the winner's ticket is
t, each seat that tied with it lost with chance t, on its own. The chance of a history is then a polynomial
in the winners' tickets, which a few Gauss–Legendre points integrate exactly.

Every amount here is weighted by the chance of its history, so none needs dividing.
"""

import functools
from collections.abc import Callable

import numpy as np

from bidzoo.solve.private_values.bidders import Bidders
from bidzoo.solve.private_values.histories import UNSOLD, History
from bidzoo.support.arrays import Array


@functools.cache
def _tickets(players: int, sales: int) -> tuple[Array, Array]:
    """The points' weights, and points × 2 ** sales: the chance of losing the lots of each set of sales."""
    roots, weights = np.polynomial.legendre.leggauss((players + 1) // 2)
    one_lot = np.column_stack([np.ones(len(roots)), (roots + 1) / 2])
    all_weights: Array = np.ones(1)
    lots: Array = np.ones((1, 1))
    for _ in range(sales):
        all_weights, lots = np.kron(weights / 2, all_weights), np.kron(one_lot, lots)
    return all_weights, lots


class Induction:
    """For the seat that comes first in `tops`.

    Attributes:
        best_bids: For each history that it can meet: by the set of sales that it lost by lot, and its value.
        best_payoff: What those get.
        gained: The agent's own mean value of what it wins in that seat.
        paid: The agent's mean payment.
        decisions: How often the agent bids in a game.
        misses: The sum over those of its squared distance from the known bid.
    """

    def __init__(
        self, bidders: Bidders, tops: tuple[int, ...], on_progress: Callable[[float], object]
    ) -> None:
        self._bidders, self._options, self._on_progress = bidders, bidders.options, on_progress
        self._values = np.arange(tops[0] + 1.0)
        self._bids = np.arange(self._options.highest_top + 1.0)
        self.best_bids: dict[History, Array] = {}
        self.gained = self.paid = self.decisions = self.misses = 0.0
        self.best_payoff = float(self._best(History(tops), np.ones(1)).mean())

    def _best(self, history: History, gone: Array) -> Array:
        """The best payoff from here on, by the lots lost and the value.

        `gone` is the chance, at each point, that the winners who have left bid as they did.
        """
        weights, lots = _tickets(len(history.tops), len(history.sales))
        rivals = {seat: lots @ self._bidders.bids(history.seen_by(seat)).chance for seat in history.rivals}
        by_lots_lost = lots.T * weights * gone
        reach, wins, pays = (by_lots_lost @ each for each in self._one_sale(np.array(list(rivals.values()))))

        own = self._bidders.bids(history)
        self.gained += float((own.value * wins).sum())
        self.paid += float((own.chance * pays).sum())
        self.decisions += float((own.chance * reach).sum())
        self.misses += float((own.miss * reach).sum())

        worth = wins[:, None] * self._values[:, None]
        worth -= pays[:, None]
        if len(history.sales) + 1 < self._options.items:
            worth += self._after_losing(history, gone, rivals)
        self.best_bids[history] = best = worth.argmax(axis=2).astype(np.int16)
        return np.take_along_axis(worth, best[..., None], axis=2)[..., 0]

    def _one_sale(self, rivals: Array) -> tuple[Array, Array, Array]:
        """From rivals × points × bids: the history's chance, and each bid's chance to win and its cost."""
        reserve, payment, bids = self._options.reserve, self._options.payment, self._bids
        up_to = rivals.cumsum(axis=2)
        below, reach = up_to - rivals, up_to[..., -1:].prod(axis=0)
        weights, lots = _tickets(len(self._options.top), 1)
        wins = np.tensordot(weights, (below + lots[:, 1, None, None, None] * rivals).prod(axis=1), 1)
        if payment == "second":
            outright = below.prod(axis=0)
            prices = (up_to.prod(axis=0) - outright) * np.maximum(bids, reserve)  # by the highest rival bid
            pays = prices.cumsum(axis=1) - prices + (wins - outright) * bids
        else:
            pays = bids * (wins if payment == "first" else reach)
        return reach, wins * (bids >= reserve), pays * (bids >= reserve)

    def _after_losing(self, history: History, gone: Array, rivals: dict[int, Array]) -> Array:
        """What the later sales add to each bid: lots lost × values × bids."""
        points = len(_tickets(len(history.tops), 1)[0])
        outbid, tied = np.zeros((2, 2 ** len(history.sales), len(self._values), len(self._bids)))
        sales = list(self._bidders.sales(history))
        for done, sale in enumerate(sales):
            if not history.sales:
                self._on_progress(done / len(sales))
            winner = 1.0 if sale == UNSOLD else rivals[sale.winner][:, sale.bid]
            if_lower, if_level = np.split(self._best(history.then(sale), np.tile(gone * winner, points)), 2)
            lowest_to_win = self._options.reserve if sale == UNSOLD else sale.bid
            if lowest_to_win:
                outbid[..., lowest_to_win - 1] += if_lower
            if sale != UNSOLD:
                tied[..., sale.bid] += if_level
        later: Array = outbid[..., ::-1].cumsum(axis=2)[..., ::-1] + tied
        return later
