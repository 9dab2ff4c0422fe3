"""Plays shared deals from every seat, in such an order that no memory or process meets a deal twice."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from bidzoo.agents.base import Agent
from bidzoo.agents.outside.checks import vetted
from bidzoo.agents.playing import play_seated
from bidzoo.agents.seating import Seating
from bidzoo.envs import Game, InputError
from bidzoo.eval.record import Recorder
from bidzoo.eval.style import Style
from bidzoo.support.arrays import Array
from bidzoo.support.text import counted

Rivals = Agent | Sequence[Agent]
"""One agent for all the other seats, or one for each, clockwise."""


def play_rotated(
    game: Game[Any],
    agent: Agent,
    rivals: Rivals,
    seeds: Array,
    style: Style | None = None,
    recorder: Recorder | None = None,
    on_progress: Callable[[int], None] | None = None,
) -> Array:
    """The agent's share of each game of `seeds`, series × games, as a mean over the seats."""
    agents = at_table(game, agent, rivals)
    shares = np.zeros((len(seeds), game.players, seeds.shape[1]))
    for group in _groups(agents, game.players, *seeds.shape):
        seating = None
        try:
            for rows, seats in group:
                seating = Seating(game, agents, lineup_around(seats, game.players, len(agents)))
                for number, deals in enumerate(seeds[rows].T):
                    if recorder:
                        recorder.begin(agents, seating.lineup, deals, number)
                    watcher = style.watch(seats) if style else None
                    by_seat = play_seated(seating, deals, watcher, recorder.note if recorder else None)
                    shares[rows, seats, number] = by_seat[np.arange(len(seats)), seats]
                    if recorder:
                        recorder.finish(by_seat)
                    if on_progress:
                        on_progress(len(seats))
                seating.leave()
        finally:
            if seating:
                seating.close()
    means: Array = shares.mean(axis=1)
    return means


def at_table(game: Game[Any], agent: Agent, rivals: Rivals) -> list[Agent]:
    others = list(rivals) if isinstance(rivals, Sequence) and not isinstance(rivals, str) else [rivals]
    if len(others) not in (1, game.players - 1):
        raise InputError(
            f"{game.players} players need {counted(game.players - 1, 'rival')}, not {len(others)}."
        )
    return [vetted(player, game) for player in (agent, *others)]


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
