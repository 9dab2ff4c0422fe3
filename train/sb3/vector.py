"""Stable-Baselines3's `VecEnv` over the learner's table, for people with their own training code."""

import time
import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices

from bidzoo.agents.versus.against_agents import SELF_PLAY, AgainstAgents
from bidzoo.agents.versus.pools import Opponents
from bidzoo.agents.versus.self_play import SelfPlay
from bidzoo.agents.versus.slots import Slot
from bidzoo.agents.versus.table import METADATA, Table
from bidzoo.envs import InputError, make_game
from bidzoo.envs.engine.chance import SEED_RANGE
from bidzoo.support import fields
from bidzoo.support.arrays import Array


class MaskedVecEnv(VecEnv):
    """It plays the episodes that a `DummyVecEnv` over monitored `gym_env`s would, seed for seed."""

    def __init__(self, table: Table, seed: int | None) -> None:
        self.table, self.game, self.batch = table, table.game, table.batch
        self.num_envs = slots = len(table.seats)
        self._slots = [Slot(table, index) for index in range(slots)]
        self._returns, self._lengths = np.zeros(slots), np.zeros(slots, np.int64)
        self._made_at = time.time()
        super().__init__(slots, table.observation_space, table.action_space)
        self.metadata = dict(METADATA)  # type: ignore[arg-type]
        if seed is not None:
            self.seed(fields.whole(seed, "seed", 0, SEED_RANGE - 1))

    def action_masks(self) -> Array:
        return self.table.masks.astype(np.bool_)

    def set_opponents(self, opponents: Opponents, indices: VecEnvIndices = None) -> None:
        """From each slot's next episode on."""
        self.table.set_opponents(opponents, self._listed(indices))

    def reset(self) -> Array:
        if len(self._options) != self.num_envs:
            raise InputError(f"set_options needs one dict, or one for each of {self.num_envs:,} slots.")
        self._begun(self.table.reset_slots(range(self.num_envs), self._seeds, self._options))
        self._reset_seeds()
        self._reset_options()
        return self.table.observations.copy()

    def step_async(self, actions: Array) -> None:
        self._actions = self.table.read_actions(actions)

    def step_wait(self) -> tuple[Array, Array, Array, list[dict[str, Any]]]:
        table = self.table
        rewards, ended = table.step(self._actions, table.every_row)
        self._returns += rewards
        self._lengths += 1
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for slot in table.forfeits.nonzero()[0].tolist() if table.series > 1 else ():
            infos[slot] = {"forfeit": True}
        done = np.zeros(self.num_envs, np.bool_)
        if len(ended):
            done[slots := table.slots_of(ended)] = True
            self._ended(infos, slots)
            table.reset(ended, {})
            self._begun(ended)
        return table.observations.copy(), rewards.astype(np.float32), done, infos

    def close(self) -> None:
        self.table.close()

    def get_images(self) -> Sequence[Array | None]:
        if self.render_mode != "rgb_array":
            warnings.warn(f"Images need render_mode='rgb_array', not {self.render_mode!r}.", stacklevel=2)
            return [None] * self.num_envs
        return self.env_method("render")

    def has_attr(self, attr_name: str) -> bool:
        return all(hasattr(slot, attr_name) for slot in self._slots)

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self._slots[index], attr_name) for index in self._listed(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        for index in self._listed(indices):
            setattr(self._slots[index], attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        if method_name == "action_masks" and indices is None:  # asked for before every step
            return list(self.action_masks())
        if method_name == "set_opponents":  # one copy of each agent then decides for all these slots
            self.set_opponents(*args, indices=indices, **kwargs)  # type: ignore[misc]
            return [None for _ in self._listed(indices)]
        if method_name == "reset":
            return [self._reset_slot(index, **kwargs) for index in self._listed(indices)]
        return [method(*args, **kwargs) for method in self.get_attr(method_name, indices)]

    def env_is_wrapped(self, wrapper_class: type[Any], indices: VecEnvIndices = None) -> list[bool]:
        """Each slot records its episodes as a `Monitor` does."""
        return [issubclass(Monitor, wrapper_class) for _ in self._listed(indices)]

    def _listed(self, indices: VecEnvIndices) -> list[int]:
        listed = [indices] if isinstance(indices, np.integer) else self._get_indices(indices)
        return [range(self.num_envs)[index] for index in listed]

    def _reset_slot(self, slot: int, seed: int | None = None, options: Any = None) -> tuple[Array, Any]:
        self._begun(self.table.reset_slots([slot], [seed], [options]))
        return self.table.observations[slot].copy(), self.reset_infos[slot]

    def _begun(self, rows: Array) -> None:
        table, slots = self.table, self.table.slots_of(rows)
        self._returns[slots] = self._lengths[slots] = 0
        columns = slots.tolist(), table.masks.take(slots, 0), table.seats[slots].tolist()
        for slot, mask, seat in zip(*columns, strict=True):
            self.reset_infos[slot] = {"action_mask": mask, "seat": seat, "forfeit": False}
        self._complete(self.reset_infos, slots)

    def _ended(self, infos: list[dict[str, Any]], slots: Array) -> None:
        """Each slot's last info, with what a `Monitor` and a `DummyVecEnv` would add."""
        table, elapsed = self.table, round(time.time() - self._made_at, 6)
        truncated = table.games_played[slots // table.slots_a_game] < table.series
        returns, lengths = self._returns[slots].round(6), self._lengths[slots]
        figures = slots, table.seats[slots], table.forfeits[slots], truncated, returns, lengths
        for seen, mask, slot, seat, forfeit, cut_short, earned, length in zip(
            table.observations.take(slots, 0),
            table.masks.take(slots, 0),
            *(figure.tolist() for figure in figures),
            strict=True,
        ):
            infos[slot] = {
                "action_mask": mask,
                "seat": seat,
                "forfeit": forfeit,
                "episode": {"r": earned, "l": length, "t": elapsed},
                "TimeLimit.truncated": cut_short,
                "terminal_observation": seen,
            }
        self._complete(infos, slots)

    def _complete(self, infos: list[dict[str, Any]], slots: Array) -> None:
        table = self.table
        for slot in slots.tolist() if table.rivals else ():
            infos[slot]["opponents"] = table.rivals[slot]
        for slot in slots.tolist() if table.series > 1 else ():
            infos[slot]["rewards_by_game"] = table.rewards_by_game[slot].tolist()


def vec_env(
    game: str,
    num_envs: int = 256,
    opponents: Opponents = "expert",
    *,
    seed: int | None = None,
    seat: int | None = None,
    series: int = 1,
    render_mode: str | None = None,
    illegal: str = "forfeit",
    max_cycles: int | None = None,
    **rules: Any,
) -> MaskedVecEnv:
    """`num_envs` games at once, as a `VecEnv` that MaskablePPO accepts.

    Args:
        game: A name that `make_game` takes.
        num_envs: The number of games. In self-play each seat is a slot, so there are `players` times as many.
        opponents: As for `gym_env`, or "self".
        seed: For the deals, the seats and the opponents' choices. Slot i gets `seed` + i.
        seat, series, render_mode, illegal, max_cycles, rules: As for `gym_env`.
    """
    settings = {"series": series, "render_mode": render_mode, "illegal": illegal, "max_cycles": max_cycles}
    if not isinstance(opponents, str) or opponents != SELF_PLAY:
        return MaskedVecEnv(AgainstAgents(game, num_envs, opponents, rules, seat, **settings), seed)
    if seat is not None:
        raise InputError("In self-play the learner has every seat, so seat cannot be given.")
    return MaskedVecEnv(SelfPlay(make_game(game, **rules), num_envs, **settings), seed)
