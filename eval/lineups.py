"""Who sits around a measured agent: copies of one rival, a fixed table, every order of one, or a pool."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from bidzoo.agents.base import Agent
from bidzoo.agents.loading import load_for
from bidzoo.agents.outside.checks import vetted
from bidzoo.agents.versus.pools import Pool, draw_rivals
from bidzoo.envs import Game, InputError
from bidzoo.support.arrays import Array
from bidzoo.support.text import counted


class EveryOrder(tuple[Agent, ...]):
    """A rival for each other seat. From one deal to the next, they sit in each of their orders in turn."""


Rivals = Agent | Sequence[Agent] | Pool
"""One agent for all the other seats, one for each (clockwise, or in `EveryOrder`), or a pool to draw from."""


class Lineups:
    """Deals out one table after another. `seed` decides a pool's draws."""

    def __init__(self, game: Game[Any], agent: Agent, rivals: Rivals, seed: int = 0) -> None:
        self.game, self._dealt = game, 0
        self._pool = rivals if isinstance(rivals, Mapping) else None
        self._rng = np.random.default_rng([seed, 1])  # apart from the deals' stream
        orders: list[tuple[int, ...]]
        if self._pool is not None:
            specs, _ = draw_rivals(self._pool, game, 0, lambda: np.empty(0))
            others, orders = [load_for(spec, game) for spec in specs], [()]
        else:
            others, orders = _fixed(game, rivals)
        self.agents = [vetted(player, game) for player in (agent, *others)]
        """The measured agent, then the rivals."""
        self.orders = np.array(orders, np.intp)
        """(orders, rivals): the fixed tables that take turns, as indices among the rivals."""

    def take(self, count: int) -> Array:
        """The next tables, (count, seats): indices into `agents`, clockwise from the measured one."""
        if self._pool is not None:
            _, rivals = draw_rivals(self._pool, self.game, count, lambda: self._rng.random(count))
        else:
            rivals = self.orders[(self._dealt + np.arange(count)) % len(self.orders)]
        self._dealt += count
        return np.pad(rivals + 1, [(0, 0), (1, 0)])


def _fixed(game: Game[Any], rivals: Any) -> tuple[list[Agent], list[tuple[int, ...]]]:
    listed = list(rivals) if isinstance(rivals, Sequence) and not isinstance(rivals, str) else [rivals]
    if len(listed) not in (1, seats := game.players - 1):
        raise InputError(f"{game.players} players need {counted(seats, 'rival')}, not {len(listed)}.")
    distinct = {id(rival): rival for rival in listed}
    table = tuple(list(distinct).index(id(rival)) for rival in listed) * (seats // len(listed))
    orders = sorted(set(itertools.permutations(table))) if isinstance(rivals, EveryOrder) else [table]
    return list(distinct.values()), orders
