"""The Paper auction's events, from the numbers that its rules tell."""

from collections.abc import Callable

from bidzoo.envs.engine import sets
from bidzoo.envs.game import Event
from bidzoo.envs.paper_auction_v0 import rules
from bidzoo.envs.paper_auction_v0.options import Options
from bidzoo.envs.seats import drew_lots, or_null


def _prize(options: Options, sold: int, *lists: int) -> Event:
    seats, values = options.players, options.values
    prize, *bag = (values[kind] for kind in lists[2 * seats + sold :])
    holdings = {"tokens": list(lists[:seats]), "points": list(lists[seats : 2 * seats])}
    return {"type": "prize", "number": sold + 1, "prize": prize, "bag": sorted(bag), **holdings}


def _bids(options: Options, prize: int, rebids: int, leaders: int, *bids: int) -> Event:
    shown = {"bids": [or_null(bid) for bid in bids], "leaders": sets.listed(leaders)}
    return {"type": "bids", "prize": prize, "round": rebids, **shown}


def _tie(options: Options, seats: int, bid: int, *paid: int) -> Event:
    return {"type": "tie", "seats": sets.listed(seats), "bid": bid, "paid": list(paid)}


def _sale(options: Options, seat: int, prize: int, bid: int, leaders: int, *paid: int) -> Event:
    cost = {"bid": bid, "price": paid[seat], "paid": list(paid)}
    return {"type": "sale", "seat": seat, "prize": prize, **cost, "lot": drew_lots(leaders)}


def _end(options: Options) -> Event:
    return {"type": "end", "why": "prizes"}


WRITERS: dict[int, Callable[..., Event]] = {
    rules.PRIZE: _prize,
    rules.BIDS: _bids,
    rules.TIE: _tie,
    rules.SALE: _sale,
    rules.END: _end,
}
