"""Stable-Baselines3's `VecEnv` contract, over a batch of games and not over a list of environments."""

import time
import warnings
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.monitor import Monitor
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices

from bidzoo.agents.versus.gym import MAX_SERIES
from bidzoo.envs import Batch, InputError, Step
from bidzoo.envs.adapters.single import RENDER_MODES, observation_box, position_in
from bidzoo.envs.engine.chance import SEED_RANGE
from bidzoo.envs.game import Position
from bidzoo.envs.positions import view_of
from bidzoo.support import fields
from bidzoo.support.arrays import Array
from bidzoo.train.sb3.streams import Streams

Positions = dict[int, Position]
"""By row, for the games that do not start from a deal."""


class Slot:
    """What `get_attr`, `set_attr` and `env_method` reach. It shares the attributes that it was not given."""

    def __init__(self, env: "MaskedVecEnv", index: int) -> None:
        self._env, self._index, self._row = env, index, index // env.slots_a_game

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name == "_env" or callable(getattr(type(self._env), name, None)):
            raise AttributeError(f"These environments have no attribute {name!r}.")
        return getattr(self._env, name)

    @property
    def seat(self) -> int:
        return int(self._env.seats[self._index])

    @property
    def games_played(self) -> int:
        return int(self._env.games_played[self._row])

    def get_wrapper_attr(self, name: str) -> Any:
        return getattr(self, name)

    def set_wrapper_attr(self, name: str, value: Any) -> None:
        setattr(self, name, value)

    def action_masks(self) -> Array:
        mask: Array = self._env.masks[self._index].copy()
        return mask

    def set_opponents(self, opponents: Any) -> None:
        self._env.set_opponents(opponents, self._index)

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[Array, dict[str, Any]]:
        seen = self._env.reset_slots([self._index], [seed], [options])
        return seen[self._index], self._env.reset_infos[self._index]

    def render(self) -> str | Array | None:
        """The game as an onlooker sees it."""
        game = self._env.game
        if self.render_mode is None:
            warnings.warn("render() needs a render_mode, which is given to vec_env.", stacklevel=2)
            return None
        view = view_of(game, self._env.batch._state(self._row), None)
        if self.render_mode == "human":
            print(game.draw_text(view), end="\n\n")
            return None
        return game.draw_text(view) if self.render_mode == "ansi" else game.draw_picture(view)

    def close(self) -> None:
        """A slot holds nothing of its own."""


class MaskedVecEnv(VecEnv):
    """What both kinds share: seeds, options, series, masks, pictures and the records of finished episodes."""

    def __init__(
        self,
        batch: Batch,
        slots: int,
        seed: int | None,
        series: int = 1,
        render_mode: str | None = None,
        max_cycles: int | None = None,
    ) -> None:
        self.batch, self.game, self.slots_a_game = batch, batch.game, slots // batch.size
        self.series = fields.whole(series, "series", 1, MAX_SERIES)
        self.render_mode = render_mode and fields.one_of(render_mode, "render_mode", RENDER_MODES)
        self.max_cycles = None if max_cycles is None else fields.whole(max_cycles, "max_cycles", 1, 2**31 - 1)
        self.masks = np.ones((slots, batch.game.action_count), np.bool_)
        self.seats = np.arange(slots) % self.slots_a_game
        self._slots_by_game = np.arange(slots).reshape(batch.size, -1)
        self.games_played = np.zeros(batch.size, np.int64)
        """Of each game's present series."""
        self.num_envs, self._slots = slots, [Slot(self, index) for index in range(slots)]
        # Each game draws from its own generator what a `gym_env` would, so the two agree seed for seed.
        self._streams = Streams(batch.size)
        self._returns, self._lengths = np.zeros(slots), np.zeros(slots, np.int64)
        self._by_game = np.zeros((slots, self.series))
        self._made_at = time.time()
        super().__init__(slots, observation_box(batch.game), spaces.Discrete(batch.game.action_count))
        self.metadata = {"render_modes": list(RENDER_MODES), "render_fps": 2}  # type: ignore[dict-item]
        if seed is not None:
            self.seed(fields.whole(seed, "seed", 0, SEED_RANGE - 1))

    def action_masks(self) -> Array:
        return self.masks.copy()

    def set_opponents(self, opponents: Any, indices: VecEnvIndices = None) -> None:
        raise InputError("In self-play there are no opponents to set.")

    def reset(self) -> Array:
        if len(self._options) != self.num_envs:
            raise InputError(f"set_options needs one dict, or one for each of {self.num_envs:,} slots.")
        if not len(self.batch.states):
            self.batch.reset(0)
        seen = self.reset_slots(range(self.num_envs), self._seeds, self._options)
        self._reset_seeds()
        self._reset_options()
        return seen

    def reset_slots(self, slots: Sequence[int], seeds: Sequence[int | None], options: Sequence[Any]) -> Array:
        """Start new episodes in the games of these slots. Of those that share one, the first seeds it."""
        first: dict[int, int | None] = {}
        positions: Positions = {}
        for slot, seed, given in zip(slots, seeds, options, strict=True):
            row = slot // self.slots_a_game
            first.setdefault(row, seed)
            position = position_in(given)
            if position is not None and positions.setdefault(row, position) != position:
                raise InputError(f"Slot {slot} shares its game with a slot that was given another position.")
        for row, seed in first.items():
            self._streams.seed(row, seed)
        return self._start(np.array(list(first), np.int64), positions)

    def step_async(self, actions: Array) -> None:
        self._actions = np.asarray(actions)
        if self._actions.shape != (self.num_envs,) or self._actions.dtype.kind not in "iu":
            raise fields.wrong("actions", f"{self.num_envs:,} integers", actions)

    def step_wait(self) -> tuple[Array, Array, Array, list[dict[str, Any]]]:
        if not len(self.batch.states):
            raise InputError("There are no games yet: call reset() first.")
        rewards = np.zeros(self.num_envs)
        self._play(self._actions, rewards)
        self._returns += rewards
        self._lengths += 1
        ended = self._ended()
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        done = np.zeros(self.num_envs, np.bool_)
        if len(ended):
            done[slots := self._slots_of(ended)] = True
            for slot, info in zip(slots.tolist(), self._last_infos(ended), strict=True):
                infos[slot] = info
        return self._start(ended, {}), rewards.astype(np.float32), done, infos

    def close(self) -> None:
        pass

    def get_images(self) -> Sequence[Array | None]:
        if self.render_mode != "rgb_array":
            warnings.warn(f"Images need render_mode='rgb_array', not {self.render_mode!r}.", stacklevel=2)
            return [None] * self.num_envs
        return self.env_method("render")

    def has_attr(self, attr_name: str) -> bool:
        return all(hasattr(slot, attr_name) for slot in self._slots)

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(slot, attr_name) for slot in self._chosen(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        if isinstance(getattr(Slot, attr_name, None), property):
            raise AttributeError(f"{attr_name} belongs to the game in progress, and cannot be set.")
        if indices is None:
            setattr(self, attr_name, value)
        for slot in self._chosen(indices):
            if indices is None:
                vars(slot).pop(attr_name, None)
            else:
                setattr(slot, attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        if method_name == "action_masks" and indices is None:  # asked for before every step
            return list(self.masks.copy())
        return [getattr(slot, method_name)(*args, **kwargs) for slot in self._chosen(indices)]

    def env_is_wrapped(self, wrapper_class: type[Any], indices: VecEnvIndices = None) -> list[bool]:
        """Each slot records its episodes as a `Monitor` does."""
        return [issubclass(Monitor, wrapper_class) for _ in self._chosen(indices)]

    @abstractmethod
    def _begin(self, rows: Array, positions: Positions) -> None:
        """Start an episode in these games, and play until a slot is asked."""

    @abstractmethod
    def _play(self, actions: Array, rewards: Array) -> None:
        """Play the slots' actions, and on until one is asked again or the series is over."""

    @abstractmethod
    def _observe(self, rows: Array) -> tuple[Array, Array]:
        """The observations and masks of these games' slots."""

    def _chosen(self, indices: VecEnvIndices) -> list[Slot]:
        listed = [indices] if isinstance(indices, np.integer) else self._get_indices(indices)
        return [self._slots[index] for index in listed]

    def _slots_of(self, rows: Array) -> Array:
        return self._slots_by_game.take(rows, axis=0).ravel()

    def _deal(self, rows: Array, positions: Positions) -> Step:
        seeds = (self._streams.random(rows) * SEED_RANGE).astype(np.uint64)  # as `integers(SEED_RANGE)`
        given = [positions.get(row) for row in rows.tolist()] if positions else None
        return self.batch.restart(rows, seeds=seeds, positions=given)

    def _open_series(self, rows: Array) -> None:
        self.games_played[rows] = 0
        self._by_game[self._slots_of(rows)] = 0

    def _pay(self, rows: Array, amounts: Array, rewards: Array) -> None:
        """`amounts` has one entry for each slot of these games."""
        slots = self._slots_of(rows)
        rewards[slots] += amounts
        if self.series > 1:
            self._by_game[slots, self.games_played[rows].repeat(self.slots_a_game)] += amounts

    def _going_on(self, finished: Array) -> Array:
        """Count these games, and give the rows among them whose series has another."""
        self.games_played[finished] += 1
        going: Array = finished[self.games_played[finished] < self.series]
        return going

    def _ended(self) -> Array:
        over = self.games_played == self.series
        if self.max_cycles is not None:
            over |= self.batch.states["cycles"] >= self.max_cycles
        return np.flatnonzero(over)

    def _start(self, rows: Array, positions: Positions) -> Array:
        """Start episodes in these games, and give every slot's observation."""
        if len(rows):
            self._begin(rows, positions)
        seen, masks = self._observe(np.arange(self.batch.size))
        self.masks, slots = masks.astype(np.bool_), self._slots_of(rows)
        self._returns[slots] = self._lengths[slots] = 0
        for slot, mask, seat in zip(slots.tolist(), masks[slots], self.seats[slots].tolist(), strict=True):
            self.reset_infos[slot] = {"action_mask": mask, "seat": seat}
        if self.render_mode == "human":
            self.env_method("render", indices=range(0, self.num_envs, self.slots_a_game))
        return seen

    def _last_infos(self, rows: Array) -> list[dict[str, Any]]:
        slots, elapsed = self._slots_of(rows), round(time.time() - self._made_at, 6)
        truncated = (self.games_played[rows] < self.series).repeat(self.slots_a_game)
        figures = self.seats[slots], self._returns[slots].round(6), self._lengths[slots], truncated
        infos = [
            {
                "action_mask": mask,
                "seat": seat,
                "episode": {"r": earned, "l": length, "t": elapsed},
                "TimeLimit.truncated": cut_short,
                "terminal_observation": seen,
            }
            for seen, mask, seat, earned, length, cut_short in zip(
                *self._observe(rows), *(figure.tolist() for figure in figures), strict=True
            )
        ]
        for info, slot in zip(infos, slots, strict=True) if self.series > 1 else ():
            info["rewards_by_game"] = self._by_game[slot].tolist()
        return infos
