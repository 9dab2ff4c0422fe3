"""Every position in which one responder's fate is still open, numbered. The responder is seat 0.

The stages' grids lie end to end, so a cell is one number. A block is a stage with one prize up, and a
position is a block with everyone's tokens.
"""

import functools
import itertools
from typing import NamedTuple

import numpy as np

from bidzoo.envs import InputError
from bidzoo.envs.engine.jit import compiled
from bidzoo.envs.paper_auction_v0 import PaperAuction
from bidzoo.solve.equilibrium.observations import Codec, Positions
from bidzoo.solve.equilibrium.stages import (
    Ints,
    Stage,
    Successors,
    count_positions,
    number_cells,
    open_layers,
)
from bidzoo.support.arrays import Array

TITLE = "the best response"
DECIDED = -1


class _Grids(NamedTuple):
    """One row a stage. The first two have one more, which ends the last stage."""

    first_cell: Ints
    first_block: Ints
    budgets: Ints
    strides: Ints


class Blocks(NamedTuple):
    """One row a block."""

    chance: Array  # that its prize is drawn
    points: Ints
    seen: Array  # the part of an observation that is about the prize and the bag
    after: Successors


class Drawn(NamedTuple):
    """The positions that some cells lead to, once a prize is drawn."""

    origins: Ints  # places in the list of cells
    blocks: Ints
    tokens: Ints


class Numbering:
    """With unequal budgets it holds the game once for each place at the table that differs."""

    def __init__(self, game: PaperAuction) -> None:
        self.game, self.codec = game, Codec(game)
        self._openings = [Stage.opening(game, seat) for seat in range(game.players)]
        self._layers = open_layers(
            self._openings, lambda stage: None if _leaders(stage) else stage, "exploit"
        )
        self._first_cell, self.cells = number_cells(self._layers)
        self.positions = count_positions(self._layers)
        self.openings = [self._first_cell[stage] for stage in self._openings]
        edges = [*(self._first_cell[layer[0]] for layer in self._layers), self.cells]
        self.layers = list(itertools.starmap(range, itertools.pairwise(edges)))
        """The cells, by the number of prizes sold."""

    def draw(self, cells: Ints) -> Drawn:
        """`cells` must be rising."""
        most = len(cells) * len(self.codec.kinds)
        room = Drawn(*(np.empty(shape, np.int64) for shape in (most, most, (most, self.game.players))))
        count = _draw(self._grids, cells, room)
        return Drawn(*(column[:count] for column in room))

    def locate(self, positions: Positions) -> Ints:
        """Each position's block, or DECIDED if no bid can change the responder's share any more."""
        tokens, points = positions.tokens, positions.points
        budgets = np.full_like(tokens, -1)
        for opening in self._openings:  # any that fits will do, since the past does not matter
            fits = np.where(points > 0, tokens <= opening.budgets, tokens == opening.budgets).all(axis=1)
            budgets[fits] = opening.budgets
        keys = np.column_stack((positions.prize, positions.bag, points, budgets)).tolist()
        blocks = np.array([self._block_of.get(tuple(key), DECIDED) for key in keys], np.int64)
        is_open = abs(points[:, 0] - points[:, 1:].max(axis=1)) <= positions.on_offer
        if (is_open & positions.may_bid & (blocks == DECIDED)).any():
            raise InputError("A best response knows only the positions that play can reach from the start.")
        return np.where(positions.may_bid, blocks, DECIDED)

    def cells_of(self, blocks: Ints, tokens: Ints) -> Ints:
        grids = self._grids
        stages = np.searchsorted(grids.first_block, blocks, side="right") - 1
        cells: Ints = grids.first_cell[stages] + (grids.strides[stages] * tokens).sum(axis=1)
        return cells

    def describe_blocks(self, columns: int) -> Blocks:
        """For values that are stored `columns` to a cell: one if they are exact, or two bounds."""
        after = [self._successors(stage, prize, columns) for stage, prize, _ in self._draws]
        return Blocks(
            chance=np.array([chance for *_, chance in self._draws]),
            points=np.array([stage.points for stage, *_ in self._draws]),
            seen=np.array([self.codec.write_prizes(stage, prize) for stage, prize, _ in self._draws]),
            after=Successors(*map(np.array, zip(*after, strict=True))),
        )

    def _successors(self, stage: Stage, prize: int, columns: int) -> Successors:
        after = Successors.blank(self.game.players, 2)
        for buyer in range(self.game.players):
            sold = stage.after(prize, buyer)
            after.leaders[buyer] = _leaders(sold)
            if not after.leaders[buyer]:
                after.offsets[buyer] = self._first_cell[sold] * columns + np.array([0, columns - 1])
                after.strides[buyer] = np.array(sold.strides) * columns
        return after

    @functools.cached_property
    def _draws(self) -> list[tuple[Stage, int, float]]:
        return [(stage, *draw) for stage in self._first_cell for draw in stage.draws()]

    @functools.cached_property
    def _block_of(self) -> dict[tuple[int, ...], int]:
        return {
            (prize, *stage.count_left(prize, self.codec.kinds), *stage.points, *stage.budgets): block
            for block, (stage, prize, _) in enumerate(self._draws)
        }

    @functools.cached_property
    def _grids(self) -> _Grids:
        stages = self._first_cell
        return _Grids(
            first_cell=np.array([*stages.values(), self.cells]),
            first_block=np.cumsum([0, *(len(stage.draws()) for stage in stages)]),
            budgets=np.array([stage.budgets for stage in stages]),
            strides=np.array([stage.strides for stage in stages]),
        )


def _leaders(stage: Stage) -> int:
    """As `Stage.leaders`, but a stage is also decided once the responder cannot catch up."""
    top = max(stage.points)
    hopeless = stage.points[0] + sum(stage.bag) < top
    return 1 << stage.points.index(top) if hopeless else stage.leaders()


@compiled(TITLE)
def _draw(grids: _Grids, cells: Ints, drawn: Drawn) -> int:
    count = stage = 0
    for origin in range(len(cells)):
        while grids.first_cell[stage + 1] <= cells[origin]:
            stage += 1
        for block in range(grids.first_block[stage], grids.first_block[stage + 1]):
            drawn.origins[count], drawn.blocks[count] = origin, block
            rest = cells[origin] - grids.first_cell[stage]
            for seat in range(drawn.tokens.shape[1]):
                stride = grids.strides[stage, seat]
                drawn.tokens[count, seat] = rest // stride if stride else grids.budgets[stage, seat]
                rest -= drawn.tokens[count, seat] * stride
            count += 1
    return count
