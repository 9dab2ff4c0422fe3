"""Reads observations by name inside an ONNX graph, as `Facts` does outside one."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from bidzoo.agents.networks.graph import BATCH, Graph, Tensor
from bidzoo.envs import Game
from bidzoo.envs.game import Element
from bidzoo.envs.seats import relative_names
from bidzoo.support.arrays import Array


class GraphFacts:
    """The batch is the last axis: `facts["me.tokens"]` is 1 × batch, and `mask` is actions × batch."""

    def __init__(self, game: Game[Any], appended: Sequence[Element] = ()) -> None:
        """`appended` are further facts, which the caller puts at the end of each observation."""
        self.game, self.graph, self._rivals = game, Graph(), relative_names(game.players)[1:]
        elements = [*game.elements, *appended]
        self._columns = {element.name: column for column, element in enumerate(elements)}
        observations = self.graph.input("observation", len(elements))
        self.mask = self.graph.input("action_mask", game.action_count).permute(1, 0)
        # Every fact is a whole number or a half, so rounding undoes the scaling exactly.
        doubled = observations * np.array([2 * element.scale for element in elements])
        self._values = ((doubled + 0.5).floor() * 0.5).permute(1, 0)

    def __contains__(self, name: str) -> bool:
        return name in self._columns

    def __getitem__(self, name: str) -> Tensor:
        return self.several([name])

    def several(self, names: Iterable[str]) -> Tensor:
        return self._values.take([self._columns[name] for name in names], 0)

    def rivals(self, pattern: str) -> Tensor:
        """One fact for each rival, clockwise: `rivals("{}.tokens")`."""
        return self.several(map(pattern.format, self._rivals))

    def seats(self, pattern: str) -> Tensor:
        """The same, with the seat's own first."""
        return self.several(map(pattern.format, ["me", *self._rivals]))

    def of_each_seat(self, name: str) -> Tensor:
        """A fact as each seat would see it, the seat's own first. It must be one that all can see."""
        seats = ["me", *self._rivals]
        whose, _, fact = name.partition(".")
        if whose not in seats:
            return self[name]
        return self.several(f"{seat}.{fact}" for seat in np.roll(seats, -seats.index(whose)))

    def constants(self, values: Sequence[float] | Array) -> Tensor:
        """One row for each value, the same in the whole batch."""
        return self._values[:1] * 0 + np.reshape(values, (-1, 1))

    def stack(self, parts: Sequence[Tensor]) -> Tensor:
        """From several of count × batch to parts × count × batch."""
        return self.graph.cat(parts, 0).reshape(len(parts), parts[0].shape[0], BATCH)
