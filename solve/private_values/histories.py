"""What a seat knows before a sale, to and from the game's observations."""

from typing import Any, NamedTuple

import numpy as np

from bidzoo.agents.facts import Facts, Layout
from bidzoo.envs import Game
from bidzoo.envs.engine.records import NOBODY
from bidzoo.envs.seats import relative_names
from bidzoo.support.arrays import Array


class Sale(NamedTuple):
    winner: int
    """NOBODY if the item stayed unsold."""
    bid: int


UNSOLD = Sale(NOBODY, 0)


class History(NamedTuple):
    """All that is public, with the seats counted clockwise from the one that looks at it."""

    tops: tuple[int, ...]
    sales: tuple[Sale, ...] = ()

    def seen_by(self, seat: int) -> "History":
        seats = len(self.tops)
        sales = (
            sale if sale == UNSOLD else Sale((sale.winner - seat) % seats, sale.bid) for sale in self.sales
        )
        return History(self.tops[seat:] + self.tops[:seat], tuple(sales))

    def then(self, sale: Sale) -> "History":
        return History(self.tops, (*self.sales, sale))

    @property
    def rivals(self) -> list[int]:
        """Those that still bid."""
        gone = {sale.winner for sale in self.sales}
        return [seat for seat in range(1, len(self.tops)) if seat not in gone]

    def ties(self, own_bids: Array) -> Array:
        """For bids of rows × sales: the set of sales, as bits, that each row lost by lot."""
        winning = [NOBODY if sale == UNSOLD else sale.bid for sale in self.sales]
        bits: Array = (own_bids == np.array(winning, np.int16)) @ (1 << np.arange(len(winning)))
        return bits


class Codec:
    """For seats that still bid, and so have paid nothing."""

    def __init__(self, game: Game[Any]) -> None:
        self._layout, self._seats = Layout(game), relative_names(game.players)
        self._items: int = game.options.items

    def write(self, history: History, values: Array, own_bids: Array) -> Array:
        """One observation for each of `values` and each row of `own_bids`, as the engine would write it."""
        public = {"items_left": self._items - len(history.sales)}
        public |= {f"{seat}.top": top for seat, top in zip(self._seats, history.tops, strict=True)}
        private = {"me.value": values}
        for number, sale in enumerate(history.sales, 1):
            private[f"sale_{number}.me.bid"] = own_bids[:, number - 1]
            if sale != UNSOLD:
                winner = self._seats[sale.winner]
                public |= {f"sale_{number}.winning_bid": sale.bid, f"sale_{number}.{winner}.won": 1}
                public[f"{winner}.has_item"] = 1
        seen = np.zeros((len(values), len(self._layout.scales)), np.float32)
        facts: dict[str, Any] = {**public, **private}
        for name, fact in facts.items():
            column, scale = self._layout.columns[name]
            seen[:, column] = np.float32(fact) / np.float32(scale)
        return seen

    def read(self, observations: Array) -> list[tuple[History, Array, Array, Array]]:
        """Each history that occurs, with its rows, and their values and own bids."""
        facts, numbers = Facts(self._layout, observations), range(1, self._items + 1)

        def table(names: list[str]) -> Array:
            return np.stack([facts[name] for name in names], axis=1).astype(np.int16)

        won = (table([f"sale_{number}.{seat}.won" for seat in self._seats]) for number in numbers)
        winners = np.stack([np.where(each.any(axis=1), each.argmax(axis=1), NOBODY) for each in won], axis=1)
        bids = table([f"sale_{number}.winning_bid" for number in numbers])
        tops, left, values = (
            table([f"{seat}.top" for seat in self._seats]),
            *table(["items_left", "me.value"]).T,
        )
        own_bids = table([f"sale_{number}.me.bid" for number in numbers])
        _, kinds = np.unique(np.column_stack([tops, left, winners, bids]), axis=0, return_inverse=True)
        found = []
        for rows in np.split(np.argsort(kinds), np.bincount(kinds).cumsum())[:-1]:
            first, held = rows[0], self._items - left[rows[0]]
            sales = tuple(map(Sale, winners[first, :held].tolist(), bids[first, :held].tolist()))
            found.append(
                (History(tuple(tops[first].tolist()), sales), rows, values[rows], own_bids[rows, :held])
            )
        return found
