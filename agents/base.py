"""What every agent is: a function from what a seat sees to probabilities over its actions."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

import numpy as np

from bidzoo.agents.answers import checked
from bidzoo.envs import Game, InputError
from bidzoo.envs.engine.jit import compiled
from bidzoo.support.arrays import Array

_ANSWERING = frozenset(("probabilities", "sample", "act", "decide", "choose"))


class Agent(ABC):
    """Plays one game under one set of rules, from any seat."""

    thread_safe = False
    """Whether several threads may call it at once. Outside bidzoo, each class must say so for itself."""
    seated = False
    """Whether it has a memory or needs its view, as a `SeatedAgent` does. A `Seating` then drives it."""
    listens = False
    """Whether it is told the game's events."""
    has_critic = False
    """Whether it can give `values`."""
    max_tables: int | None = None
    """How many tables it can play at once."""

    def __init_subclass__(cls, **settings: Any) -> None:
        super().__init_subclass__(**settings)
        if not _is_our_class(cls) and "thread_safe" not in vars(cls):
            cls.thread_safe = False

    def __init__(self, game: Game[Any], name: str) -> None:
        self.game = game
        self.name = name

    @abstractmethod
    def probabilities(self, observations: Array, masks: Array) -> Array:
        """One row for each observation. Each sums to 1, and is 0 wherever its mask is."""

    def values(self, observations: Array) -> Array:
        """The payoff that the seat behind each observation can expect, in the game's units."""
        raise InputError(f"{name_of(self)} has no critic, so it gives no values.")

    def act(self, observation: Mapping[str, Array], rng: np.random.Generator | None = None) -> int:
        """Sample an action id for one observation, as `env.observe` gives it."""
        if not isinstance(observation, Mapping) or not {"observation", "action_mask"} <= observation.keys():
            raise InputError("act needs a mapping with an observation and an action_mask.")
        seen, mask = (
            np.asarray(observation["observation"])[None],
            np.asarray(observation["action_mask"])[None],
        )
        return int(self.sample(seen, mask, np.random.default_rng(rng))[0])

    def sample(self, observations: Array, masks: Array, rng: np.random.Generator) -> Array:
        """Sample an action id for each observation of a batch."""
        if is_ours(self):
            chances = self.probabilities(observations, masks)
        else:
            answer = self.probabilities(np.array(observations), np.array(masks))
            chances = checked(name_of(self), answer, masks)
        return draw_actions(chances, rng.random(len(masks)))

    def _check_shapes(self, observations: Array, masks: Array) -> None:
        sizes = self.game.observation_size, self.game.action_count
        if (np.shape(observations), np.shape(masks)) != tuple((len(masks), size) for size in sizes):
            raise InputError(
                f"{self.name} needs batches of {sizes[0]} observed values and {sizes[1]} mask entries, "
                f"not shapes {np.shape(observations)} and {np.shape(masks)}."
            )


def _is_our_class(kind: type) -> bool:
    return kind.__module__.startswith("bidzoo.")


def is_ours(agent: Agent) -> bool:
    """Whether its answers can be trusted: its class is bidzoo's own, and no method has been replaced."""
    return _is_our_class(type(agent)) and not is_patched(agent)


def is_patched(agent: Agent) -> bool:
    return not _ANSWERING.isdisjoint(vars(agent))


def name_of(agent: Agent) -> str:
    """A user's subclass may not have called `Agent.__init__`."""
    return getattr(agent, "name", type(agent).__name__)


def short_name(agent: Agent) -> str:
    """Its name for what gets shared, since a file's folders are the user's own business."""
    return PurePath(name_of(agent)).name or name_of(agent)


class RandomAgent(Agent):
    """Chooses evenly among the legal actions."""

    thread_safe = True

    def probabilities(self, observations: Array, masks: Array) -> Array:
        self._check_shapes(observations, masks)
        legal = np.asarray(masks, np.float32)
        chances: Array = legal / np.einsum("ij->i", legal)[:, None]
        return chances


def draw_actions(probabilities: Array, uniforms: Array) -> Array:
    """One action a row, chosen by that row's number in [0, 1). Never an action of probability 0."""
    if len(probabilities) != len(uniforms):
        raise InputError(f"{len(probabilities)} rows of probabilities cannot decide {len(uniforms)} actions.")
    return _draw(np.ascontiguousarray(probabilities, np.float32), np.ascontiguousarray(uniforms, np.float64))


@compiled("the sampler")
def _draw(probabilities: Array, uniforms: Array) -> Array:
    actions = np.zeros(len(uniforms), np.int64)
    for row, ticket in enumerate(uniforms):
        for action in range(probabilities.shape[1]):
            if probabilities[row, action] > 0:
                actions[row] = action  # the last one stands if rounding leaves the sum short of the ticket
                ticket -= probabilities[row, action]
                if ticket < 0:
                    break
    return actions
