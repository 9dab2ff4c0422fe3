"""Bounds on the responder's share that hold whatever the agent bids. Where they meet, it is not asked."""

import numpy as np

from bidzoo.envs.engine.jit import compiled, rule
from bidzoo.envs.engine.sets import has
from bidzoo.solve.equilibrium.rounds import Floats, count_prices, final_share, is_tie, sale_cell
from bidzoo.solve.equilibrium.stages import Ints, Successors
from bidzoo.solve.responses.numbering import TITLE
from bidzoo.support.arrays import Array

ME = 1  # the responder, as a set of seats
LOW, HIGH = 0, 1


@rule
def successors_of(after: Successors, block: int) -> Successors:
    """Only for other rules to call: the arrays that it returns are not reference-counted."""
    return Successors(after.offsets[block], after.strides[block], after.leaders[block])


@compiled(TITLE)
def find_limits(blocks: Ints, tokens: Ints, values: Array, after: Successors, limits: Floats) -> None:
    """Write `limits[position, rebids, bidders]`. A short axis of bidders ends with everyone."""
    sales = np.empty((tokens.shape[1], 2))
    for position in range(len(tokens)):
        _limit_rounds(blocks[position], tokens[position], values, after, sales, limits[position])


@rule
def _limit_rounds(
    block: int, tokens: Ints, values: Array, after: Successors, sales: Floats, limits: Floats
) -> None:
    """At best the responder gets the best sale. At worst it gets the worst, unless it can outbid everyone."""
    seats, successors = len(tokens), successors_of(after, block)
    for buyer in range(seats):
        least, most = _sale_range(values, successors, tokens, buyer, LOW, 0)
        sales[buyer, LOW] = least if buyer else most  # the responder chooses its own price
        sales[buyer, HIGH] = _sale_range(values, successors, tokens, buyer, HIGH, 0)[1]
    skipped = (1 << seats) - limits.shape[1]
    for bidders in range(skipped, 1 << seats):
        low, high = 1.0, 0.0
        for buyer in range(seats):
            if has(bidders, buyer):
                low, high = min(low, sales[buyer, LOW]), max(high, sales[buyer, HIGH])
        unbeatable = count_prices(tokens, bidders & ~ME)
        if bidders & ME and is_tie(bidders) and unbeatable <= tokens[0]:
            low = max(low, _sale_range(values, successors, tokens, 0, LOW, unbeatable)[1])
        for rebids in range(len(limits)):
            limits[rebids, bidders - skipped, LOW], limits[rebids, bidders - skipped, HIGH] = low, high


@rule
def _sale_range(
    values: Array, after: Successors, tokens: Ints, buyer: int, column: int, lowest_price: int
) -> tuple[float, float]:
    """The least and the most that the responder gets from a sale to `buyer` at `lowest_price` or more."""
    if after.leaders[buyer]:  # a final share only rises or only falls with the price
        cheap = final_share(after.leaders[buyer], tokens, buyer, lowest_price, 0)
        dear = final_share(after.leaders[buyer], tokens, buyer, tokens[buyer], 0)
        return min(cheap, dear), max(cheap, dear)
    least, most, cell = 1.0, 0.0, sale_cell(after, tokens, buyer, column)
    for price in range(lowest_price, tokens[buyer] + 1):
        value = values[cell - price * after.strides[buyer, buyer]]
        least, most = min(least, value), max(most, value)
    return least, most
