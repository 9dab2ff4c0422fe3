"""Lets an agent that was made without history sit in a game with it."""

import dataclasses
from collections.abc import Mapping
from typing import Any

import numpy as np

from bidzoo.agents.base import Agent
from bidzoo.agents.outside.checks import vetted
from bidzoo.agents.seated import Decisions, Proxy
from bidzoo.agents.stamp import known_columns
from bidzoo.envs import Game, InputError
from bidzoo.support.arrays import Array


def fitted(agent: Agent, game: Game[Any]) -> Agent:
    """The agent itself, unless `game` shows more than the game that it was made for."""
    made_for = agent.game
    if made_for is game or made_for.observation_names == game.observation_names:
        return agent
    columns = known_columns(made_for, game)
    if columns is not None:
        return _Fitted(vetted(agent), game, columns)
    if (made_for.observation_size, made_for.action_count) != (game.observation_size, game.action_count):
        raise InputError(f"{agent.name} was made for another game or other rules; load it for this one.")
    return agent


class _Fitted(Proxy):
    def __init__(self, agent: Agent, game: Game[Any], columns: Array) -> None:
        super().__init__(agent, game, agent.name)
        self.columns = columns

    def probabilities(self, observations: Array, masks: Array) -> Array:
        self._check_shapes(observations, masks)
        chances: Array = self.agent.probabilities(self._known(observations), masks)
        return chances

    def decide(self, asked: Decisions) -> Array:
        known = self._known(asked.observations)
        chances: Array = self.agent.decide(dataclasses.replace(asked, observations=known))
        return chances

    def values(self, observations: Array) -> Array:
        return super().values(self._known(observations))

    def sample(self, observations: Array, masks: Array, rng: np.random.Generator) -> Array:
        actions: Array = self.agent.sample(self._known(observations), masks, rng)
        return actions

    def act(self, observation: Mapping[str, Array], rng: np.random.Generator | None = None) -> int:
        return int(
            self.agent.act({**observation, "observation": self._known(observation["observation"])}, rng)
        )

    def _known(self, observations: Array) -> Array:
        return np.take(observations, self.columns, axis=-1)
