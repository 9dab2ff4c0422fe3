"""The events of Private values, from the numbers that its rules tell."""

from collections.abc import Callable

from bidzoo.envs.engine.records import NOBODY
from bidzoo.envs.game import Event
from bidzoo.envs.private_values_v0 import rules
from bidzoo.envs.private_values_v0.options import Options
from bidzoo.envs.seats import or_null


def _values(options: Options, *values: int) -> Event:
    return {"type": "values", "private": {"values": values}}


def _sale(options: Options, earlier: int, winner: int, *lists: int) -> Event:
    bids, paid = [or_null(bid) for bid in lists[: options.players]], lists[options.players :]
    if winner == NOBODY:
        return {"type": "unsold", "item": earlier + 1, "private": {"bids": bids}}
    public = {"type": "sale", "item": earlier + 1, "seat": winner, "bid": bids[winner]}
    return public | {"private": {"bids": bids, "paid": paid}}


def _end(options: Options) -> Event:
    return {"type": "end", "why": "items"}


WRITERS: dict[int, Callable[..., Event]] = {rules.VALUES: _values, rules.SALE: _sale, rules.END: _end}
