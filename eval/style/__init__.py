"""How an agent plays, rather than how often it wins."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np

from bidzoo.agents.base import Agent
from bidzoo.agents.playing import Watcher
from bidzoo.envs import Batch, Game
from bidzoo.envs.engine.records import NOBODY
from bidzoo.eval.bid_chart import BidChart
from bidzoo.eval.observers import Observer
from bidzoo.support.arrays import Array


class Style(Observer, ABC):
    """Adds up one seat's doings over many games."""

    meanings: ClassVar[dict[str, str]]
    """Each figure's key, and its description. The first is a price, and the rest are means a game."""
    clock: ClassVar[str]
    """The field of the state that counts finished auctions."""
    purse: ClassVar[tuple[str, float] | None] = None
    """The field that holds money, if the seats have any, and what one unit of it is worth."""
    bid_chart: ClassVar[type[BidChart] | None] = None
    """What `bidzoo eval --picture` draws."""

    def __init__(self, game: Game[Any]) -> None:
        self.game = game
        self.games = 0
        self.totals: defaultdict[str, float] = defaultdict(float)

    @abstractmethod
    def tally(self, states: Array, seats: Array) -> dict[str, Array]:
        """What each seat did in the auction that has just ended: `paid`, `bought`, and other figures."""

    def begin(self, agents: Sequence[Agent], lineup: Array, seeds: Array, number: int) -> None:
        self._watcher = self.watch((lineup == 0).argmax(axis=1))

    def after_step(self, batch: Batch, rows: Array, actions: Array) -> None:
        self._watcher(batch, rows, actions)

    def watch(self, seats: Array) -> Watcher:
        """A watcher for a new batch, which follows one seat in each game."""
        counted = np.zeros(len(seats), np.int64)
        self.games += len(seats)

        def after_step(batch: Batch, rows: Array, actions: Array) -> None:
            rows = rows[batch.states[self.clock][rows] > counted[rows]]
            counted[rows] += 1
            states = batch.states.take(rows)  # indexing would copy them field by field
            figures = self.tally(states, seats[rows])
            if self.purse:
                money, unit = self.purse
                figures["money_left"] = own(states[money], seats[rows]) * (states["seat"] == NOBODY) * unit
            for key, values in figures.items():
                self.totals[key] += float(values.sum())

        return after_step

    def figures(self) -> dict[str, float | None]:
        """The price is None for an agent that bought nothing."""
        price, *others = self.meanings
        bought = self.totals["bought"]
        means = {key: self.totals[key] / max(self.games, 1) for key in others}
        return {price: self.totals["paid"] / bought if bought else None, **means}


def own(per_seat: Array, seats: Array) -> Array:
    values: Array = per_seat[np.arange(len(seats)), seats]
    return values
