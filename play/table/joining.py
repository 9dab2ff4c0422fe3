"""Joining Presidency late: agents play every seat up to its home stretch."""

from typing import Any

import numpy as np

from bidzoo.agents import Agent
from bidzoo.envs import Game
from bidzoo.envs.engine.records import NOBODY
from bidzoo.envs.positions import view_of
from bidzoo.envs.presidency_v0.narration import votes
from bidzoo.envs.replay import Move, asked_seat
from bidzoo.play.table.house import House
from bidzoo.support.arrays import Array

_STRETCH = 0.3  # of the states are unowned, of the majority is missing, or of the turns are left
_CLOSE = 0.1  # of the majority
_TRIES = 8


def agent_move(game: Game[Any], agent: Agent, state: Array, rng: np.random.Generator) -> tuple[Move, int]:
    """The asked seat's move, and its action id."""
    seat = asked_seat(state)
    action = agent.act(game.observe(state, seat, asked=True), rng)
    return Move(seat, game.name_actions(state, [action])[0]), action


def close_race(house: House, agent: Agent, seat: int) -> tuple[int, list[Move]]:
    """Of a few deals, the seed and the early moves of one that leaves the seat neck and neck."""
    tries: list[tuple[float, int, list[Move]]] = []
    while len(tries) < _TRIES and all(gap > _CLOSE for gap, *_ in tries):
        seed = house.next_seed()
        gap, moves = _play_early(house.game, agent, seed, seat)
        tries.append((gap, seed, moves))
    return min(tries, key=lambda tried: tried[0])[1:]


def _play_early(game: Game[Any], agent: Agent, seed: int, seat: int) -> tuple[float, list[Move]]:
    """How far the seat then is from its best rival, and the moves."""
    rng = np.random.default_rng(seed)
    moves: list[Move]
    options, state, moves = game.options, game.deal(seed), []
    while True:
        view, count = view_of(game, state, None), len(moves)
        tallies = [votes(player) / options.majority for player in view["players"]]
        owned = sum(len(player["states"]) for player in view["players"]) / len(options.states)
        gap = abs(tallies[seat] - max(tallies[:seat] + tallies[seat + 1 :]))
        if max(owned, *tallies, view["turn"] / options.max_turns) >= 1 - _STRETCH:
            return gap, moves
        while state["turn"][0] == view["turn"]:
            move, action = agent_move(game, agent, state, rng)
            moves.append(move)
            if game.act(state, action) == NOBODY:  # that turn ended the game, so leave it to the person
                return gap, moves[:count]
