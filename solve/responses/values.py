"""The responder's win share in every cell, against copies of one agent: exact, or as two bounds."""

from collections.abc import Callable, Iterator

import numpy as np

from bidzoo.agents.base import Agent
from bidzoo.solve.equilibrium.observations import Positions
from bidzoo.solve.equilibrium.rounds import Floats
from bidzoo.solve.equilibrium.stages import Ints
from bidzoo.solve.responses import rivals
from bidzoo.solve.responses.limits import find_limits
from bidzoo.solve.responses.nodes import Follow, Nodes, back_up, choose_nodes, follow_round, most_answers
from bidzoo.solve.responses.numbering import DECIDED, Drawn, Numbering
from bidzoo.solve.workers import OnProgress, in_threads
from bidzoo.support.arrays import Array

BATCH = 1 << 21  # the most probabilities that one batch may need
NEGLIGIBLE = 1e-11  # a stake far below the rounding of stored values
EVERY_NODE = -1.0  # a threshold that even settled nodes pass
_NO_REACH, _NO_BID_VALUES = np.empty(0, np.float32), np.empty((0, 0, 0))


class Values:
    """`shares[cell]` holds one column if it is exact, and else a lower and an upper bound."""

    def __init__(self, numbering: Numbering, agent: Agent, columns: int, threads: int) -> None:
        self.numbering, self.agent, self.columns = numbering, agent, columns
        self.shares = np.zeros((numbering.cells, columns), np.float32)
        self.threads = threads if agent.thread_safe else 1
        self._blocks = numbering.describe_blocks(columns)
        self._seats, self._bids = numbering.game.players, numbering.game.action_count
        self._max_rebids = numbering.game.options.max_rebids
        self._batch = max(1, BATCH // (most_answers(self._seats, self._max_rebids) * self._bids))

    def at_openings(self) -> Floats:
        """Seats × (lower bound, upper bound)."""
        return self.shares[self.numbering.openings][:, [0, -1]].astype(np.float64).clip(0, 1)

    def batches(self, sold: int, cells: Ints | range) -> Iterator[Ints]:
        """Cells of the layer with `sold` prizes sold, in runs that `appraise` can take."""
        draws = min(len(self.numbering.game.options.prizes) - sold, len(self.numbering.codec.kinds))
        return runs(cells, max(1, self._batch // draws))

    def solve(self, on_progress: OnProgress) -> None:
        """Fill in every cell exactly."""

        def exact(cells: Ints) -> Floats:
            # Earlier than the last layer, limits are too loose for pruning to repay its cost.
            follow = Follow.CONTENDERS if cells[0] >= self.numbering.layers[-1].start else Follow.EVERY_BID
            return self.appraise(cells, np.ones(len(cells)), NEGLIGIBLE, follow)

        self.fill(exact, self.batches, on_progress)

    def fill(
        self,
        value: Callable[[Ints], Floats],
        batches: Callable[[int, range], Iterator[Ints]],
        on_progress: OnProgress,
    ) -> None:
        """Backward induction: the last prize everywhere, then the one before it, and so on."""

        def keep(cells: Ints) -> int:
            self.shares[cells[0] : cells[-1] + 1] = value(cells)
            return int(cells[0])

        done = 0
        for sold, layer in reversed(list(enumerate(self.numbering.layers))):
            for cell in in_threads(keep, batches(sold, layer), self.threads):
                on_progress((done + cell - layer.start) / self.numbering.cells)
            done += len(layer)

    def limits(self, cells: Ints) -> Floats:
        """Bounds on some cells that hold whatever the agent does over the next prize."""
        drawn = self.numbering.draw(cells)
        limits = np.empty((len(drawn.blocks), 1, 1, 2))
        find_limits(drawn.blocks, drawn.tokens, self.shares.ravel(), self._blocks.after, limits)
        return self._over_draws(drawn, limits[:, 0, 0])

    def appraise(
        self, cells: Ints, reach: Array, threshold: float, follow: Follow, onward: Array | None = None
    ) -> Floats:
        """The values of some cells, asking the agent at nodes where more than `threshold` is at stake.

        With `onward`, the reach of the cells that follow is added to it.
        """
        drawn = self.numbering.draw(cells)
        nodes = Nodes.blank(drawn.blocks, drawn.tokens, self._max_rebids, self._bids)
        nodes.reach[:, 0, -1] = reach[drawn.origins] * self._blocks.chance[drawn.blocks]
        self._expand(nodes, threshold, follow)
        if onward is not None:
            for rebids in range(self._max_rebids + 1):
                follow_round(nodes, self.shares.ravel(), self._blocks.after, rebids, follow, onward)
        return self._over_draws(drawn, nodes.values[:, 0, -1])

    def bid_values(self, positions: Positions, follow: Follow) -> Floats:
        """Positions × columns × bids: the share after each bid, with best play from then on.

        It is 0 for an illegal bid and in a decided position. Bids not followed may be undervalued.
        """
        blocks = self.numbering.locate(positions)
        worth = np.zeros((len(blocks), self.columns, self._bids))
        for rows in runs(np.flatnonzero(blocks != DECIDED), self._batch):
            nodes = Nodes.blank(blocks[rows], positions.tokens[rows], self._max_rebids, self._bids)
            nodes.reach[np.arange(len(rows)), positions.rebids[rows], positions.bidders[rows]] = 1.0
            found = worth[rows]
            self._expand(nodes, EVERY_NODE, follow, found)
            worth[rows] = found
        return worth

    def _expand(
        self, nodes: Nodes, threshold: float, follow: Follow, bid_values: Floats = _NO_BID_VALUES
    ) -> None:
        """Ask the agent round by round, as far as ties matter, and then value the nodes."""
        shares, after = self.shares.ravel(), self._blocks.after
        find_limits(nodes.blocks, nodes.tokens, shares, after, nodes.values)
        questions, asked = np.empty((len(nodes.answers), 3), np.int64), 0
        for rebids in range(self._max_rebids + 1):
            if count := choose_nodes(nodes, rebids, threshold, asked, questions):
                answers, columns = nodes.answers[asked : asked + count], self.numbering.codec.columns
                rivals.ask(self.agent, columns, self._blocks, nodes, rebids, questions[:count], answers)
                asked += count
                if rebids < self._max_rebids:
                    follow_round(nodes, shares, after, rebids, follow, _NO_REACH)
        back_up(nodes, shares, after, self.columns, bid_values)

    def _over_draws(self, drawn: Drawn, values: Floats) -> Floats:
        chances = self._blocks.chance[drawn.blocks]
        return np.column_stack(
            [np.bincount(drawn.origins, chances * side) for side in values.T[: self.columns]]
        )


def runs(cells: Ints | range, length: int) -> Iterator[Ints]:
    for first in range(0, len(cells), length):
        run = cells[first : first + length]
        yield np.arange(run.start, run.stop) if isinstance(run, range) else run
