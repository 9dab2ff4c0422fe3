"""How a game's rules say who decides next."""

import numpy as np

from bidzoo.envs.engine import sets
from bidzoo.envs.engine.jit import rule
from bidzoo.envs.engine.records import NOBODY, CommonRules, CommonState


@rule
def clockwise(rules: CommonRules, seat: int, steps: int) -> int:
    """The seat `steps` places on, for `steps` from 0 to `players`."""
    return int(np.int64(rules.seat_at[seat + steps]))  # Numba's `int` would leave it one byte wide


@rule
def steps_between(rules: CommonRules, seat: int, other: int) -> int:
    """How many places on from `seat` the other sits."""
    return clockwise(rules, other, rules.players - seat)


@rule
def first_from(seats: int, start: int) -> int:
    """The first of a set of seats going clockwise, `start` included."""
    onward = seats & ~sets.first(start)
    return sets.lowest(onward if onward else seats)


@rule
def ask(game: CommonState, seat: int) -> None:
    game.asked = sets.only(seat)
    game.seat = seat


@rule
def ask_at_once(game: CommonState, seats: int, start: int) -> None:
    """Ask a set of seats for sealed choices, clockwise from `start`."""
    game.asked = seats
    game.seat = first_from(seats, start)


@rule
def end_game(game: CommonState) -> None:
    game.asked = 0
    game.seat = NOBODY
