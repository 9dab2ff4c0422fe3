"""One round of sealed bids: the auction's rules, restated for the solvers.

Sets of seats are bits. `payoffs[column, top, price]` is what the game is worth when the seats `top`
share the highest bid, `price`. Losers pay nothing, so their bids do not matter, and a whole round costs
one pass over the prices rather than one over every combination of bids.
"""

import numpy as np
from numpy.typing import NDArray

from bidzoo.envs.engine.jit import rule
from bidzoo.envs.engine.sets import has
from bidzoo.solve.equilibrium.stages import Ints, Successors

Floats = NDArray[np.float64]


@rule
def is_tie(seats: int) -> bool:
    return seats & (seats - 1) != 0


@rule
def final_share(leaders: int, tokens: Ints, buyer: int, price: int, seat: int) -> float:
    """The share of the win for `seat`: among the leaders on points, the most tokens left."""
    if not has(leaders, seat):
        return 0.0
    mine = tokens[seat] - (price if seat == buyer else 0)
    level = 0
    for rival in range(len(tokens)):
        if has(leaders, rival):
            theirs = tokens[rival] - (price if rival == buyer else 0)
            if theirs > mine:
                return 0.0
            level += theirs == mine
    return 1.0 / level


@rule
def sale_cell(after: Successors, tokens: Ints, buyer: int, column: int) -> int:
    """Where the value lies if `buyer` pays nothing. Each token paid is one of its strides back."""
    cell: int = after.offsets[buyer, column]
    for seat in range(len(tokens)):
        cell += after.strides[buyer, seat] * tokens[seat]
    return cell


@rule
def fill_sales(
    payoffs: Floats, column: int, seat: int, tokens: Ints, values: NDArray[np.floating], after: Successors
) -> None:
    """Write what `seat` gets from a sale to each buyer at each price that the buyer can pay."""
    for buyer in range(len(tokens)):
        leaders = after.leaders[buyer]
        if leaders == 0:
            cell = sale_cell(after, tokens, buyer, column)
            for price in range(tokens[buyer] + 1):
                payoffs[column, 1 << buyer, price] = values[cell - price * after.strides[buyer, buyer]]
        elif is_tie(leaders) and has(leaders, buyer):
            for price in range(tokens[buyer] + 1):
                payoffs[column, 1 << buyer, price] = final_share(leaders, tokens, buyer, price, seat)
        else:
            payoffs[column, 1 << buyer, : tokens[buyer] + 1] = final_share(leaders, tokens, buyer, 0, seat)


@rule
def fill_lots(payoffs: Floats, column: int, tokens: Ints) -> None:
    """Write the ties of the last round, which go by lot at the tied price."""
    for tied in range(3, 1 << len(tokens)):
        if is_tie(tied):
            count, prices = 0, payoffs.shape[2]
            for seat in range(len(tokens)):
                if has(tied, seat):
                    count += 1
                    prices = min(prices, tokens[seat] + 1)
            payoffs[column, tied, :] = 0.0
            for seat in range(len(tokens)):
                if has(tied, seat):
                    for price in range(prices):
                        payoffs[column, tied, price] += payoffs[column, 1 << seat, price] * (1.0 / count)


@rule
def count_prices(tokens: Ints, bidders: int) -> int:
    """How many different bids the richest of `bidders` can make."""
    prices = 0
    for seat in range(len(tokens)):
        if has(bidders, seat):
            prices = max(prices, tokens[seat] + 1)
    return prices


@rule
def fill_chances(chances: Floats, mixes: Floats, rivals: int, prices: int) -> None:
    """Write `chances[top, price]`: that of `rivals`, the seats `top` bid `price` and the rest less.

    `mixes[seat, bid]` is the chance that a seat makes a bid.
    """
    chances[0, :prices] = 1.0
    done = 0
    for seat in range(len(mixes)):
        if has(rivals, seat):
            top = done
            while True:
                below = 0.0
                for price in range(prices):
                    chance, mix = chances[top, price], mixes[seat, price]
                    chances[top | 1 << seat, price] = chance * mix
                    chances[top, price] = chance * below
                    below += mix
                if top == 0:
                    break
                top = (top - 1) & done
            done |= 1 << seat


@rule
def fill_bid_values(
    worth: Floats, payoffs: Floats, column: int, chances: Floats, seat: int, rivals: int, prices: int
) -> float:
    """Write what each bid is worth to `seat`, and return what it gets if it takes no part."""
    me = 1 << seat
    for price in range(prices):
        worth[price] = chances[0, price] * payoffs[column, me, price]
    absent = 0.0
    top = rivals
    while top:
        outbid = 0.0
        for price in range(prices - 1, -1, -1):
            worth[price] += outbid + chances[top, price] * payoffs[column, top | me, price]
            outbid += chances[top, price] * payoffs[column, top, price]
        absent += outbid
        top = (top - 1) & rivals
    return absent
