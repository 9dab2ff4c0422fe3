"""Checks the Paper auction's events when they come from a caller, and not from the engine."""

from collections.abc import Callable, Mapping
from typing import Any

from bidzoo.envs import Game, InputError
from bidzoo.envs.positions import state_from, view_of
from bidzoo.envs.seats import seat_list
from bidzoo.play.frontends.short_views.base import stated
from bidzoo.support import fields

# For each type, the fields that it must have, and those that follow from other events and may be left out.
FIELDS = {
    "start": ("", "view"),
    "prize": ("prize bag tokens points", "number"),
    "bids": ("round bids", "prize leaders"),
    "tie": ("seats bid", "paid"),
    "sale": ("seat bid", "prize price paid lot"),
    "end": ("", "why seat"),
    "result": ("shares", "winners scores decided_by"),
}

_Reader = Callable[[Any, str], Any]


def read_event(game: Game[Any], given: object, field: str) -> dict[str, Any]:
    event = stated(given, field)
    kind = fields.one_of(event.pop("type", None), f"{field}.type", FIELDS)
    needed, optional = (names.split() for names in FIELDS[kind])
    fields.mapping(event, field, needed + optional)
    if missing := [name for name in needed if name not in event]:
        raise InputError(f"{field}.{missing[0]} is missing, and a {kind} event needs it.")
    readers = _readers(game)
    event = {name: readers[name](value, f"{field}.{name}") for name, value in event.items()}
    if kind == "prize":
        players = [{name: event[name][seat] for name in ("tokens", "points")} for seat in range(game.players)]
        readers["view"]({"prize": event["prize"], "bag": event["bag"], "players": players}, field)
    if kind == "bids" and event["bids"].count(None) > (game.players - 2 if event["round"] else 0):
        raise InputError(f"{field}.bids must hold a bid for every seat, or in a rebid for two or more.")
    return {"type": kind, **event}


def _readers(game: Game[Any]) -> Mapping[str, _Reader]:
    options, seats = game.options, game.players

    def whole(low: int, high: int) -> _Reader:
        return lambda value, field: fields.whole(value, field, low, high)

    def each(read: _Reader, fewest: int = seats, most: int = seats) -> _Reader:
        return lambda value, field: [
            read(entry, f"{field}[{at}]")
            for at, entry in enumerate(fields.listing(value, field, fewest, most))
        ]

    def view(value: object, field: str) -> dict[str, Any]:
        try:
            return view_of(game, state_from(game, value, 0), None)
        except InputError as error:
            raise InputError(f"{field} cannot arise: {error}") from None

    money, points = whole(0, max(options.tokens)), whole(0, sum(options.prizes))
    return {
        "view": view,
        "number": whole(1, len(options.prizes)),
        "round": whole(0, options.max_rebids),
        "seat": whole(0, seats - 1),
        "prize": points,
        "bag": each(points, 0, len(options.prizes)),
        "bids": each(lambda bid, field: None if bid is None else money(bid, field)),
        "shares": each(lambda share, field: fields.number(share, field, 0, 1)),
        "why": lambda why, field: fields.one_of(why, field, ("prizes", "forfeit", "truncated")),
        "decided_by": lambda by, field: fields.one_of(by, field, ("score", "money", "shared", "forfeit")),
        **dict.fromkeys(("bid", "price"), money),
        **dict.fromkeys(("tokens", "paid"), each(money)),
        **dict.fromkeys(("points", "scores"), each(points)),
        **dict.fromkeys(
            ("leaders", "seats", "lot", "winners"), lambda them, field: seat_list(them, field, seats)
        ),
    }
