"""Plays shared deals from every seat, in such an order that no memory or process meets a deal twice."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from bidzoo.agents.base import Agent
from bidzoo.agents.playing import Ply, play_seated
from bidzoo.agents.seating import Seating
from bidzoo.envs import Batch, Game
from bidzoo.envs.text.transcript import Transcript
from bidzoo.eval.lineups import Lineups
from bidzoo.eval.observers import Observer
from bidzoo.support.arrays import Array


def play_rotated(game: Game[Any], lineups: Lineups, seeds: Array, observers: Sequence[Observer]) -> Array:
    """The measured agent's payoff in each game of `seeds`, series × games, as a mean over the seats."""
    agents, tables = lineups.agents, lineups.take(len(seeds))
    payoffs = np.zeros((len(seeds), game.players, seeds.shape[1]))
    for group in _groups(agents, game.players, *seeds.shape):
        seating = None
        try:
            for rows, seats in group:
                places = lineup_around(seats, game.players, game.players)
                seating = Seating(game, agents, tables[rows[:, None], places])
                for number, deals in enumerate(seeds[rows].T):
                    by_seat = _play_observed(seating, deals, number, observers)
                    payoffs[rows, seats, number] = by_seat[np.arange(len(seats)), seats]
                seating.leave()
        finally:
            if seating:
                seating.close()
    for observer in observers:
        observer.end_rotation()
    means: Array = payoffs.mean(axis=1)
    return means


def _play_observed(seating: Seating, seeds: Array, number: int, observers: Sequence[Observer]) -> Array:
    listening = [observer for observer in observers if observer.needs_probabilities]

    def before_step(ply: Ply, actions: Array, probabilities: Array) -> None:
        for observer in listening:
            observer.before_step(ply, actions, probabilities)

    def after_step(batch: Batch, rows: Array, actions: Array) -> None:
        for observer in observers:
            observer.after_step(batch, rows, actions)

    def read(transcripts: dict[int, Transcript]) -> None:
        for observer in observers:
            observer.read(transcripts)

    for observer in observers:
        observer.begin(seating.agents, seating.lineup, seeds, number)
    payoffs = play_seated(seating, seeds, after_step, before_step if listening else None, read)
    for observer in observers:
        observer.finish(payoffs)
    return payoffs


def lineup_around(seats: Array, players: int, agents: int) -> Array:
    """The first agent in `seats`, and the others clockwise from it. The last fills the table."""
    lineup: Array = np.minimum((np.arange(players) - seats[:, None]) % players, agents - 1)
    return lineup


def _groups(
    agents: Sequence[Agent], players: int, count: int, length: int
) -> Iterator[list[tuple[Array, Array]]]:
    """Groups of batches of (series, the agent's seats). Processes are ended between two groups.

    A deal seen from two seats gives away a rival's hand and the draws to come. So a seated agent meets a deal
    once in a group. Only its end wipes a process, so each series is a group too, but for single games of
    programs that have not asked for events: a start for each would take far longer than the game.
    """
    rows = np.arange(count)
    if not any(agent.seated for agent in agents):
        yield [(rows.repeat(players), np.tile(np.arange(players), count))]
        return
    size = min(agent.max_tables or count for agent in agents)
    wiped = length > 1 or any(agent.listens and agent.max_tables for agent in agents)
    for seat in range(players):
        batches = [(some, np.full(len(some), seat)) for some in np.split(rows, range(size, count, size))]
        yield from ([batch] for batch in batches) if wiped else [batches]
