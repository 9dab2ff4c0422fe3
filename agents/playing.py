"""Plays batches of whole games: the one loop behind matches, the arena and the solver's samples."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from bidzoo.agents.base import Agent, draw_actions
from bidzoo.agents.seating import Seating
from bidzoo.envs import Batch, Game, Step
from bidzoo.envs.engine.chance import SEED_RANGE, draw, key
from bidzoo.envs.engine.jit import compiled
from bidzoo.envs.engine.kernels import FORFEIT
from bidzoo.support.arrays import Array

LATER = -2
"""In place of an action: this game waits, and is asked again with the next ply."""
_AGENT_DRAW = 252  # a purpose that no game uses

Watcher = Callable[[Batch, Array, Array], None]
"""Called after each step with the batch, the rows that moved and their actions."""


class Ply(NamedTuple):
    """The next decision of every game that is still going."""

    batch: Batch
    rows: Array
    """(going,): the games' places in `batch`."""
    seats: Array
    """(going,): who is asked."""
    seeds: Array
    """(going,): what each game was dealt from."""
    numbers: Array
    """(going,): how many decisions each game has had."""
    step: Step
    places: Array
    """(going,): the games' places in `step`, which may also hold some that have ended."""

    def seen(self, some: Array | None = None) -> tuple[Array, Array]:
        """The observations and masks of all these games, or of some entries of `rows`."""
        if some is None and len(self.places) == len(self.step.done):
            return self.step.observation, self.step.action_mask
        places = self.places if some is None else self.places[some]
        return self.step.observation.take(places, axis=0), self.step.action_mask.take(places, axis=0)

    def uniforms(self) -> Array:
        """(going,): the number in [0, 1) with which each game draws this action from its probabilities."""
        return _uniforms(self.seeds, self.numbers)


Listener = Callable[[Ply, Array, Array], None]
"""Called before each step with the ply, its actions and the probabilities that they were drawn from."""


def play(
    game: Game[Any], agents: Sequence[Agent], seating: Array, seeds: Array, watcher: Watcher | None = None
) -> Array:
    """Each seat's payoff, games × seats. In a game that is won, that is its share of the win.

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

    def sample(ply: Ply) -> Array:
        if listener is None:
            return seating.choose(ply.batch.states, *ply.seen(), ply.uniforms(), ply.rows, ply.seats)
        chances = seating.probabilities(ply.batch.states, *ply.seen(), ply.rows, ply.seats)
        actions = draw_actions(chances, ply.uniforms())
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
    """`play`, for any source of moves: `decide` gives an action id, FORFEIT or LATER for each game of a ply.

    A `seating` is told of the deals and of every move.
    """
    batch = Batch(game, len(seeds), autoreset=False, illegal="raise")
    step, dealt = batch.reset(seeds=seeds), np.array(seeds, np.uint64)
    if seating:
        seating.begin(batch.states, dealt=True)
    rows = places = np.arange(batch.size)
    numbers = np.zeros(batch.size, np.int64)
    while len(rows):
        actions = decide(Ply(batch, rows, step.seat[places], dealt[rows], numbers[rows], step, places))
        if (ready := actions != LATER).all():
            moved, places = rows, np.arange(len(rows))
            step = batch.step(actions, only=rows, forfeit=actions == FORFEIT)
        else:
            moved, actions = rows[ready], actions[ready]
            stepped = batch.step(actions, only=moved, forfeit=actions == FORFEIT)
            for whole, part in zip(step, stepped, strict=True):
                whole[places[ready]] = part
        numbers[moved] += 1
        if seating:
            seating.inform(batch.states, actions, moved)
        if watcher:
            watcher(batch, moved, actions)
        going = ~step.done[places]
        rows, places = rows[going], places[going]
    return game.payoffs(batch.states)


@compiled("the match runner")
def _uniforms(seeds: Array, numbers: Array) -> Array:
    uniforms = np.empty(len(seeds))
    for index, seed in enumerate(seeds):
        uniforms[index] = draw(seed, key(_AGENT_DRAW, numbers[index]), SEED_RANGE) / SEED_RANGE
    return uniforms
