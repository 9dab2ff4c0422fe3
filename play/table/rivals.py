"""The agents at a table: their moves, what they are told, and what they have noticed."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from bidzoo.agents import Agent
from bidzoo.agents.seating import Seating
from bidzoo.envs import Game
from bidzoo.envs.engine.records import NOBODY
from bidzoo.envs.events import News
from bidzoo.envs.replay import Move, after_with_news, asked_seat
from bidzoo.play.table.stories.base import Json, Story, section
from bidzoo.support.arrays import Array


def agent_move(seating: Seating, state: Array, rng: np.random.Generator) -> Move:
    return Move(asked_seat(state), seating.game.name_actions(state, [seating.act(state, rng)])[0])


def announce(game: Game[Any], seating: Seating | None, state: Array, move: Move) -> tuple[Array, News]:
    """Play the move into a new state, and tell the seated agents."""
    after, news = after_with_news(game, state, move)
    if seating:
        seating.inform(after, [game.legal_actions(state, move.seat, asked=True)[move.action]], news=news)
    return after, news


def play_on(
    game: Game[Any], agent: Agent, seed: int, played: Sequence[Move], rng: np.random.Generator
) -> Iterator[tuple[Move, Array]]:
    """The rest of a game with the agent, newly seated, in every seat: each move, and the state after."""
    seating, state = Seating(game, [agent], [[0] * game.players]), game.deal(seed)
    try:
        seating.begin(state)
        for move in played:
            state, _ = announce(game, seating, state, move)
        while asked_seat(state) != NOBODY:
            move = agent_move(seating, state, rng)
            state, _ = announce(game, seating, state, move)
            yield move, state
    finally:
        seating.leave()


def noticed(agent: Any, seating: Seating, story: Story, left: bool) -> list[Json]:
    """A part of the review, if the agent has a `noticed(memory, seat)` that gives sentences."""
    if not hasattr(agent, "noticed"):
        return []
    alike = defaultdict(list)
    for seat in range(len(story.names)):
        if written := seating.write_memory(0, seat):
            memory = agent.read_memory(written["content"], seat)
            alike[" ".join(agent.noticed(memory, story.person))].append(seat)
    rows = [[story.listed(seats), sentences] for sentences, seats in alike.items()]
    text = "They will remember you if you play again." + " They count nothing after you left." * left
    return [section("What your rivals have noticed", ["Rival", "Of you"], rows, text)]
