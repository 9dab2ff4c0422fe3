"""A strategy as a table: where each position's row is, and how to read it.

Seats are interchangeable, so a position is filed with its seats sorted by points, then tokens, then
whether they are still bidding. Seats that are equal in all three bid alike.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bidzoo.envs.engine.jit import compiled, rule
from bidzoo.solve.equilibrium.observations import Positions
from bidzoo.solve.equilibrium.stages import Ints, Stage, check_size, count_positions, open_layers

MAX_WORK = 3e10  # decisions × bids


class StrategyTable(NamedTuple):
    """Every bidder's mix of bids in every open position.

    A block is one stage with one prize up. It has a row for each cell of the stage's grid and each slot
    (see `number_slots`), and a row is the number of a mix. Mixes 0 to the largest budget are the pure bids.
    """

    width: int  # the length of a buyer's axis in a grid
    keys: Ints  # of the blocks, sorted
    starts: Ints  # each block's first position
    rows: NDArray[np.uint32]  # (positions, slots)
    ends: NDArray[np.uint32]  # mix m is bids and weights [ends[m]:ends[m + 1]]
    bids: NDArray[np.uint16]
    weights: NDArray[np.float32]


def filed(stage: Stage) -> tuple[Stage, list[int]]:
    """The stage with its seats sorted, and each seat's place in it.

    A position does not show what budget a buyer began with, so every buyer's axis runs to the largest.
    """
    most = max(stage.budgets)
    seats = [(won, most if won else budget) for won, budget in zip(stage.points, stage.budgets, strict=True)]
    order = sorted(range(len(seats)), key=seats.__getitem__)
    points, budgets = zip(*sorted(seats), strict=True)
    return Stage(stage.bag, points, budgets), [order.index(seat) for seat in range(len(seats))]


def _filed_if_open(stage: Stage) -> Stage | None:
    return None if stage.leaders() else filed(stage)[0]


def _key(block: tuple[Stage, int], kinds: list[int]) -> list[int]:
    """The prize, the points, the budgets of seats without any, and how many of each kind stay in the bag."""
    stage, prize = block
    unspent = [0 if won else budget for won, budget in zip(stage.points, stage.budgets, strict=True)]
    return [prize, *stage.points, *unspent, *stage.count_left(prize, kinds)]


class Plan:
    """Where everything lies in the table for one game. A game that is too large to solve is refused."""

    def __init__(self, opening: Stage, max_rebids: int) -> None:
        self.seats, self.width = len(opening.points), max(opening.budgets) + 1
        self.layers = open_layers([opening], _filed_if_open, "solve")
        self.slots = number_slots(self.seats, max_rebids)
        positions, slots = self.shape = count_positions(self.layers), int(self.slots.max()) + 1
        size = positions * (4 * slots + 8 * self.seats)  # its rows, and the solver's values
        check_size("solve", positions, size, positions * slots * self.width, MAX_WORK)
        kinds = sorted(set(opening.bag))
        blocks = [(stage, prize) for layer in self.layers for stage in layer for prize in set(stage.bag)]
        blocks.sort(key=lambda block: _key(block, kinds))
        self.keys = np.array([_key(block, kinds) for block in blocks])
        self.starts = np.cumsum([0] + [stage.size for stage, _ in blocks[:-1]])
        self.start_of = dict(zip(blocks, self.starts.tolist(), strict=True))


def number_slots(seats: int, max_rebids: int) -> Ints:
    """Number the decisions made over one prize: `slots[rebids, bidders, seat]`, or -1 if there is none."""
    bidding = (np.arange(1 << seats)[:, None] >> np.arange(seats)) & 1 == 1
    asked = np.tile(bidding & (bidding.sum(axis=1, keepdims=True) > 1), (max_rebids + 1, 1, 1))
    asked[0, :-1] = False
    return np.where(asked, asked.cumsum().reshape(asked.shape) - 1, -1)


@rule
def sort_seats(order: Ints, points: Ints, tokens: Ints, bidders: int) -> int:
    """Write the seats in filing order, and return `bidders` as places in that order."""
    for seat in range(len(order)):
        place = seat
        key = (points[seat], tokens[seat], (bidders >> seat) & 1)
        while place > 0:
            other = order[place - 1]
            if (points[other], tokens[other], (bidders >> other) & 1) <= key:
                break
            order[place] = other
            place -= 1
        order[place] = seat
    places = 0
    for place in range(len(order)):
        places |= ((bidders >> order[place]) & 1) << place
    return places


@rule
def _find(keys: Ints, key: Ints) -> int:
    low, high = 0, len(keys)
    while low < high:
        middle, column = (low + high) // 2, 0
        while column < len(key) and keys[middle, column] == key[column]:
            column += 1
        if column == len(key):
            return middle
        if keys[middle, column] < key[column]:
            low = middle + 1
        else:
            high = middle
    return -1


@compiled("strategy tables")
def look_up(
    table: StrategyTable, slots: Ints, positions: Positions, mixes: NDArray[np.float32]
) -> NDArray[np.bool_]:
    """Add the observer's mix in each position, and return which open positions the table lacks."""
    seats = positions.tokens.shape[1]
    order, key = np.empty(seats, np.int64), np.empty(table.keys.shape[1], np.int64)
    missing = np.zeros(len(mixes), np.bool_)
    for index in range(len(mixes)):
        points, tokens = positions.points[index], positions.tokens[index]
        bidders = sort_seats(order, points, tokens, positions.bidders[index])
        key[0], cell, me = positions.prize[index], 0, 0
        for place in range(seats):
            seat = order[place]
            key[1 + place] = points[seat]
            key[1 + seats + place] = 0 if points[seat] else tokens[seat]
            if points[seat]:
                cell = cell * table.width + tokens[seat]
            if seat == 0:
                me = place
        for kind in range(positions.bag.shape[1]):
            key[1 + 2 * seats + kind] = positions.bag[index, kind]
        block, slot = _find(table.keys, key), slots[positions.rebids[index], bidders, me]
        lead = points[order[-1]] - points[order[-2]]
        if slot < 0 or not positions.may_bid[index] or lead > positions.on_offer[index]:
            mixes[index, 0] = 1.0
        elif block < 0:
            missing[index] = True
        else:
            mix = table.rows[table.starts[block] + cell, slot]
            for entry in range(table.ends[mix], table.ends[mix + 1]):
                mixes[index, min(table.bids[entry], tokens[0])] += table.weights[entry]
    return missing
