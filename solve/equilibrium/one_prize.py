"""All the rounds over one prize, given what the game is worth after each possible sale."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bidzoo.envs.engine.jit import compiled, rule
from bidzoo.envs.engine.sets import has
from bidzoo.solve.equilibrium.rounds import Floats, count_prices, fill_chances, fill_lots, fill_sales, is_tie
from bidzoo.solve.equilibrium.stage_game import Effort, Round, copy_mixes, solve_round
from bidzoo.solve.equilibrium.stages import Ints, Successors
from bidzoo.solve.equilibrium.table import sort_seats

MIXES, ROUNDS, GIVEN_UP = range(3)


class Solved(NamedTuple):
    """What a batch of positions adds to the table. Its mixes are numbered from the end of the pure bids."""

    shares: Floats
    rows: NDArray[np.uint32]
    ends: Ints
    bids: NDArray[np.uint16]
    weights: NDArray[np.float32]
    counts: Ints  # of MIXES, ROUNDS and rounds GIVEN_UP

    @classmethod
    def blank(cls, positions: int, seats: int, slots: int, bids: int) -> "Solved":
        return cls(
            shares=np.zeros((positions, seats)),
            rows=np.zeros((positions, slots), np.uint32),
            ends=np.zeros(positions * slots + 1, np.int64),
            bids=np.empty(positions * slots * bids, np.uint16),
            weights=np.empty(positions * slots * bids, np.float32),
            counts=np.zeros(3, np.int64),
        )


@compiled("the solver")
def solve_cells(
    game: Round,
    points: Ints,
    tokens: Ints,
    values: Floats,
    after: Successors,
    slots: Ints,
    effort: Effort | None,
    seed: int,
    added: Solved,
) -> None:
    """Solve all the rounds over one prize, last round first, in each cell that is in filing order."""
    np.random.seed(seed)  # Numba's own generator for this thread, not the caller's
    seats, bids = game.best.shape
    everyone, last = (1 << seats) - 1, len(slots) - 1
    order = np.empty(seats, np.int64)
    worth = np.zeros((everyone + 1, seats))  # of the round just solved, by who bids in it
    answers = np.zeros((everyone + 1, seats, bids))
    for cell in range(len(tokens)):
        sort_seats(order, points, tokens[cell], everyone)
        in_order = True
        for seat in range(seats):
            in_order &= order[seat] == seat
            game.tokens[seat] = tokens[cell, seat]
        if not in_order:
            continue
        for seat in range(seats):
            fill_sales(game.payoffs, seat, seat, game.tokens, values, after)
            fill_lots(game.payoffs, seat, game.tokens)
        for rebids in range(last, -1, -1):
            for bidders in range(3 if rebids else everyone, everyone + 1):
                if not is_tie(bidders) or sort_seats(order, points, game.tokens, bidders) != bidders:
                    continue
                _find_twins(game, points, bidders)
                guessed = rebids < last
                if guessed:
                    copy_mixes(game.best, answers[bidders])
                added.counts[ROUNDS] += 1
                added.counts[GIVEN_UP] += not solve_round(game, bidders, guessed, effort)
                _evaluate(game, bidders, worth[bidders])
                _file_mixes(added, cell, slots, rebids, bidders, game.best, answers[bidders])
                copy_mixes(answers[bidders], game.best)
            if rebids:
                _fill_rebids(game, points, order, worth)
        for seat in range(seats):
            added.shares[cell, seat] = worth[everyone, seat]


@rule
def _find_twins(game: Round, points: Ints, bidders: int) -> None:
    game.twins[0] = 0
    for seat in range(1, len(points)):
        level = points[seat] == points[seat - 1] and game.tokens[seat] == game.tokens[seat - 1]
        alike = level and has(bidders, seat) == has(bidders, seat - 1)
        game.twins[seat] = game.twins[seat - 1] if alike else seat


@rule
def _evaluate(game: Round, bidders: int, worth: Floats) -> None:
    """Write what the solved round is worth to each seat."""
    prices = count_prices(game.tokens, bidders)
    fill_chances(game.chances, game.best, bidders, prices)
    worth[:] = 0.0
    top = bidders
    while top:
        for price in range(prices):
            if game.chances[top, price] > 0.0:
                for seat in range(len(worth)):
                    worth[seat] += game.chances[top, price] * game.payoffs[seat, top, price]
        top = (top - 1) & bidders


@rule
def _fill_rebids(game: Round, points: Ints, order: Ints, worth: Floats) -> None:
    """Make each tie worth the round that follows it."""
    for tied in range(3, len(worth)):
        if is_tie(tied):
            solved = sort_seats(order, points, game.tokens, tied)
            for place in range(len(order)):
                game.payoffs[order[place], tied, :] = worth[solved, place]


@rule
def _file_mixes(
    added: Solved, cell: int, slots: Ints, rebids: int, bidders: int, mixes: Floats, next_round: Floats
) -> None:
    """Enter a round's mixes in the cell's row. One that the next round also has is stored only once."""
    for seat in range(len(mixes)):
        if has(bidders, seat):
            if rebids + 1 < len(slots) and _same(mixes[seat], next_round[seat]):
                mix = added.rows[cell, slots[rebids + 1, bidders, seat]]
            else:
                mix = _record(added, mixes[seat])
            added.rows[cell, slots[rebids, bidders, seat]] = mix


@rule
def _same(first: Floats, second: Floats) -> bool:
    for bid in range(len(first)):  # noqa: SIM110 (Numba cannot compile all() over a generator)
        if first[bid] != second[bid]:
            return False
    return True


@rule
def _record(added: Solved, mix: Floats) -> int:
    """Return the number of a mix, and add it unless it is a pure bid."""
    first = end = added.ends[added.counts[MIXES]]
    for bid in range(len(mix)):
        if mix[bid] > 0.0:
            added.bids[end], added.weights[end] = bid, mix[bid]
            end += 1
    if end == first + 1:
        return int(added.bids[first])
    added.counts[MIXES] += 1
    added.ends[added.counts[MIXES]] = end
    return len(mix) + int(added.counts[MIXES]) - 1
