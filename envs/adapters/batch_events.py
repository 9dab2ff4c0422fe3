"""The events of a batch's latest call."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from bidzoo.envs.engine.kernels import FORFEIT
from bidzoo.envs.engine.records import NOBODY
from bidzoo.envs.events import News, Viewer, opening, play
from bidzoo.envs.game import Event, Game
from bidzoo.support.arrays import Array


class BatchEvents:
    """It plays each move again on a copy, so that a batch that keeps no events does no work for them."""

    def __init__(self, game: Game[Any]) -> None:
        self._game = game
        self._news: dict[int, News] = {}

    def started(self, states: Array, rows: Array, origins: Iterable[object] | None) -> None:
        dealt = [True] * len(rows) if origins is None else [origin is None for origin in origins]
        self._news = {
            row: opening(self._game, states[row : row + 1], plain)
            for row, plain in zip(rows.tolist(), dealt, strict=True)
        }

    def stepped(self, before: Array, states: Array, rows: Array, actions: Array) -> None:
        """`before` is a copy of the rows as they were, and is used up."""
        self._news = {}
        completes_cycle = np.bitwise_count(before["asked"]) == 1
        telling = (before["seat"] != NOBODY) & (completes_cycle | (actions == FORFEIT))
        for index in np.flatnonzero(telling).tolist():
            if news := play(self._game, before[index : index + 1], actions[index]):
                self._news[int(rows[index])] = news
        for row in rows[(before["seat"] == NOBODY) & (states["seat"][rows] != NOBODY)].tolist():
            begun = opening(self._game, states[row : row + 1], dealt=True)
            self._news[row] = self._news.get(row, News()) + begun

    def told(self, row: int, viewer: Viewer) -> list[Event]:
        return self._news[row].told_to(viewer) if row in self._news else []

    def rows(self) -> Array:
        return np.array(sorted(self._news), np.int64)
