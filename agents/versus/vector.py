"""Gymnasium's `VectorEnv` over the learner's table, which `gymnasium.make_vec` gives."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from bidzoo.agents.versus.against_agents import AgainstAgents
from bidzoo.agents.versus.gym import JsonSpec
from bidzoo.agents.versus.pools import Opponents
from bidzoo.agents.versus.slots import Slot
from bidzoo.agents.versus.table import METADATA
from bidzoo.envs import InputError
from bidzoo.support import fields
from bidzoo.support.arrays import Array

Info = dict[str, Any]


class VectorGame(JsonSpec, VectorEnv[Array, Array, Array]):
    """It plays the episodes that a `SyncVectorEnv` over `gym_env`s would, seed for seed."""

    def __init__(self, table: AgainstAgents, autoreset_mode: AutoresetMode, most_steps: int | None) -> None:
        self.table, self.game, self.num_envs = table, table.game, table.size
        self.autoreset_mode, self.render_mode = autoreset_mode, table.render_mode
        self.metadata = METADATA | {"autoreset_mode": autoreset_mode}
        self.single_observation_space, self.single_action_space = table.observation_space, table.action_space
        self.observation_space = batch_space(table.observation_space, table.size)
        self.action_space = batch_space(table.action_space, table.size)
        self._slots = [Slot(table, index) for index in range(table.size)]
        self._most_steps, self._steps = most_steps, np.zeros(table.size, np.int64)
        self._over = np.zeros(table.size, np.bool_)  # the episodes that have ended, and are yet to be reset

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, Info]:
        count, chosen = self.num_envs, np.ones(self.num_envs, np.bool_)
        if isinstance(options, Mapping) and "reset_mask" in options:
            options = dict(options)
            chosen = np.asarray(options.pop("reset_mask"))
            if chosen.shape != (count,) or chosen.dtype != np.bool_:
                raise fields.wrong("reset_mask", f"an array of {count:,} booleans", chosen)
        seeds: Sequence[int | None] = [None] * count
        if isinstance(seed, Sequence | np.ndarray):
            seeds = fields.listing(list(seed), "seed", count, count)
        elif seed is not None:
            seed = fields.whole(seed, "seed", 0, 2**64 - 1)
            super().reset(seed=seed)
            seeds = range(seed, seed + count)
        if slots := np.flatnonzero(chosen).tolist():
            self.table.reset_slots(slots, [seeds[slot] for slot in slots], [options] * len(slots))
        self._over[chosen], self._steps[chosen] = False, 0
        return self.table.observations.copy(), self._info(chosen)

    def step(self, actions: Array) -> tuple[Array, Array, Array, Array, Info]:
        table, resting = self.table, self._over.nonzero()[0]
        if len(resting) and self.autoreset_mode is AutoresetMode.DISABLED:
            raise InputError(f"The episode of game {resting[0]} is over: call reset() with a reset_mask.")
        rows = (~self._over).nonzero()[0]
        rewards, ended = table.step(table.read_actions(actions)[rows], rows)
        self._restart(resting)
        self._over[ended] = True
        terminated = table.games_played == table.series
        truncated = self._over & ~terminated
        if self._most_steps is not None:
            self._steps[rows] += 1
            truncated |= self._steps >= self._most_steps
            self._over |= truncated
        final = {}
        if self.autoreset_mode is AutoresetMode.SAME_STEP and self._over.any():
            final = self._final_info()
            self._restart(self._over.nonzero()[0])
        info = self._info(np.ones(self.num_envs, np.bool_)) | final
        return table.observations.copy(), rewards, terminated, truncated, info

    def action_masks(self) -> Array:
        """Games × actions: `info["action_mask"]`, as booleans."""
        return self.table.masks.astype(np.bool_)

    def set_opponents(self, opponents: Opponents) -> None:
        """From each game's next episode on."""
        self.table.set_opponents(opponents, range(self.num_envs))

    def render(self) -> tuple[Any, ...]:
        return self.call("render")

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """Each game's attribute, or what its method gives."""
        found = (getattr(slot, name) for slot in self._slots)
        return tuple(each(*args, **kwargs) if callable(each) else each for each in found)

    def get_attr(self, name: str) -> tuple[Any, ...]:
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """One value for all, or a list or tuple with one for each game."""
        count = self.num_envs
        each = (
            fields.listing(values, name, count, count)
            if isinstance(values, list | tuple)
            else [values] * count
        )
        for slot, value in zip(self._slots, each, strict=True):
            setattr(slot, name, value)

    def close_extras(self, **_: Any) -> None:
        self.table.close()

    def _restart(self, rows: Array) -> None:
        if len(rows):
            self.table.reset(rows, {})
            self._over[rows], self._steps[rows] = False, 0

    def _info(self, present: Array) -> Info:
        """Each key of a `gym_env`'s info for every game, and under `_key` the games that it is news for."""
        table = self.table
        info = {
            "action_mask": table.masks.copy(),
            "seat": table.seats.copy(),
            "forfeit": table.forfeits.copy(),
            "opponents": np.fromiter(table.rivals, object, table.size),
        }
        if table.series > 1:
            info["rewards_by_game"] = table.rewards_by_game.copy()
        return info | {f"_{key}": present.copy() for key in info}

    def _final_info(self) -> Info:
        over, last = self._over, np.full(self.num_envs, None, object)
        last[over] = np.fromiter(self.table.observations[over], object)
        final = {"final_obs": last, "final_info": self._info(over)}
        return final | {f"_{key}": over.copy() for key in final}


def vector_env(
    game: str,
    num_envs: int = 1,
    opponents: Opponents = "expert",
    *,
    autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
    max_episode_steps: int | None = None,
    seat: int | None = None,
    series: int = 1,
    render_mode: str | None = None,
    illegal: str = "forfeit",
    max_cycles: int | None = None,
    **rules: Any,
) -> VectorGame:
    """What `gymnasium.make_vec` calls.

    Args:
        game: A name that `make_game` takes.
        num_envs: The number of games.
        autoreset_mode: When an episode that has ended gives way to the next, as Gymnasium defines it.
        max_episode_steps: Truncate an episode after so many of the learner's decisions.
        opponents, seat, series, render_mode, illegal, max_cycles, rules: As for `gym_env`.
    """
    if not isinstance(autoreset_mode, AutoresetMode):
        modes = [mode.value for mode in AutoresetMode]
        autoreset_mode = AutoresetMode(fields.one_of(autoreset_mode, "autoreset_mode", modes))
    if max_episode_steps is not None:
        max_episode_steps = fields.whole(max_episode_steps, "max_episode_steps", 1, 2**62)
    settings = {"series": series, "render_mode": render_mode, "illegal": illegal, "max_cycles": max_cycles}
    table = AgainstAgents(game, num_envs, opponents, rules, seat, **settings)
    return VectorGame(table, autoreset_mode, max_episode_steps)
