"""Chance spelled out, for OpenSpiel: each seat's value in turn, and each lot."""

import functools
import itertools
from typing import Any

import numpy as np

from bidzoo.envs.engine.records import NOBODY, copied
from bidzoo.envs.game import Game, Outcome
from bidzoo.envs.private_values_v0.rules import VALUES
from bidzoo.support.arrays import Array


def values(game: Game[Any], *drawn: int) -> dict[int, Outcome]:
    """The next seat's value, once the seats before it have `drawn` theirs."""
    seat, count = len(drawn), game.options.top[len(drawn)] + 1
    names = [f"player_{seat} has the value {value}" for value in range(count)]
    if seat + 1 < game.players:
        return {
            value: Outcome(name, 1 / count, functools.partial(values, game, *drawn, value))
            for value, name in enumerate(names)
        }
    states = game.deal(0).take(np.zeros(count, np.intp))
    states["value"][:, :seat], states["value"][:, seat] = drawn, range(count)
    return {
        value: Outcome(name, 1 / count, states[value : value + 1], told=((VALUES, *drawn, value),))
        for value, name in enumerate(names)
    }


def lots(game: Game[Any], state: Array, action: int) -> dict[int, Outcome]:
    """Who wins the lot, if this bid closes a sale with a tie."""
    sale = int(state["sales"][0])
    after = _played(game, state, action)
    if after["sales"][0] == sale or after["winner"][0, sale] == NOBODY:
        return {}
    bids = after["bids"][0, sale, : game.players]
    tied, outcomes, seeds = int((bids == bids.max()).sum()), dict[int, Outcome](), itertools.count()
    while tied > 1 and len(outcomes) < tied:
        trial = copied(state)
        trial["seed"] = next(seeds)
        winner = int(_played(game, trial, action)["winner"][0, sale])
        outcomes.setdefault(winner, Outcome(f"player_{winner} wins", 1 / tied, trial))
    return outcomes


def _played(game: Game[Any], state: Array, action: int) -> Array:
    state = copied(state)
    game.act(state, action)
    return state
