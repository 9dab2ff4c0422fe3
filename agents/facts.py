"""Reads a batch of observations by name, in the game's own units."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from bidzoo.envs import Game
from bidzoo.envs.seats import relative_names
from bidzoo.support.arrays import Array


class Layout:
    """Where each fact lies in one game's observations, and its scale."""

    def __init__(self, game: Game[Any]) -> None:
        self.columns = {element.name: (index, element.scale) for index, element in enumerate(game.elements)}
        self.rivals = relative_names(game.players)[1:]


class Facts:
    """`facts["me.tokens"]` is a vector with one entry for each observation."""

    def __init__(
        self,
        layout: Layout,
        observations: Array,
        settings: Mapping[str, float | Array] | None = None,
        rows: Array | slice = slice(None),
    ) -> None:
        self._layout, self._observations, self._rows = layout, observations, rows
        self._settings = settings or {}
        self._known: dict[str, Array] = {}

    def only(self, rows: Array) -> "Facts":
        """The facts of some rows of the whole batch."""
        return Facts(self._layout, self._observations, self._settings, rows)

    def setting(self, name: str) -> Array:
        """A parameter of the player: one value, or one for each observation."""
        value = np.asarray(self._settings[name], np.float32)
        return value[self._rows] if value.ndim else value

    def __getitem__(self, name: str) -> Array:
        if name not in self._known:
            column, scale = self._layout.columns[name]
            values = self._observations[:, column][self._rows]
            # Every fact is a whole number or a half, so rounding undoes the scaling exactly.
            self._known[name] = np.rint(values * np.float32(2 * scale)) / 2 if scale != 1 else values
        return self._known[name]

    def rivals(self, pattern: str) -> Array:
        """One fact for each rival, rivals × observations: `rivals("{}.tokens")`."""
        return np.array([self[pattern.format(rival)] for rival in self._layout.rivals])
