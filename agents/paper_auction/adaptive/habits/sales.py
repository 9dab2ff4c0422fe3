"""A prize as it is put up, and the quantities in it that a bidder may go by."""

from typing import Annotated, Protocol

import numpy as np

from bidzoo.envs.engine.jit import rule
from bidzoo.envs.engine.records import MAX_SEATS, PerSeat, record_type
from bidzoo.envs.paper_auction_v0.rules import MAX_PRIZES
from bidzoo.support.arrays import Array

WIDTHS = 9

PerPrize = Annotated[Array, np.int32, MAX_PRIZES]
SmallPerSeat = Annotated[Array, np.int16, MAX_SEATS]


class Setting(Protocol):
    """What stays the same while one decision is planned."""

    players: int
    me: int
    payment: int
    max_rebids: int
    stake: int
    budgets: PerSeat
    prize_count: int
    prizes: PerPrize  # rising; a prize is known by its place here
    bids_before: PerPrize  # my first bid when each prize was last sold
    prices_before: PerPrize
    thrifty: PerSeat  # 1 for a rival who never bids more than it takes to beat the richest
    raises: PerSeat  # what each rival adds to a tied bid
    columns: PerSeat  # where each rival's bids are in the champion's odds; NOTHING for one who is known
    widths: Annotated[Array, np.float64, WIDTHS]  # rising from 0: the sizes in which noise comes


class OnSale(Protocol):
    """All of it is public."""

    game: int  # of the series
    prize: int
    bag: int  # the set of places in `Setting.prizes`
    left: int  # prizes, this one included
    to_come: int  # their points
    best_in_bag: int
    last_price: int
    last_winner: int
    bid_before: int
    price_before: int
    points: PerSeat
    tokens: SmallPerSeat
    bids: SmallPerSeat  # the first ones
    surprise: SmallPerSeat  # of the model at each bid, before it learned from it, in hundredths of a nat
    champion_surprise: SmallPerSeat  # the same for the champion in that seat; NOTHING until it is asked


SETTING, SALE = record_type(Setting), record_type(OnSale)


@rule
def put_up(sale: OnSale, setting: Setting, place: int) -> None:
    """Take a prize out of the bag."""
    sale.bag &= ~(1 << place)
    sale.prize = sale.to_come = setting.prizes[place]
    sale.bid_before, sale.price_before = setting.bids_before[place], setting.prices_before[place]
    sale.left, sale.best_in_bag = 1, 0
    for other in range(setting.prize_count):
        if sale.bag >> other & 1:
            sale.left += 1
            sale.to_come += setting.prizes[other]
            sale.best_in_bag = setting.prizes[other]


# A formula may use the first TERMS of these. They are in order of how often people go by them.
(
    PRIZE,
    TOKENS,
    SHARE,
    TOKENS_A_PRIZE,
    TOKENS_BY_PRIZE,
    SOLD,
    PACE,
    PRIZE_SQUARED,
    RICHEST,
    RICHEST_SHARE,
    TABLE_SHARE,
    PART_OF_REST,
    POOREST,
    MEAN_TOKENS,
    LAST_PRICE,
    GOING_RATE,
    BID_BEFORE,
    PRICE_BEFORE,
    POINTS,
    LEAD,
    TOKEN_LEAD,
    OVER_BEST,
    OVER_MEAN,
    REACH,
    WON_LAST,
    GAME,
    SEAT,
) = range(27)
TERMS, QUANTITIES = OVER_BEST, SEAT + 1


@rule
def richest_rival(sale: OnSale, setting: Setting, seat: int) -> int:
    most = 0
    for other in range(setting.players):
        if other != seat:
            most = max(most, sale.tokens[other])
    return most


@rule
def best_rival_points(sale: OnSale, setting: Setting, seat: int) -> int:
    most = 0
    for other in range(setting.players):
        if other != seat:
            most = max(most, sale.points[other])
    return most


@rule
def quantity(which: int, sale: OnSale, setting: Setting, seat: int) -> float:
    """As the bidder in `seat` sees it."""
    prize, tokens = float(sale.prize), float(sale.tokens[seat])
    if which == PRIZE:
        return prize
    if which == TOKENS:
        return tokens
    if which == SHARE:
        return tokens * prize / sale.to_come
    if which == TOKENS_A_PRIZE:
        return tokens / sale.left
    if which == TOKENS_BY_PRIZE:
        return tokens * prize
    if which == SOLD:
        return float(setting.prize_count - sale.left)
    if which == PACE:
        needed = setting.stake // 2 + 1 - sale.points[seat]
        return float(tokens * prize / max(min(needed, sale.to_come), prize))
    if which == PRIZE_SQUARED:
        return prize * prize
    if which == PART_OF_REST:
        return prize / sale.to_come
    if which == POINTS:
        return float(sale.points[seat])
    if which == OVER_BEST:
        return prize - sale.best_in_bag
    if which == OVER_MEAN:
        return prize - sale.to_come / sale.left
    if which == REACH:
        return float(prize + sale.points[seat])
    if which == GAME:
        return float(sale.game)
    if which == SEAT:
        return float(seat)
    return _of_the_others(which, sale, setting, seat)


@rule
def _of_the_others(which: int, sale: OnSale, setting: Setting, seat: int) -> float:
    if which == LAST_PRICE:
        return float(sale.last_price)
    if which == GOING_RATE:
        spent, sold = 0, setting.stake - sale.to_come
        for other in range(setting.players):
            spent += setting.budgets[other] - sale.tokens[other]
        return spent * sale.prize / max(sold, 1)
    if which == WON_LAST:
        return 1.0 if sale.last_winner == seat else 0.0
    if which == BID_BEFORE:
        return float(sale.bid_before)
    if which == PRICE_BEFORE:
        return float(sale.price_before)
    if which == LEAD:
        return float(sale.points[seat] - best_rival_points(sale, setting, seat))
    richest = richest_rival(sale, setting, seat)
    if which == RICHEST:
        return float(richest)
    if which == RICHEST_SHARE:
        return richest * sale.prize / sale.to_come
    if which == TOKEN_LEAD:
        return float(sale.tokens[seat] - richest)
    poorest, total = richest, 0
    for other in range(setting.players):
        if other != seat:
            poorest = min(poorest, sale.tokens[other])
            total += sale.tokens[other]
    if which == POOREST:
        return float(poorest)
    if which == MEAN_TOKENS:
        return total / (setting.players - 1)
    return float((total + sale.tokens[seat]) * sale.prize / sale.to_come)
