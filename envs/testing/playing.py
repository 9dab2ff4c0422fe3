"""Seeded random play, for the checks."""

import random
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from bidzoo.envs import AecGame, Game, Position
from bidzoo.support.arrays import Array

Check = Callable[[AecGame, int], None]
"""It gets a new game, and the seed that dealt it."""


def started(game: Game[Any], seed: int, position: Position | None = None) -> AecGame:
    env = AecGame(game, "ansi", illegal="raise", keep_events=True)
    env.reset(seed=seed, options={"position": position})
    return env


def is_over(env: AecGame) -> bool:
    return any(env.terminations.values())


def choose(mask: Array, rng: random.Random) -> int:
    """Half the time one of the two lowest actions, which makes for ties, passes and long auctions."""
    legal: list[int] = np.flatnonzero(mask).tolist()
    return legal[int(rng.random() * (min(len(legal), 2) if rng.random() < 0.5 else len(legal)))]


def decisions(env: AecGame, seed: int) -> Iterator[int]:
    """Play a game to its end, yielding each action just before it is played."""
    rng = random.Random(seed)
    while not is_over(env):
        action = choose(env.observe(env.agent_selection)["action_mask"], rng)
        yield action
        env.step(action)


def moments(env: AecGame, seed: int) -> Iterator[int]:
    """The same, counting each moment before a move, and then the end."""
    number = -1
    for number, _ in enumerate(decisions(env, seed)):
        yield number
    yield number + 1


def sight(env: AecGame, agent: str) -> dict[str, Any]:
    return {name: values.tolist() for name, values in env.observe(agent).items()}
