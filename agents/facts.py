"""Reads a batch of observations by name, in the game's own units."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from bidzoo.envs import Game, InputError
from bidzoo.envs.engine.jit import compiled
from bidzoo.envs.seats import relative_names
from bidzoo.support.arrays import Array

_BLOCK = 16  # columns that are read at once, since they share a line of the processor's cache


class Layout:
    """Where each fact lies in one game's observations, and its scale."""

    def __init__(self, game: Game[Any]) -> None:
        self.columns = {element.name: (index, element.scale) for index, element in enumerate(game.elements)}
        self.scales = np.array([element.scale for element in game.elements], np.float32)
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
        self._layout, self._observations = layout, np.ascontiguousarray(observations, np.float32)
        if self._observations.shape[1:] != layout.scales.shape:
            raise InputError(f"Facts need batches of {len(layout.scales)} observed values.")
        self._rows = np.arange(len(observations))[rows]
        self._settings = settings or {}
        self._blocks: dict[int, Array] = {}

    def only(self, rows: Array) -> "Facts":
        """The facts of some rows of the whole batch."""
        return Facts(self._layout, self._observations, self._settings, rows)

    def setting(self, name: str) -> Array:
        """A parameter of the player: one value, or one for each observation."""
        value = np.asarray(self._settings[name], np.float32)
        return value[self._rows] if value.ndim else value

    def __getitem__(self, name: str) -> Array:
        column = self._layout.columns[name][0]
        first = column - column % _BLOCK
        if first not in self._blocks:
            self._blocks[first] = block = np.empty((_BLOCK, len(self._rows)), np.float32)
            _read(self._observations, self._rows, self._layout.scales, first, block)
        values: Array = self._blocks[first][column - first]
        return values

    def rivals(self, pattern: str) -> Array:
        """One fact for each rival, rivals × observations: `rivals("{}.tokens")`."""
        return np.array([self[pattern.format(rival)] for rival in self._layout.rivals])


@compiled("the heuristics", _nrt=False)
def _read(observations: Array, rows: Array, scales: Array, first: int, block: Array) -> None:
    for place in range(_BLOCK if first + _BLOCK < len(scales) else len(scales) - first):
        values, doubled = block[place], np.float32(2) * scales[first + place]
        for index in range(len(rows)):
            values[index] = observations[np.uint64(rows[index]), np.uint64(first + place)]
        if doubled != 2:  # most facts are whole numbers or halves, which rounding gives back exactly
            for index in range(len(rows)):
                scaled = values[index] * doubled
                nearest = np.rint(scaled)
                is_near = abs(nearest - scaled) <= np.float32(1e-6) * abs(scaled)
                values[index] = (nearest if is_near else scaled) * np.float32(0.5)
