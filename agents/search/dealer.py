"""Games that fit a seat's view. They are all that a search knows of the real one."""

import hashlib
import json
from collections.abc import Sequence

import numpy as np

from bidzoo.agents.base import Agent, draw_actions
from bidzoo.envs import Position
from bidzoo.envs.dealing import deal_view
from bidzoo.envs.engine.chance import SEED_RANGE, draw
from bidzoo.envs.engine.jit import compiled
from bidzoo.envs.engine.records import NOTHING
from bidzoo.envs.positions import state_from
from bidzoo.support.arrays import Array

MOST_DEALS = 4096
_SEALED = 2**40  # beyond the names of a game's own draws


class Dealer:
    """Deals the unknowns of several views. A deal depends on its view, its number and `seed` alone.

    Args:
        views: What each of `seats` knows.
        seats: Who is to move. Where several decide at once, those before it are taken to have answered.
        rivals: How the other seats are thought to play.
        seed: Another gives other deals.
    """

    def __init__(self, views: Sequence[Position], seats: Sequence[int], rivals: Agent, seed: int) -> None:
        self.views, self.rivals, self.game = list(views), rivals, rivals.game
        self.seeds = np.zeros(len(views), np.int64)
        """(views,)"""
        self.roots = self.game.blank_states(len(views))
        """(views,): one game that fits each."""
        for row, seat in enumerate(seats):
            while (asked := self._read_view(row, seed)) != seat:
                answered = [*self.views[row].get("answered", []), {"seat": asked}]
                self.views[row] = self.views[row] | {"answered": answered}

    def _read_view(self, row: int, seed: int) -> int:
        """Returns the seat that it asks."""
        text = json.dumps([seed, self.views[row]], sort_keys=True)
        self.seeds[row] = own_seed = int.from_bytes(hashlib.sha256(text.encode()).digest()) % SEED_RANGE
        self.roots.put(row, state_from(self.game, self.views[row], own_seed))
        return int(self.roots["seat"][row])

    def deal(self, rows: Array, numbers: Array) -> Array:
        """The states of these deals of each of these views, view after view."""
        seeds = draws(np.repeat(self.seeds[rows], len(numbers)), np.tile(numbers, len(rows)))
        states = self.deal_unknowns(rows, numbers, seeds.reshape(len(rows), len(numbers)))
        for seat in range(self.game.players):
            if len(answered := np.flatnonzero(states["choice"][:, seat] != NOTHING)):
                chances = self.chances(states.take(answered), np.full(len(answered), seat))
                tickets = draws(seeds[answered], np.full(len(answered), _SEALED + seat)) / SEED_RANGE
                states["choice"][answered, seat] = draw_actions(chances, tickets)
        return states

    def deal_unknowns(self, rows: Array, numbers: Array, seeds: Array) -> Array:
        """`deal`, but for the sealed choices. `seeds` is rows × numbers."""
        states = self.game.blank_states(seeds.size)
        for row, own, dealt in zip(rows, seeds.astype(np.uint64), states.reshape(seeds.shape), strict=True):
            dealt[:] = deal_view(self.game, own, self.views[row])
        return states

    def chances(self, states: Array, seats: Array) -> Array:
        """What `rivals` would do in these seats, which are asked in `states` from now on."""
        return self.rivals.probabilities(*self._look(states, seats))

    def explains(self, observations: Array) -> Array:
        """Whether each view shows all that its observation does. A short view's may show more."""
        seen, _ = self._look(self.roots, self.roots["seat"].astype(np.int64))
        return np.asarray(np.isclose(seen, observations).all(axis=1))

    def _look(self, states: Array, seats: Array) -> tuple[Array, Array]:
        game, count = self.game, len(states)
        seen = np.empty((count, game.observation_size), np.float32)
        masks = np.empty((count, game.action_count), np.int8)
        states["seat"] = seats
        game.kernels.look_many(states, game.rules, np.arange(count), seats, seen, masks)
        return seen, masks


@compiled("the search")
def draws(seeds: Array, names: Array) -> Array:
    """A whole number below SEED_RANGE for each seed and name."""
    numbers = np.empty(len(seeds), np.int64)
    for index in range(len(seeds)):
        numbers[index] = draw(seeds[index], names[index], SEED_RANGE)
    return numbers
