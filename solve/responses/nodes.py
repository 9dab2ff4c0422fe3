"""The responder's view of the rounds over one prize, for a batch of positions.

A node is a round: a position, the number of rebids so far, and the seats that bid. Every node starts
with its limits as its value, and keeps them unless it is chosen and the agent is asked about it.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from bidzoo.envs.engine.jit import compiled, rule
from bidzoo.envs.engine.sets import has
from bidzoo.solve.equilibrium.rounds import (
    Floats,
    count_prices,
    fill_bid_values,
    fill_chances,
    fill_lots,
    fill_sales,
    is_tie,
    sale_cell,
)
from bidzoo.solve.equilibrium.stages import Ints, Successors
from bidzoo.solve.responses.limits import HIGH, LOW, ME, successors_of
from bidzoo.solve.responses.numbering import TITLE
from bidzoo.support.arrays import Array

LEFT_OUT = -1
EQUAL = 1e-9  # well below the rounding of stored values


class Follow(IntEnum):
    """Which of the responder's bids are followed into ties and later prizes."""

    EVERY_BID = 0
    CONTENDERS = 1  # the bid with the best lower bound, and those that may yet prove better
    FAVOURITE = 2  # the one bid whose two bounds have the best sum


class Nodes(NamedTuple):
    """Arrays of nodes are (positions, rebids, bidders)."""

    blocks: Ints
    tokens: Ints
    reach: Floats  # the chance of coming to a node, if the responder heads for it
    values: Floats  # nodes × (LOW, HIGH)
    first_row: Ints  # where its rivals' rows of `answers` begin, or LEFT_OUT
    answers: Array  # the agent's mixes of bids
    # The rest is working space for one node.
    payoffs: Floats
    mixes: Floats
    chances: Floats
    worth: Floats  # (LOW, HIGH) × bids

    @classmethod
    def blank(cls, blocks: Ints, tokens: Ints, max_rebids: int, bids: int) -> "Nodes":
        count, seats = tokens.shape
        shape = (count, max_rebids + 1, 1 << seats)
        return cls(
            blocks=blocks,
            tokens=tokens,
            reach=np.zeros(shape),
            values=np.empty((*shape, 2)),
            first_row=np.full(shape, LEFT_OUT),
            answers=np.empty((count * most_answers(seats, max_rebids), bids), np.float32),
            payoffs=np.zeros((2, 1 << seats, bids)),
            mixes=np.zeros((seats, bids)),
            chances=np.zeros((1 << seats, bids)),
            worth=np.zeros((2, bids)),
        )


def most_answers(seats: int, max_rebids: int) -> int:
    """How many mixes the rivals have over one prize, rebids included."""
    rivals = seats - 1
    return rivals * (1 + max_rebids * ((1 << rivals) - 1))


@compiled(TITLE)
def choose_nodes(nodes: Nodes, rebids: int, threshold: float, first_row: int, questions: Ints) -> int:
    """Choose the nodes of one round at which more than `threshold` is at stake.

    Writes a question (position, bidders, seat) for each rival in them, and returns how many.
    """
    count, seats = 0, nodes.tokens.shape[1]
    for position in range(len(nodes.tokens)):
        for bidders in range(1 << seats):
            node = position, rebids, bidders
            doubt = (
                nodes.values[position, rebids, bidders, HIGH] - nodes.values[position, rebids, bidders, LOW]
            )
            if nodes.reach[node] > 0.0 and nodes.reach[node] * doubt > threshold:
                nodes.first_row[node] = first_row + count
                for seat in range(1, seats):
                    if has(bidders, seat):
                        questions[count, 0], questions[count, 1], questions[count, 2] = (
                            position,
                            bidders,
                            seat,
                        )
                        count += 1
    return count


@compiled(TITLE)
def follow_round(
    nodes: Nodes, values: Array, after: Successors, rebids: int, follow: Follow, onward: Array
) -> None:
    """Carry the reach of a round's chosen nodes on to the ties that follow.

    If `onward` has entries, it is carried to the cells that follow a sale instead.
    """
    for position in range(len(nodes.tokens)):
        priced = False
        for bidders in range(nodes.reach.shape[2]):
            if nodes.first_row[position, rebids, bidders] == LEFT_OUT:
                continue
            prices = _load(nodes, position, rebids, bidders)
            if bidders & ME and follow != Follow.EVERY_BID:
                if not priced:
                    _fill_sales(nodes, values, after, position, 2)
                    _fill_ties(nodes, position, rebids, 2)
                    priced = True
                _fill_worth(nodes, bidders, prices, 2)
            if bidders & ME:
                _join_in(nodes, nodes.tokens[position, 0], bidders, prices, follow)
            if len(onward):
                _reach_sales(nodes, after, position, rebids, bidders, prices, onward)
            else:
                _reach_ties(nodes, position, rebids, bidders, prices)


@compiled(TITLE)
def back_up(nodes: Nodes, values: Array, after: Successors, columns: int, bid_values: Floats) -> None:
    """Value the chosen nodes, last round first: LOW alone if `columns` is 1.

    If `bid_values` has rows, each gets the worth of every bid at its position's earliest chosen node.
    """
    count, rounds, sets = nodes.reach.shape
    for position in range(count):
        bids, sold = nodes.tokens[position, 0] + 1, False
        for rebids in range(rounds - 1, -1, -1):
            tied = False
            for bidders in range(sets):
                if nodes.first_row[position, rebids, bidders] == LEFT_OUT:
                    continue
                if not sold:
                    _fill_sales(nodes, values, after, position, columns)
                if not tied:
                    _fill_ties(nodes, position, rebids, columns)
                sold = tied = True
                _fill_worth(nodes, bidders, _load(nodes, position, rebids, bidders), columns)
                for column in range(columns):
                    best = 0.0
                    for bid in range(bids if bidders & ME else 1):
                        best = max(best, nodes.worth[column, bid])
                        if len(bid_values):
                            bid_values[position, column, bid] = nodes.worth[column, bid]
                    nodes.values[position, rebids, bidders, column] = best


@rule
def _load(nodes: Nodes, position: int, rebids: int, bidders: int) -> int:
    """Fill in `nodes.chances` from the rivals' answers, and return the number of prices."""
    row, prices = nodes.first_row[position, rebids, bidders], count_prices(nodes.tokens[position], bidders)
    for seat in range(1, len(nodes.mixes)):
        if has(bidders, seat):
            for bid in range(prices):
                nodes.mixes[seat, bid] = nodes.answers[row, bid]
            row += 1
    fill_chances(nodes.chances, nodes.mixes, bidders & ~ME, prices)
    return prices


@rule
def _fill_sales(nodes: Nodes, values: Array, after: Successors, position: int, columns: int) -> None:
    successors = successors_of(after, nodes.blocks[position])
    for column in range(columns):
        fill_sales(nodes.payoffs, column, 0, nodes.tokens[position], values, successors)


@rule
def _fill_ties(nodes: Nodes, position: int, rebids: int, columns: int) -> None:
    for column in range(columns):
        if rebids + 1 == nodes.values.shape[1]:
            fill_lots(nodes.payoffs, column, nodes.tokens[position])
            continue
        for tied in range(nodes.values.shape[2]):
            if is_tie(tied):
                rebid = nodes.values[position, rebids + 1, tied, column]
                for price in range(nodes.payoffs.shape[2]):
                    nodes.payoffs[column, tied, price] = rebid


@rule
def _fill_worth(nodes: Nodes, bidders: int, prices: int, columns: int) -> None:
    """Write what each bid is worth. If the responder takes no part, its one choice counts as bid 0."""
    for column in range(columns):
        worth = nodes.worth[column]
        absent = fill_bid_values(worth, nodes.payoffs, column, nodes.chances, 0, bidders & ~ME, prices)
        if not bidders & ME:
            worth[0] = absent


@rule
def _join_in(nodes: Nodes, held: int, bidders: int, prices: int, follow: Follow) -> None:
    """Add the responder to `nodes.chances`, as if it made whichever followed bid leads to each outcome."""
    worth, surest, to_beat = nodes.worth, 0, -1.0
    if follow != Follow.EVERY_BID:
        hope = 1.0 if follow == Follow.FAVOURITE else 0.0
        for bid in range(held + 1):
            if worth[LOW, bid] - worth[LOW, surest] > hope * (worth[HIGH, surest] - worth[HIGH, bid]):
                surest = bid
        to_beat = worth[LOW, surest] + EQUAL + 2 * hope
    rivals = top = bidders & ~ME
    while True:
        can_lose = False
        for price in range(prices):
            may_bid = price == surest or (price <= held and worth[HIGH, price] > to_beat)
            nodes.chances[top | ME, price] = nodes.chances[top, price] * may_bid
            nodes.chances[top, price] *= can_lose
            can_lose |= may_bid
        if top == 0:
            return
        top = (top - 1) & rivals


@rule
def _reach_ties(nodes: Nodes, position: int, rebids: int, bidders: int, prices: int) -> None:
    top = bidders
    while top:
        if is_tie(top):
            chance = 0.0
            for price in range(prices):  # the responder makes one bid, so it can tie at only one price
                here = nodes.chances[top, price]
                chance = max(chance, here) if top & ME else chance + here
            nodes.reach[position, rebids + 1, top] += nodes.reach[position, rebids, bidders] * chance
        top = (top - 1) & bidders


@rule
def _reach_sales(
    nodes: Nodes, after: Successors, position: int, rebids: int, bidders: int, prices: int, onward: Array
) -> None:
    held, sales = nodes.tokens[position], successors_of(after, nodes.blocks[position])
    by_lot, reach = rebids + 1 == nodes.reach.shape[1], nodes.reach[position, rebids, bidders]
    top = bidders
    while top:
        for buyer in range(len(held)):
            if has(top, buyer) and (by_lot or not is_tie(top)) and not sales.leaders[buyer]:
                cell, stride = sale_cell(sales, held, buyer, LOW), sales.strides[buyer, buyer]
                for price in range(min(prices, held[buyer] + 1)):
                    if nodes.chances[top, price] > 0.0:  # two bounds a cell, but one reach
                        onward[(cell - price * stride) // 2] += reach * nodes.chances[top, price]
        top = (top - 1) & bidders
