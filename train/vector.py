"""Stable-Baselines3 vector environments over the batch engine, for people with their own training code."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import spaces
from stable_baselines3.common.vec_env import VecEnv
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from bidzoo.agents import Agent, load_for
from bidzoo.agents.gym import MOST_DEALS, Opponents, seat_opponents
from bidzoo.envs import Batch, InputError, Step, make_game
from bidzoo.envs.adapters.actions import action_id
from bidzoo.envs.adapters.single import observation_box
from bidzoo.envs.engine.chance import SEED_RANGE
from bidzoo.envs.engine.records import NOBODY
from bidzoo.support import fields
from bidzoo.support.arrays import Array

SELF_PLAY = "self"


class MaskedVecEnv(VecEnv):
    """What both kinds share: masks as sb3-contrib asks for them, and the records of finished episodes."""

    render_mode = None

    def __init__(self, batch: Batch, slots: int, seed: int | None) -> None:
        self.batch = batch
        self.rng = np.random.default_rng(seed)
        self.masks = np.ones((slots, batch.game.action_count), np.bool_)
        self._returns, self._lengths = np.zeros(slots), np.zeros(slots, np.int64)
        super().__init__(slots, observation_box(batch.game), spaces.Discrete(batch.game.action_count))

    def action_masks(self) -> Array:
        return self.masks.copy()

    def step_async(self, actions: Array) -> None:
        self._actions = np.asarray(actions)
        if self._actions.shape != (self.num_envs,) or self._actions.dtype.kind not in "iu":
            raise fields.wrong("actions", f"{self.num_envs:,} integers", actions)

    def close(self) -> None:
        pass

    def has_attr(self, attr_name: str) -> bool:
        return hasattr(self, attr_name)

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        setattr(self, attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        if method_name != "action_masks":
            raise AttributeError(f"These environments have no method {method_name!r}.")
        return list(self.masks[list(self._get_indices(indices))])

    def env_is_wrapped(self, wrapper_class: type[Any], indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def _deal(self) -> Step:
        if self._seeds[0] is not None:
            self.rng = np.random.default_rng(self._seeds[0])
            self._reset_seeds()
        self._returns[:] = self._lengths[:] = 0
        return self.batch.reset(int(self.rng.integers(SEED_RANGE)))

    def _infos(self, rewards: Array, done: Array, last_seen: Array) -> list[dict[str, Any]]:
        """`last_seen` has one row for each slot that is done."""
        self._returns += rewards
        self._lengths += 1
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for slot, seen in zip(np.flatnonzero(done).tolist(), last_seen, strict=True):
            episode = {"r": float(self._returns[slot]), "l": int(self._lengths[slot])}
            infos[slot] = {"episode": episode, "terminal_observation": seen, "TimeLimit.truncated": False}
        self._returns[done] = self._lengths[done] = 0
        return infos


class VersusVecEnv(MaskedVecEnv):
    """A slot is one learner at a table of opponents, in a seat that is drawn for each game."""

    def __init__(self, batch: Batch, opponents: Sequence[Agent], seed: int | None) -> None:
        super().__init__(batch, batch.size, seed)
        self.opponents = opponents
        self.seats = np.zeros(batch.size, np.int64)

    def reset(self) -> Array:
        self._deal()
        self._begin(np.arange(self.num_envs))
        return self._look()

    def step_wait(self) -> VecEnvStepReturn:
        rewards = np.zeros(self.num_envs, np.float32)
        done = self._play_opponents(np.arange(self.num_envs), self.batch.step(self._actions), rewards)
        ended = np.flatnonzero(done)
        infos = self._infos(rewards, done, self.batch.observe(self.seats[ended], ended)[0])
        self._begin(ended)
        return self._look(), rewards, done, infos

    def _begin(self, rows: Array) -> None:
        for _ in range(MOST_DEALS):
            if not len(rows):
                return
            self.seats[rows] = self.rng.integers(self.batch.game.players, size=len(rows))
            rows = np.flatnonzero(
                self._play_opponents(rows, self.batch.restart(rows), np.zeros(self.num_envs))
            )
        raise InputError("The game ends before the learner is ever asked.")

    def _play_opponents(self, rows: Array, step: Step, rewards: Array) -> Array:
        """Until the learner is asked in each of these rows. Adds to `rewards`, and says which slots ended."""
        done = np.zeros(self.num_envs, np.bool_)
        while True:
            rewards[rows] += step.rewards[np.arange(len(rows)), self.seats[rows]]
            done[rows] = step.done
            steps = (step.seat - self.seats[rows]) % self.batch.game.players * ~step.done
            if not steps.any():
                return done
            actions = np.zeros(len(rows), np.int64)
            for place, opponent in enumerate(self.opponents, 1):
                if len(own := np.flatnonzero(steps == place)):
                    actions[own] = opponent.sample(step.observation[own], step.action_mask[own], self.rng)
            rows = rows[steps > 0]
            step = self.batch.step(actions[steps > 0], only=rows)

    def _look(self) -> Array:
        seen, masks = self.batch.observe(self.seats)
        self.masks = masks.astype(np.bool_)
        return seen


class SelfPlayVecEnv(MaskedVecEnv):
    """A slot is one seat of one game, so each seat has a trajectory of its own and the losers learn too.

    A step takes the decisions that are made at once. A seat that is not asked can only `wait`.
    """

    def __init__(self, batch: Batch, seed: int | None) -> None:
        super().__init__(batch, batch.size * batch.game.players, seed)

    def reset(self) -> Array:
        self._deal()
        return self._look()

    def step_wait(self) -> VecEnvStepReturn:
        batch, players = self.batch, self.batch.game.players
        actions = self._actions.reshape(batch.size, players)
        self._check(self._actions)
        rewards, done = np.zeros(actions.shape, np.float32), np.zeros(batch.size, np.bool_)
        rows, asked = np.arange(batch.size), batch.states["seat"].astype(np.int64)
        waiting = np.bitwise_count(batch.states["asked"])
        while len(rows):
            step = batch.step(actions[rows, asked], only=rows)
            rewards[rows] += step.rewards
            done[rows] = step.done
            going = (waiting > 1) & ~step.done
            rows, asked, waiting = rows[going], step.seat[going], waiting[going] - 1
        ended = np.flatnonzero(done)
        infos = self._infos(rewards.ravel(), done.repeat(players), self._all_seats(ended)[0])
        batch.restart(ended)
        return self._look(), rewards.ravel(), done.repeat(players), infos

    def _check(self, actions: Array) -> None:
        """Every asked seat's action, before any is played."""
        game = self.batch.game
        asked = np.flatnonzero(self.batch.states["asked"][:, None] >> np.arange(game.players) & 1)
        for slot in asked[(actions[asked] < 0) | (actions[asked] >= game.action_count)]:
            action_id(actions[slot], game.action_count, f"slot {slot}")
        if self.batch.illegal == "raise":
            for slot in asked[~self.masks[asked, actions[asked]]]:
                raise InputError(f"Action {actions[slot]} is not legal in slot {slot}.")

    def _all_seats(self, rows: Array) -> tuple[Array, Array]:
        game, states = self.batch.game, self.batch.states[rows]
        seen = np.empty((game.players, len(rows), game.observation_size), np.float32)
        masks = np.empty((game.players, len(rows), game.action_count), np.int8)
        for seat in range(game.players):
            # In this copy, each seat that is to answer goes first. Choices are sealed, so it sees the same.
            states["seat"] = np.where(states["asked"] >> seat & 1, seat, NOBODY)
            seats = np.full(len(rows), seat)
            game.kernels.look_many(states, game.rules, np.arange(len(rows)), seats, seen[seat], masks[seat])
        return seen.swapaxes(0, 1).reshape(-1, seen.shape[2]), masks.swapaxes(0, 1).reshape(
            -1, masks.shape[2]
        )

    def _look(self) -> Array:
        seen, masks = self._all_seats(np.arange(self.batch.size))
        self.masks = masks.astype(np.bool_)
        return seen


def vec_env(
    game: str,
    num_envs: int = 256,
    opponents: Opponents = "expert",
    *,
    seed: int | None = None,
    illegal: str = "forfeit",
    **rules: Any,
) -> MaskedVecEnv:
    """`num_envs` games at once, as a `VecEnv` that MaskablePPO accepts.

    Args:
        game: A name that `make_game` takes.
        num_envs: The number of games. In self-play each seat is a slot, so there are `players` times as many.
        opponents: One agent for all the other seats; a list, clockwise from the learner; or "self".
        seed: For the deals, the seats and the opponents' choices.
        illegal, rules: As for the game's `env`.
    """
    if seed is not None:
        seed = fields.whole(seed, "seed", 0, SEED_RANGE - 1)
    if isinstance(opponents, str) and opponents == SELF_PLAY:
        return SelfPlayVecEnv(
            Batch(make_game(game, **rules), num_envs, autoreset=False, illegal=illegal), seed
        )
    made, specs = seat_opponents(game, opponents, rules)
    batch = Batch(made, num_envs, autoreset=False, illegal=illegal)
    return VersusVecEnv(batch, [load_for(spec, made) for spec in specs], seed)
