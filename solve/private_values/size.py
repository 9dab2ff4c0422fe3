"""Whether an exact answer fits. The histories multiply with each item and each bid that is mixed."""

import numpy as np

from bidzoo.solve.equilibrium.stages import TooLargeError
from bidzoo.solve.private_values.bidders import Bidders
from bidzoo.solve.private_values.histories import History

MAX_WORK = 4e9  # in probabilities asked of the agent: a minute or two for a network
_WORK_A_HISTORY = 100_000
_CHEAPEST_ANSWER = 64  # a network takes as long over a few bids as over this many
_PROBES = 16


class TooManyHistoriesError(TooLargeError):
    def __str__(self) -> str:
        return f"This game is too large to {self.task}: {self.reason}; try fewer items or a lower top."


def check_size(bidders: Bidders, tables: list[tuple[int, ...]]) -> None:
    """Estimate the work by random walks through the sales (Knuth, 1975), and refuse too much."""
    rng, options, work = np.random.default_rng(0), bidders.options, 0.0
    actions = options.highest_top + 1
    for probe in range(_PROBES):
        history, alike = History(tables[probe % len(tables)]), float(len(tables))
        for held in range(options.items):
            paths = np.mean([len(bidders.paths(history.seen_by(seat)).values) for seat in history.rivals])
            cells = 2**held * (history.tops[0] + 1) * actions
            work += alike * (_WORK_A_HISTORY + 2 * cells + paths * max(actions, _CHEAPEST_ANSWER)) / _PROBES
            if work > MAX_WORK:
                reason = f"with {options.items} items, {bidders.agent.name} bids in too many ways to follow"
                raise TooManyHistoriesError("exploit", reason)
            if held + 1 < options.items:
                sales = list(bidders.sales(history))
                history, alike = history.then(sales[rng.integers(len(sales))]), alike * len(sales)
