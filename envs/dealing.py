"""Many games at once: from seeds, from positions, or from one view whose unknowns are dealt anew."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from bidzoo.envs.engine.chance import SEALED_CHOICE, draw, key
from bidzoo.envs.engine.jit import compiled
from bidzoo.envs.game import Game, Position
from bidzoo.envs.positions import state_from, view_of
from bidzoo.support import fields
from bidzoo.support.arrays import Array
from bidzoo.support.errors import InputError


def deal_many(game: Game[Any], seeds: Array, positions: Sequence[Position | None] | None = None) -> Array:
    """One game for each seed, from its position if it has one."""
    states = game.blank_states(len(seeds))
    states["seed"] = seeds
    game.kernels.start(states, game.rules, np.arange(len(seeds)), False)
    if positions is not None:
        for row, position in enumerate(fields.listing(positions, "positions", len(seeds), len(seeds))):
            if position is not None:
                states[row] = state_from(game, position, int(seeds[row]))[0]
    return states


def deal_view(game: Game[Any], seeds: Array, view: Position) -> Array:
    """The games that `deal_many` gives with this view in every row, far faster if a game wrote the view."""
    first = state_from(game, view, int(seeds[0]))
    if view.get("seed") is not None:
        raise InputError("A view holds no seed; with one, every game would be the same.")
    if any(view_of(game, first, viewer) == view for viewer in (*range(game.players), None)):
        states = first.take(np.zeros(len(seeds), np.intp))
        states["seed"] = seeds
        if game.deal_unknowns(states, deal_many(game, seeds), view):
            for answer in view.get("answered", []):
                if "action" not in answer and "forfeit" not in view:
                    _deal_choice(game, states, answer["seat"])
            return states
    return deal_many(game, seeds, [view] * len(seeds))


def _deal_choice(game: Game[Any], states: Array, seat: int) -> None:
    count, asked = len(states), states["seat"][0]
    seen, masks = (
        np.empty((count, game.observation_size), np.float32),
        np.empty((count, game.action_count), np.int8),
    )
    states["seat"] = seat
    game.kernels.look_many(states, game.rules, np.arange(count), np.full(count, seat), seen, masks)
    states["seat"] = asked
    states["choice"][:, seat] = _draw_legal(np.array(states["seed"]), masks, seat)


@compiled("the engine")
def _draw_legal(seeds: Array, masks: Array, seat: int) -> Array:
    """As a position draws a sealed choice that it leaves out."""
    actions = np.empty(len(seeds), np.int32)
    for row in range(len(seeds)):
        legal = np.flatnonzero(masks[row])
        actions[row] = legal[draw(seeds[row], key(SEALED_CHOICE, 0, seat), len(legal))]
    return actions
