"""The known equilibria of Private values. They are for continuous values, so whole bids lose a trifle."""

from typing import Any

import numpy as np

from bidzoo.agents.base import Agent
from bidzoo.agents.facts import Facts, Layout
from bidzoo.envs import Game, InputError
from bidzoo.envs.private_values_v0.options import Options
from bidzoo.support.arrays import Array


def known_bids(game: Game[Any]) -> Array | None:
    """The bid by seat, sale and value, before rounding. None under rules that have no formula.

    It is NaN for a value above the seat's top, and for one that has only to stay below the reserve.
    """
    options: Options = game.options
    seats, items, reserve, top = options.players, options.items, options.reserve, options.highest_top
    value, sale = np.arange(top + 1.0), np.arange(1, items + 1)[:, None]
    tops, alike = np.array(options.top, float)[:, None, None], len(set(options.top)) == 1
    value = np.where(value <= tops, value, np.nan)
    if options.payment == "second" and items == 1:
        bids = value
    elif options.payment == "all" and alike:
        bids = (seats - 1) / seats * value**seats / float(top) ** (seats - 1)
    elif alike and not reserve:
        bids = value * (seats - items) / (seats - sale + (options.payment == "first"))
    elif alike and items == 1:
        value = np.where(value >= reserve, value, np.nan)
        bids = (seats - 1) * value / seats + reserve * (reserve / value) ** (seats - 1) / seats
    elif options.payment == "first" and seats == 2 and not reserve:
        difference = 1 / tops**2 - 1 / tops[::-1] ** 2
        bids = value / (1 + np.sqrt(1 - difference * value**2))
    else:
        return None
    return bids


def sure_of(bids: Array, masks: Array) -> Array:
    """The probabilities of always playing the nearest whole bid. A half goes down."""
    nearest = np.ceil(np.asarray(bids, np.float64) - 0.5 - 1e-9).clip(0, masks.shape[1] - 1).astype(np.intp)
    chances = np.zeros(masks.shape, np.float32)
    chances[np.arange(len(masks)), nearest * (masks[:, -1] != 0)] = 1  # a seat that is not asked waits
    return chances


def look_up(known: Array, options: Options, facts: Facts) -> Array:
    """Each observation's entry of `known_bids`; 0 for a value below the reserve."""
    top, left, value = (facts[name].astype(np.intp) for name in ("me.top", "items_left", "me.value"))
    seats = (top[:, None] == options.top).argmax(axis=1)
    bids: Array = np.nan_to_num(known[seats, options.items - np.maximum(left, 1), value])
    return bids


class Equilibrium(Agent):
    """Plays `known_bids`."""

    thread_safe = True

    def __init__(self, game: Game[Any]) -> None:
        super().__init__(game, "equilibrium")
        if (known := known_bids(game)) is None:
            rules = " ".join(game.options.as_flags()).replace("'", "")
            raise InputError(f"No equilibrium is known for {rules}; 'expert' plays under any rules.")
        self._layout, self._known = Layout(game), known

    def probabilities(self, observations: Array, masks: Array) -> Array:
        self._check_shapes(observations, masks)
        bids = look_up(self._known, self.game.options, Facts(self._layout, observations))
        return sure_of(bids, np.asarray(masks))
