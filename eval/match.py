"""Plays batches of whole games between agents."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from bidzoo.agents.base import Agent, draw_actions
from bidzoo.envs import Batch, Game
from bidzoo.envs.engine.chance import SEED_RANGE, draw, key
from bidzoo.envs.engine.jit import compiled
from bidzoo.envs.engine.records import Array

AGENT_DRAW = 252  # a purpose that no game uses

Watcher = Callable[[Batch, Array, Array], None]
"""Called after each step with the batch, the rows that moved and their actions."""


def play(
    game: Game[Any], agents: Sequence[Agent], seating: Array, seeds: Array, watcher: Watcher | None = None
) -> Array:
    """Each seat's share of the win, games × seats.

    A game depends on its own seed and seating alone, not on the rest of the batch.

    Args:
        game: The game and its rules.
        agents: Everyone who plays.
        seating: Games × seats, of indices into `agents`.
        seeds: One a game.
        watcher: Sees every step.
    """
    batch = Batch(scored_by_win(game), len(seeds), autoreset=False, illegal="raise")
    seeds = np.asarray(seeds, np.uint64)
    observations, masks, seats, *_ = batch.reset(seeds=seeds)
    rewards = np.zeros(seating.shape)
    rows = np.arange(len(seeds))
    live, decision = rows, 0  # `live` indexes the last step's arrays, and `rows` the batch
    while len(rows):
        uniforms = decision_uniforms(seeds[rows], decision)
        deciders = seating[rows, seats[live]]
        actions = np.empty(len(rows), np.int64)
        for index in np.flatnonzero(np.bincount(deciders)).tolist():
            own = np.flatnonzero(deciders == index)
            seen, legal = observations.take(live[own], axis=0), masks.take(live[own], axis=0)
            actions[own] = draw_actions(agents[index].probabilities(seen, legal), uniforms[own])
        observations, masks, seats, paid, done = batch.step(actions, only=rows)
        if watcher:
            watcher(batch, rows, actions)
        rewards[rows[done]] = paid[done]
        live = np.flatnonzero(~done)
        rows, decision = rows[live], decision + 1
    return win_shares(rewards)


def scored_by_win(game: Game[Any]) -> Game[Any]:
    return game if game.options.reward == "win" else type(game)(**game.options.as_json() | {"reward": "win"})


def win_shares(rewards: Array) -> Array:
    """From the final rewards of `reward="win"`, games × seats, to exact shares of the win."""
    winners = rewards == rewards.max(axis=1, keepdims=True)
    shares: Array = winners / winners.sum(axis=1, keepdims=True)
    return shares


@compiled("the match runner")
def decision_uniforms(seeds: Array, decision: int) -> Array:
    """The number in [0, 1) with which each game samples its `decision`th action."""
    uniforms = np.empty(len(seeds))
    for index, seed in enumerate(seeds):
        uniforms[index] = draw(seed, key(AGENT_DRAW, decision), SEED_RANGE) / SEED_RANGE
    return uniforms
