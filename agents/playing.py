"""Plays batches of whole games: the one loop behind matches, the arena and the solver's samples."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from bidzoo.agents.base import Agent, draw_actions
from bidzoo.agents.language.talks import Talks, has_model
from bidzoo.agents.plies import LATER, Ply, annotate
from bidzoo.agents.seating import Seating
from bidzoo.envs import Batch, Game
from bidzoo.envs.engine.kernels import FORFEIT
from bidzoo.envs.text.transcript import Transcript
from bidzoo.support.arrays import Array

__all__ = ["LATER", "Listener", "Ply", "Watcher", "play", "play_out", "play_seated", "play_series"]

Watcher = Callable[[Batch, Array, Array], None]
"""Called after each step with the batch, the rows that moved and their actions."""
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
    seating: Seating,
    seeds: Array,
    watcher: Watcher | None = None,
    listener: Listener | None = None,
    reader: Callable[[dict[int, Transcript]], None] | None = None,
) -> Array:
    """One more game at each table of a seating. If language models play, `reader` gets the transcripts."""

    def sample(ply: Ply) -> Array:
        if listener is None:
            return seating.choose(ply.batch.states, *ply.seen(), ply.uniforms(), ply.rows, ply.seats)
        chances = seating.probabilities(ply.batch.states, *ply.seen(), ply.rows, ply.seats)
        actions = draw_actions(chances, ply.uniforms())
        if talks:
            drawn_from.update(zip(ply.rows.tolist(), chances, strict=True))
        else:
            listener(ply, actions, chances)
        return actions

    def talk(ply: Ply) -> Array:
        """A move may wait for a model's answers after it is drawn, and the listener hears of it only then."""
        assert talks
        actions = talks.decide(ply, sample)
        if listener and len(moved := np.flatnonzero(actions >= 0)):
            chances = (actions[moved, None] == np.arange(game.action_count)).astype(np.float32)
            for place, row in enumerate(ply.rows[moved].tolist()):
                chances[place] = drawn_from.pop(row, chances[place])
            listener(ply.only(moved), actions[moved], chances)
        return actions

    game, drawn_from = seating.game, dict[int, Array]()
    talks = Talks(game, seating.agents, seating.lineup, seeds) if has_model(seating.agents) else None
    payoffs = play_out(game, seeds, talk if talks else sample, watcher, seating)
    if talks and reader:
        reader(talks.transcripts())
    return payoffs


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
        ply = Ply(batch, rows, step.seat[places], dealt[rows], numbers[rows], step, places, {})
        actions = decide(ply)
        annotate(batch, ply.annotations)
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
            seating.inform(batch.states, actions, moved, annotations=ply.annotations)
        if watcher:
            watcher(batch, moved, actions)
        going = ~step.done[places]
        rows, places = rows[going], places[going]
    return game.payoffs(batch.states)
