"""What all heuristic players share: named parameters, with a range in which each is sensible."""

from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np

from bidzoo.agents.base import Agent
from bidzoo.agents.facts import Layout
from bidzoo.envs import Game, fields


class Parameter(NamedTuple):
    tuned: float
    low: float
    high: float


class Heuristic(Agent):
    """A rule of thumb. The first line of a subclass's docstring is what `bidzoo list` says of it."""

    label: ClassVar[str]
    parameters: ClassVar[dict[str, Parameter]]

    def __init__(self, game: Game[Any], settings: Mapping[str, float] | None = None) -> None:
        super().__init__(game, self.label)
        self.layout = Layout(game)
        self.settings = {name: parameter.tuned for name, parameter in self.parameters.items()}
        self.settings |= fields.mapping(settings or {}, self.label, self.parameters)

    @classmethod
    def varied_settings(cls, rng: np.random.Generator, spread: float) -> dict[str, float]:
        """The tuned settings, each moved at random by about `spread` of its range."""
        return {
            name: float(np.clip(rng.normal(tuned, spread * (high - low)), low, high))
            for name, (tuned, low, high) in cls.parameters.items()
        }
