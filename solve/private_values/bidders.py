"""Asks an agent how it bids, in every way in which one seat can come to a public history."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bidzoo.agents.base import Agent
from bidzoo.agents.private_values.equilibrium import known_bids
from bidzoo.envs.engine.jit import compiled
from bidzoo.solve.private_values.histories import UNSOLD, Codec, History, Sale
from bidzoo.support.arrays import Array

_PROBABILITIES_A_CALL = 2**19


class Paths(NamedTuple):
    """The private pasts that a seat may have, one a row."""

    values: Array
    """(paths,)"""
    bids: Array
    """(paths, sales)"""
    chances: Array
    """(paths,): of drawing that value and then making those bids, whatever the rivals do."""

    def rows(self, rows: Array | slice) -> "Paths":
        return Paths(self.values[rows], self.bids[rows], self.chances[rows])


class Bids(NamedTuple):
    """A seat's next bid, summed over its paths. The first axis is the set of sales that it lost by lot."""

    chance: Array
    """(2 ** sales, bids)"""
    value: Array
    """(2 ** sales, bids): the chance times the seat's value."""
    miss: Array
    """(2 ** sales, bids): the chance times the square of the distance from the known bid."""


class Bidders:
    """Copies of one agent. Each history is that of the seat that is asked, so like seats share answers."""

    def __init__(self, agent: Agent) -> None:
        self.agent, self.options, self.codec = agent, agent.game.options, Codec(agent.game)
        self.known = known_bids(agent.game)
        self._bids: dict[History, Bids] = {}
        self._onward: dict[History, Paths] = {}  # the paths once it has bid, by rising last bid

    def bids(self, history: History) -> Bids:
        if history not in self._bids:
            self._bids[history] = self._ask(history)
        return self._bids[history]

    def paths(self, history: History) -> Paths:
        if not history.sales:
            count = history.tops[0] + 1
            return Paths(
                np.arange(count, dtype=np.int16), np.zeros((count, 0), np.int16), np.full(count, 1 / count)
            )
        before, last = History(history.tops, history.sales[:-1]), history.sales[-1]
        self.bids(before)
        paths, most = self._onward[before], self.options.reserve - 1 if last == UNSOLD else last.bid
        return paths.rows(slice(np.searchsorted(paths.bids[:, -1], most, side="right")))

    def sales(self, history: History) -> Iterator[Sale]:
        """The ways in which the next sale can end without a win for the seat, if it bids as it likes."""
        made = {
            seat: np.flatnonzero(self.bids(history.seen_by(seat)).chance.any(axis=0))
            for seat in history.rivals
        }
        lowest = max(bids[0] for bids in made.values())
        if lowest < self.options.reserve:
            yield UNSOLD
        for seat, bids in made.items():
            yield from (Sale(seat, bid) for bid in bids[bids >= max(lowest, self.options.reserve)].tolist())

    def _ask(self, history: History) -> Bids:
        paths, held, actions = self.paths(history), len(history.sales), self.agent.game.action_count
        values, size = np.arange(history.tops[0] + 1), max(_PROBABILITIES_A_CALL // actions, 1)
        table, onward = np.zeros((2**held, len(values), actions)), []
        for begin in range(0, max(len(paths.values), 1), size):
            part = paths.rows(slice(begin, begin + size))
            mixes, weights = self._mixes(history, part), np.empty(len(part.values))
            _add_up(mixes, history.ties(part.bids), part.values, part.chances, weights, table)
            if held + 1 < self.options.items:
                rows, bids = mixes.nonzero()
                longer = np.column_stack([part.bids[rows], bids.astype(np.int16)])
                onward.append(Paths(part.values[rows], longer, weights[rows] * mixes[rows, bids]))
        if onward:
            joined = Paths(*map(np.concatenate, zip(*onward, strict=True)))
            self._onward[history] = joined.rows(np.argsort(joined.bids[:, -1], kind="stable"))
        return Bids(table.sum(axis=1), values @ table, np.einsum("tvb,vb->tb", table, self._misses(history)))

    def _mixes(self, history: History, paths: Paths) -> Array:
        masks = np.ones((len(paths.values), self.agent.game.action_count), np.int8)
        if not len(masks):
            return np.zeros(masks.shape, np.float32)
        seen = self.codec.write(history, paths.values, paths.bids)
        return np.ascontiguousarray(self.agent.probabilities(seen, masks), np.float32)

    def _misses(self, history: History) -> Array:
        """Values × bids. For a value below the reserve, any bid below the reserve is right."""
        top, reserve, bids = history.tops[0], self.options.reserve, np.arange(self.agent.game.action_count)
        if self.known is None:
            return np.zeros((top + 1, len(bids)))
        distances = bids - self.known[self.options.top.index(top), len(history.sales), : top + 1, None]
        distances[:reserve] = np.maximum(bids - (reserve - 1), 0)
        squares: Array = distances**2
        return squares


@compiled("the solver")
def _add_up(mixes: Array, ties: Array, values: Array, chances: Array, weights: Array, table: Array) -> None:
    """`weights` gets each path's chance over the sum of its mix, which float32 leaves a little off 1."""
    for row in range(len(mixes)):
        total = 0.0
        for chance in mixes[row]:
            total += chance
        weights[row] = weight = chances[row] / total
        cells = table[ties[row], values[row]]
        for bid in range(len(cells)):
            cells[bid] += weight * mixes[row, bid]
