"""Plays batches of whole games between agents."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from bidzoo.agents.base import Agent, draw_actions
from bidzoo.agents.seating import Seating
from bidzoo.envs import Batch, Game, Step
from bidzoo.envs.engine.chance import SEED_RANGE, draw, key
from bidzoo.envs.engine.jit import compiled
from bidzoo.envs.engine.kernels import FORFEIT
from bidzoo.envs.wins import scored_by_win, win_shares
from bidzoo.support.arrays import Array

AGENT_DRAW = 252  # a purpose that no game uses

Watcher = Callable[[Batch, Array, Array], None]
"""Called after each step with the batch, the rows that moved and their actions."""


class Ply(NamedTuple):
    """The next decision of every game that is still going."""

    batch: Batch
    number: int
    """How many decisions each of these games has had."""
    rows: Array
    """Their places in `batch`."""
    seats: Array
    step: Step
    live: Array
    """Their places in `step`, which also holds the games that have just ended."""

    def seen(self, some: Array) -> tuple[Array, Array]:
        """The observations and masks of these entries of `rows`."""
        places = self.live[some]
        return self.step.observation.take(places, axis=0), self.step.action_mask.take(places, axis=0)


Listener = Callable[[Ply, Array, Array], None]
"""Called before each step with the ply, its actions and the probabilities that they were drawn from."""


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
    return play_series(game, agents, seating, np.asarray(seeds, np.uint64)[:, None], watcher)[:, 0]


def play_series(
    game: Game[Any], agents: Sequence[Agent], lineup: Array, seeds: Array, watcher: Watcher | None = None
) -> Array:
    """`play`, for `seeds` of tables × games, through which memories last. Tables × games × seats."""
    with Seating(game, agents, lineup) as seating:
        by_game = [play_seated(seating, column, watcher) for column in np.asarray(seeds, np.uint64).T]
    return np.stack(by_game, axis=1)


def play_seated(
    seating: Seating, seeds: Array, watcher: Watcher | None = None, listener: Listener | None = None
) -> Array:
    """One more game at each table of a seating."""
    seeds = np.ascontiguousarray(seeds)

    def sample(ply: Ply) -> Array:
        uniforms = decision_uniforms(seeds[ply.rows], ply.number)
        everyone_plays = len(ply.live) == len(ply.step.done)
        seen, masks = ply.step[:2] if everyone_plays else ply.seen(np.arange(len(ply.rows)))
        if listener is None:
            return seating.choose(ply.batch.states, seen, masks, uniforms, ply.rows, ply.seats)
        chances = seating.probabilities(ply.batch.states, seen, masks, ply.rows, ply.seats)
        actions = draw_actions(chances, uniforms)
        listener(ply, actions, chances)
        return actions

    return play_out(seating.game, seeds, sample, watcher, seating)


def play_out(
    game: Game[Any],
    seeds: Array,
    decide: Callable[[Ply], Array],
    watcher: Watcher | None = None,
    seating: Seating | None = None,
) -> Array:
    """`play`, for any source of moves: `decide` gives an action id, or FORFEIT, for each game of a ply.

    A `seating` is told of the deals and of every move.
    """
    batch = Batch(scored_by_win(game), len(seeds), autoreset=False, illegal="raise")
    step = batch.reset(seeds=seeds)
    if seating:
        seating.begin(batch.states, dealt=True)
    rewards = np.zeros((len(seeds), game.players))
    rows = np.arange(len(seeds))
    live, number = rows, 0
    while len(rows):
        actions = decide(Ply(batch, number, rows, step.seat[live], step, live))
        step = batch.step(actions, only=rows, forfeit=actions == FORFEIT)
        if seating:
            seating.inform(batch.states, actions, rows)
        if watcher:
            watcher(batch, rows, actions)
        rewards[rows[step.done]] = step.rewards[step.done]
        live = np.flatnonzero(~step.done)
        rows, number = rows[live], number + 1
    return win_shares(rewards)


@compiled("the match runner")
def decision_uniforms(seeds: Array, decision: int) -> Array:
    """The number in [0, 1) with which each game samples its `decision`th action."""
    uniforms = np.empty(len(seeds))
    for index, seed in enumerate(seeds):
        uniforms[index] = draw(seed, key(AGENT_DRAW, decision), SEED_RANGE) / SEED_RANGE
    return uniforms
