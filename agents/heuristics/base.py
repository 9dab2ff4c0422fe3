"""What all heuristic players share: named parameters, each with a range that keeps the player's idea."""

import functools
import tomllib
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from bidzoo.agents.base import Agent
from bidzoo.agents.facts import Facts, Layout
from bidzoo.envs import Game
from bidzoo.support import fields
from bidzoo.support.arrays import Array

Ranges = dict[str, tuple[float, float]]


@functools.cache
def _read_tuned(path: Path) -> dict[str, Any]:
    return tomllib.loads(path.read_text(encoding="utf-8"))


def tuned(game: Game[Any]) -> dict[str, Any]:
    """For these rules: each heuristic's settings, and under "expert" the strongest's name."""
    roster: Roster | None = game.part("heuristics")
    if roster is None or roster.tuned_file is None:
        return {}
    found = _read_tuned(roster.tuned_file)
    for option in roster.tuned_by:
        found = found.get(str(getattr(game.options, option)), {})
    return dict(found)


class Heuristic(Agent):
    """A rule of thumb. A subclass's docstring is what `bidzoo list` says of it.

    Args:
        game: The game and its rules.
        settings: Values to use in place of the tuned ones. An untuned parameter starts mid-range.
    """

    thread_safe = True
    label: ClassVar[str]
    parameters: ClassVar[Ranges]

    def __init__(self, game: Game[Any], settings: Mapping[str, float] | None = None) -> None:
        super().__init__(game, self.label)
        self.layout = Layout(game)
        found = tuned(game).get(self.label, {})
        self.settings = {name: found.get(name, sum(ends) / 2) for name, ends in self.parameters.items()}
        for name, value in fields.mapping(settings or {}, self.label, self.parameters).items():
            self.settings[name] = fields.number(value, name, *self.parameters[name])

    @abstractmethod
    def choose(self, facts: Facts, masks: Array) -> Array:
        """Its probabilities."""

    def probabilities(self, observations: Array, masks: Array) -> Array:
        self._check_shapes(observations, masks)
        return self.choose(Facts(self.layout, np.asarray(observations), self.settings), np.asarray(masks))

    def varied_settings(self, noise: Array) -> Array:
        """Its settings, moved by `noise` (rows × parameters or more) as shares of each range."""
        low, high = np.array(list(self.parameters.values())).T
        moved = list(self.settings.values()) + noise[:, : len(low)] * (high - low)
        varied: Array = np.clip(moved, low, high).astype(np.float32)
        return varied

    def varied_probabilities(self, observations: Array, masks: Array, noise: Array) -> Array:
        """As if each row had a player of its own, so that one call serves a whole crowd of them."""
        settings = dict(zip(self.parameters, self.varied_settings(noise).T, strict=True))
        return self.choose(Facts(self.layout, observations, settings), masks)


class Roster(NamedTuple):
    """A game's heuristics, by name. Until they are tuned, the first is the `expert`."""

    players: dict[str, type[Heuristic]]
    held_out: tuple[str, ...]
    """Never met in training, so results against them show how an agent does against strangers."""
    tuned_file: Path | None = None
    """A TOML file with a table of settings for each heuristic, and the name of the `expert`."""
    tuned_by: tuple[str, ...] = ()
    """The options whose values are tuned apart. The file's tables are nested by them, in this order."""

    @classmethod
    def of(
        cls,
        players: Sequence[type[Heuristic]],
        held_out: Sequence[type[Heuristic]] = (),
        tuned_file: Path | None = None,
        tuned_by: Sequence[str] = (),
    ) -> Self:
        by_name = {player.label: player for player in players}
        return cls(by_name, tuple(player.label for player in held_out), tuned_file, tuple(tuned_by))

    @property
    def trained_against(self) -> list[str]:
        return [label for label in self.players if label not in self.held_out]
