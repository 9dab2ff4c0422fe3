"""What `adaptive` remembers of one table, and how that travels as JSON. The model is learned from it anew."""

import dataclasses
from typing import Any, NamedTuple

import numpy as np

from bidzoo.agents.paper_auction.adaptive.habits.sales import SALE
from bidzoo.envs import InputError
from bidzoo.envs.engine.records import NOTHING
from bidzoo.envs.paper_auction_v0.options import Options
from bidzoo.support import fields
from bidzoo.support.arrays import Array
from bidzoo.support.formats import check_format

FORMAT = 1
KEPT_SALES, KEPT_GAMES, KEPT_RAISES = 80, 12, 8
MOST_SALES = 100
"""Old sales are forgotten only when the model is learned again, which happens by then."""
MOST_SURPRISE = 2_000
MOST_GAMES = 10**9


class GameNote(NamedTuple):
    """How a game went for the agent."""

    bids: int = 0
    planned: int = 0
    """The bids that came from the model, and not from the champion."""
    hope: float = 0.0
    """The share of the win that the first of those promised."""
    share: float = 0.0


def no_sales() -> Array:
    return np.zeros(0, SALE)


@dataclasses.dataclass
class Memory:
    seat: int
    raises: list[list[int]]
    """For each seat, what it last added to tied bids."""
    sales: Array = dataclasses.field(default_factory=no_sales)
    """(sales,) of SALE, the oldest first."""
    studied: int = 0
    """The model is learned from this many of `sales`."""
    game: int = 0
    on_sale: Array = dataclasses.field(default_factory=no_sales)
    """(0 or 1,) of SALE: the prize that is up, until its first bids are shown."""
    last_price: int = 0
    last_winner: int = NOTHING
    tied_bid: int = NOTHING
    this_game: GameNote = dataclasses.field(default_factory=GameNote)
    games: list[GameNote] = dataclasses.field(default_factory=list)
    habits: Array | None = None
    """(nodes,) of HABIT."""
    setting: Array | None = None
    """(1,) of SETTING. It and `habits` are made from the rest when they are needed, and do not travel."""

    def add(self, sale: Array) -> None:
        self.sales = np.frombuffer(
            bytearray(self.sales.data) + sale.data, SALE
        )  # far quicker than concatenate

    def study(self) -> None:
        """Have the model learned from all that has been seen."""
        if self.studied < len(self.sales):
            self.sales = self.sales[-KEPT_SALES:]
            self.studied, self.habits = len(self.sales), None


def _sale_ranges(options: Options) -> dict[str, tuple[int, int]]:
    stake, count, money = sum(options.prizes), len(options.prizes), (0, max(options.tokens))
    return {
        "game": (0, MOST_GAMES),
        "prize": (1, stake),
        "bag": (0, 2**count - 1),
        "left": (1, count),
        "to_come": (1, stake),
        "best_in_bag": (0, stake),
        "last_winner": (NOTHING, options.players - 1),
        "points": (0, stake),
        **dict.fromkeys(("last_price", "bid_before", "price_before", "tokens", "bids"), money),
        **dict.fromkeys(("surprise", "champion_surprise"), (NOTHING, MOST_SURPRISE)),
    }


def _write_sales(sales: Array, options: Options) -> dict[str, list[int]]:
    """A flat list for each field. One that has an entry for each seat runs sale by sale."""
    return {
        name: (sales[name][:, : options.players] if SALE[name].shape else sales[name]).ravel().tolist()
        for name in _sale_ranges(options)
    }


def _read_sales(given: object, field: str, most: int, options: Options) -> Array:
    ranges = _sale_ranges(options)
    columns = fields.mapping(given, field, ranges)
    sales = np.zeros(len(fields.listing(columns.get("game"), f"{field}.game", 0, most)), SALE)
    for name, limits in ranges.items():
        column = sales[name][:, : options.players] if SALE[name].shape else sales[name]
        numbers = _wholes(columns.get(name), f"{field}.{name}", column.size, column.size, *limits)
        column[...] = np.reshape(numbers, column.shape)
    for prize, bag in sales[["prize", "bag"]].tolist():
        if not any(prize == worth and not bag >> place & 1 for place, worth in enumerate(options.prizes)):
            raise InputError(f"{field}.prize holds a {prize}, which cannot have been up with that bag.")
    return sales


def _wholes(given: object, field: str, shortest: int, longest: int, low: int, high: int) -> list[int]:
    return [
        fields.whole(entry, field, low, high) for entry in fields.listing(given, field, shortest, longest)
    ]


def _read_note(given: object, field: str) -> GameNote:
    bids, planned, hope, share = fields.listing(given, field, 4, 4)
    counts = _wholes([bids, planned], field, 2, 2, 0, MOST_GAMES)
    return GameNote(counts[0], counts[1], fields.number(hope, field, 0, 1), fields.number(share, field, 0, 1))


_PLAIN_FIELDS = ("raises", "studied", "game", "last_price", "last_winner", "tied_bid", "this_game", "games")


def write(memory: Memory, options: Options) -> dict[str, Any]:
    return {
        "format": FORMAT,
        **{name: getattr(memory, name) for name in _PLAIN_FIELDS},
        **{name: _write_sales(getattr(memory, name), options) for name in ("sales", "on_sale")},
    }


def read(document: object, seat: int, options: Options) -> Memory:
    given = fields.mapping(document, "memory.content", ("format", "sales", "on_sale", *_PLAIN_FIELDS))
    check_format(given.get("format"), FORMAT, "The memory's content")
    budget, players = max(options.tokens), options.players

    def entry(name: str) -> tuple[Any, str]:
        return given.get(name), f"memory.content.{name}"

    sales = _read_sales(*entry("sales"), MOST_SALES, options)
    return Memory(
        seat=seat,
        raises=[
            _wholes(raises, "memory.content.raises", 0, KEPT_RAISES, -budget, budget)
            for raises in fields.listing(*entry("raises"), players, players)
        ],
        sales=sales,
        studied=fields.whole(*entry("studied"), 0, len(sales)),
        game=fields.whole(*entry("game"), 0, MOST_GAMES),
        on_sale=_read_sales(*entry("on_sale"), 1, options),
        last_price=fields.whole(*entry("last_price"), 0, budget),
        last_winner=fields.whole(*entry("last_winner"), NOTHING, players - 1),
        tied_bid=fields.whole(*entry("tied_bid"), NOTHING, budget),
        this_game=_read_note(*entry("this_game")),
        games=[
            _read_note(note, "memory.content.games")
            for note in fields.listing(*entry("games"), 0, KEPT_GAMES)
        ],
    )
