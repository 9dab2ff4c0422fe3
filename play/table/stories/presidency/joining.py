"""Joining Presidency late: agents play every seat up to its home stretch."""

import math
from typing import Any, NamedTuple

import numpy as np

from bidzoo.agents import Agent
from bidzoo.envs import Game
from bidzoo.envs.engine.records import NOBODY
from bidzoo.envs.positions import view_of
from bidzoo.envs.presidency_v0.narration import votes
from bidzoo.envs.replay import Move, asked_seat
from bidzoo.play.table.house import House
from bidzoo.play.table.rivals import play_on
from bidzoo.support.arrays import Array

_STRETCH = 0.3  # of the states are unowned, of the majority is missing, or of the turns are left
_CLOSE = 0.1  # of the majority
_TRIES = 8


class Handover(NamedTuple):
    """Where the person takes the seat over: at one of its decisions, so that there is a move to make."""

    gap: float
    """How far the seat is from its best rival."""
    early: list[Move]
    latest: list[Move]
    """Of the decision's own turn."""


def close_race(house: House, agent: Agent, seat: int) -> tuple[int, list[Move], list[Move]]:
    """Of a few deals, one that leaves the seat neck and neck: its seed, and the early and latest moves."""
    tries: dict[int, Handover] = {}
    while len(tries) < _TRIES and all(tried.gap > _CLOSE for tried in tries.values()):
        seed = house.next_seed()
        tries[seed] = _play_early(house.game, agent, seed, seat)
    seed = min(tries, key=lambda seed: tries[seed].gap)
    return seed, tries[seed].early, tries[seed].latest


def _play_early(game: Game[Any], agent: Agent, seed: int, seat: int) -> Handover:
    """At the seat's first decision in the stretch, or its last turn with one if the game ends sooner."""
    handover, handed_in = Handover(math.inf, [], []), None
    moves: list[Move] = []
    state, turn, begun = game.deal(seed), 0, 0
    coming = play_on(game, agent, seed, [], np.random.default_rng(seed))
    while asked_seat(state) != NOBODY:
        if state["turn"][0] != turn:
            turn, begun = int(state["turn"][0]), len(moves)
        if handed_in != turn and asked_seat(state) == seat and len(game.legal_actions(state, seat, True)) > 1:
            gap, progress = _race(game, state, seat)
            handover, handed_in = Handover(gap, moves[:begun], moves[begun:]), turn
            if progress >= 1 - _STRETCH:
                break
        move, state = next(coming)
        moves.append(move)
    return handover


def _race(game: Game[Any], state: Array, seat: int) -> tuple[float, float]:
    """The seat's gap, and how near the end is."""
    view, options = view_of(game, state, None), game.options
    tallies = [votes(player) / options.majority for player in view["players"]]
    owned = sum(len(player["states"]) for player in view["players"]) / len(options.states)
    gap = abs(tallies[seat] - max(tallies[:seat] + tallies[seat + 1 :]))
    return gap, max(owned, *tallies, view["turn"] / options.max_turns)
