"""Wraps an agent that is not ours: it gets copies, its answers are checked, and its faults name it."""

import copy
import dataclasses
from collections.abc import Mapping
from typing import Any

import numpy as np

from bidzoo.agents.answers import BadPolicyError, checked, checked_actions
from bidzoo.agents.base import Agent, is_ours, is_patched, name_of
from bidzoo.agents.seated import Decisions, Proxy
from bidzoo.envs import Game, InputError
from bidzoo.support import fields
from bidzoo.support.arrays import Array
from bidzoo.support.text import printable

_UNCHANGING = (type(None), int, float, str, tuple)
_FIRST_CHECKS, _ROWS_A_CHECK = 4096, 32
_ROUNDING = 1e-3  # float32 sums differ with the size of a batch


def vetted(agent: Agent, game: Game[Any] | None = None) -> Agent:
    """The agent itself if it is ours. Any other is given copies, and its faults raise `BadPolicyError`.

    `game` serves for an agent that does not know its own.
    """
    if not isinstance(agent, Agent) and not hasattr(agent, "probabilities"):
        raise fields.wrong("An agent", "an Agent, as `load` gives", agent)
    if isinstance(agent, Agent) and is_ours(agent):
        return agent
    own_game = getattr(agent, "game", None)
    return Vetted(agent, own_game if isinstance(own_game, Game) else game, name_of(agent))


class Vetted(Proxy):
    """Stands for an `Agent`, an object with `probabilities`, or a function of `(observations, masks)`."""

    def __init__(self, agent: Any, game: Any, name: str) -> None:
        if not isinstance(agent, Agent):
            agent = _Function(game, name, getattr(agent, "probabilities", agent))
        super().__init__(agent, game, name)
        self.thread_safe = self.thread_safe and not is_patched(agent)
        self._last_memory: Any = None

    def call(self, method: str, *arguments: Any) -> Any:
        try:
            return super().call(method, *arguments)
        except InputError:
            raise
        except Exception as error:
            raise failure(self.name, error) from error

    def probabilities(self, observations: Array, masks: Array) -> Array:
        self._check_shapes(observations, masks)
        return self._checked(self.call("probabilities", np.array(observations), np.array(masks)), masks)

    def decide(self, asked: Decisions) -> Array:
        arrays = {name: getattr(asked, name).copy() for name in ("observations", "masks", "seats", "tables")}
        return self._checked(self.call("decide", dataclasses.replace(asked, **arrays)), asked.masks)

    def sample(self, observations: Array, masks: Array, rng: np.random.Generator) -> Array:
        if not overrides(self.agent, "sample"):
            return super().sample(observations, masks, rng)
        return checked_actions(
            self.name, self.call("sample", np.array(observations), np.array(masks), rng), masks
        )

    def act(self, observation: Mapping[str, Array], rng: np.random.Generator | None = None) -> int:
        if not overrides(self.agent, "act"):
            return super().act(observation, rng)
        action = self.call("act", copy.deepcopy(observation), rng)
        return int(checked_actions(self.name, [action], np.asarray(observation["action_mask"])[None])[0])

    def sit(self, seat: int) -> Any:
        memory = super().sit(seat)
        if memory is self._last_memory and not isinstance(memory, _UNCHANGING):
            raise BadPolicyError(
                f"The agent {self.name} gave two seats one memory; `sit` must make a new one."
            )
        self._last_memory = memory
        return memory

    def _checked(self, answer: object, masks: Array) -> Array:
        return checked(self.name, answer, masks).copy()  # it may use its array again


class _Function(Agent):
    def __init__(self, game: Game[Any], name: str, function: Any) -> None:
        super().__init__(game, name)
        self.function = function

    def probabilities(self, observations: Array, masks: Array) -> Array:
        answer: Array = self.function(observations, masks)
        return answer


def repeatable(agent: Agent) -> Agent:
    """`vetted`, for exact methods: it also refuses an agent whose answers hold more than the observation."""
    agent = vetted(agent)
    if agent.seated:
        raise InputError(f"There is no exact best response to {agent.name}, which has a memory or searches.")
    return _AskedTwice(agent)


class _AskedTwice(Agent):
    """Asks a part of each batch again, in another order, and so finds an agent that draws its own action."""

    def __init__(self, agent: Agent) -> None:
        super().__init__(agent.game, agent.name)
        self.agent, self.thread_safe = agent, agent.thread_safe
        self._asked_again = 0

    def probabilities(self, observations: Array, masks: Array) -> Array:
        chances = self.agent.probabilities(observations, masks)
        if len(chances):
            # A rare draw shows only in many rows, so a small first batch is asked several times over.
            count = max(len(chances) // _ROWS_A_CHECK, 1, _FIRST_CHECKS - self._asked_again)
            rows = np.resize(np.arange(len(chances))[:: -max(len(chances) // count, 1)], count)
            again = self.agent.probabilities(observations[rows], masks[rows])
            self._asked_again += count
            if np.abs(again - chances[rows]).max() > _ROUNDING:
                raise BadPolicyError(
                    f"The agent {self.name} gave two answers to one observation, as when it draws its own "
                    "action, so nothing exact can be said of it; have it answer with its probabilities, "
                    "or get a lower bound from `bidzoo exploit --train`."
                )
        return chances


def overrides(agent: Agent, method: str) -> bool:
    """Whether the agent, or the one that it stands for, has a `sample` or an `act` of its own."""
    if isinstance(agent, Proxy):
        return overrides(agent.agent, method)
    return getattr(getattr(agent, method), "__func__", None) is not getattr(Agent, method)


def failure(name: str, error: Exception) -> BadPolicyError:
    return BadPolicyError(f"The agent {name} failed: {printable(repr(error)[:300])}.")


def forgetful(agent: Agent) -> Agent:
    """A plain agent that plays as this one does whenever its memory is blank."""
    agent = vetted(agent)
    if not agent.seated:
        return agent
    plain = _Function(agent.game, agent.name, agent.probabilities)
    plain.thread_safe = agent.thread_safe
    return plain
