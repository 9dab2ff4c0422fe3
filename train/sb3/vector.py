"""Stable-Baselines3 vector environments over the batch engine, for people with their own training code."""

from functools import partial
from typing import Any

import numpy as np
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices

from bidzoo.agents.versus.gym import MOST_DEALS
from bidzoo.agents.versus.pools import Matchmaker, Opponents, loaded, seat_opponents
from bidzoo.envs import Batch, InputError, Step, make_game
from bidzoo.envs.adapters.actions import action_id
from bidzoo.envs.engine.kernels import FORFEIT
from bidzoo.support import fields
from bidzoo.support.arrays import Array
from bidzoo.train.sb3.masked_vec_env import MaskedVecEnv, Positions

SELF_PLAY = "self"


class VersusVecEnv(MaskedVecEnv):
    """A slot is one learner at a table of opponents, as in `gym_env`."""

    opponents: Opponents

    def __init__(
        self, batch: Batch, opponents: Opponents, seed: int | None, seat: int | None = None, **settings: Any
    ) -> None:
        super().__init__(batch, batch.size, seed, **settings)
        self.fixed_seat = None if seat is None else fields.whole(seat, "seat", 0, batch.game.players - 1)
        self.rng = np.random.default_rng(seed)
        """For opponents that have a `sample` of their own."""
        self._matchmaker = Matchmaker(batch.game, batch.size)
        self._seating = self._matchmaker.seating
        self.set_opponents(opponents)

    def set_opponents(self, opponents: Opponents, indices: VecEnvIndices = None) -> None:
        """From each slot's next episode on."""
        opponents = loaded(opponents, self.game)
        self._matchmaker.check(opponents)
        self.set_attr("opponents", opponents, indices)

    def reset(self) -> Array:
        if self._seeds[0] is not None:
            self.rng = np.random.default_rng(self._seeds[0]).spawn(1)[0]
        return super().reset()

    def close(self) -> None:
        self._seating.close()

    def _begin(self, rows: Array, positions: Positions) -> None:
        for _ in range(MOST_DEALS):
            step = self._deal(rows, positions)
            self._open_series(rows)
            self._seat(rows)
            if positions:
                given = np.isin(rows, list(positions))
                self._seating.begin(self.batch.states, rows[~given])
                self._seating.begin(self.batch.states, rows[given], dealt=False)
            else:
                self._seating.begin(self.batch.states, rows)
            self._play_on(rows, step, np.zeros(self.num_envs))
            if not len(rows := rows[self.games_played[rows] == self.series]):
                return
        raise InputError("The game ends before the learner is ever asked.")

    def _seat(self, rows: Array) -> None:
        """A slot may have been given a `fixed_seat` or `opponents` of its own."""
        self.seats[rows] = self._streams.integers(rows, self.game.players)
        groups: dict[int, tuple[Opponents, list[int]]] = {}
        for row in rows.tolist():
            own = vars(self._slots[row])
            if (seat := own.get("fixed_seat", self.fixed_seat)) is not None:
                self.seats[row] = seat
            opponents = own.get("opponents", self.opponents)
            groups.setdefault(id(opponents), (opponents, []))[1].append(row)
        for opponents, listed in groups.values():
            group = np.array(listed)
            self._matchmaker.seat(opponents, group, self.seats[group], partial(self._streams.random, group))

    def _play(self, actions: Array, rewards: Array) -> None:
        rows, step = np.arange(self.num_envs), self.batch.step(actions)
        self._seating.inform(
            self.batch.states, np.where(self.masks[rows, actions], actions.astype(int), FORFEIT)
        )
        self._play_on(rows, step, rewards)

    def _play_on(self, rows: Array, step: Step, rewards: Array) -> None:
        """Until the learner is asked in each of these rows, in this game or a later one of its series."""
        while len(rows := self._going_on(self._play_opponents(rows, step, rewards))):
            step = self._deal(rows, {})
            self._seating.begin(self.batch.states, rows)

    def _play_opponents(self, rows: Array, step: Step, rewards: Array) -> Array:
        """Until the learner is asked or the game is over. Gives the rows where it is over."""
        finished, states, seats = np.zeros(self.num_envs, np.bool_), self.batch.states, self.seats[rows]
        while True:
            waiting = step.seat != seats
            if np.count_nonzero(step.rewards) or np.count_nonzero(step.done):
                self._pay(rows, step.rewards[np.arange(len(rows)), seats], rewards)
                finished[rows] = step.done
                waiting &= ~step.done
            if not len(theirs := waiting.nonzero()[0]):
                return finished.nonzero()[0]
            rows, seats = rows[theirs], seats[theirs]
            seen, masks = step.observation.take(theirs, axis=0), step.action_mask.take(theirs, axis=0)
            actions = self._seating.sample(states, seen, masks, self.rng, rows, self._streams.random(rows))
            step = self.batch.step(actions, only=rows)
            self._seating.inform(states, actions, rows)

    def _observe(self, rows: Array) -> tuple[Array, Array]:
        return self.batch.observe(self.seats[rows], rows)

    def _last_infos(self, rows: Array) -> list[dict[str, Any]]:
        infos = super()._last_infos(rows)
        for info, names in zip(infos, self._matchmaker.names(rows, self.seats[rows]), strict=True):
            info["opponents"] = names
        return infos


class SelfPlayVecEnv(MaskedVecEnv):
    """A slot is one seat of one game, so each seat has a trajectory of its own and the losers learn too.

    A step takes the decisions that are made at once. A seat that is not asked can only `wait`.
    """

    def __init__(self, batch: Batch, seed: int | None, **settings: Any) -> None:
        super().__init__(batch, batch.size * batch.game.players, seed, **settings)

    def _begin(self, rows: Array, positions: Positions) -> None:
        if self._deal(rows, positions).done.any():
            raise InputError("The game ends before the learner is ever asked.")
        self._open_series(rows)

    def _play(self, actions: Array, rewards: Array) -> None:
        self._check(actions)
        batch, finished = self.batch, np.zeros(self.batch.size, np.bool_)
        actions = actions.reshape(batch.size, batch.game.players)
        rows, asked = np.arange(batch.size), batch.states["seat"].astype(np.int64)
        waiting = np.bitwise_count(batch.states["asked"])
        while len(rows):
            step = batch.step(actions[rows, asked], only=rows)
            if np.count_nonzero(step.rewards):
                self._pay(rows, step.rewards.ravel(), rewards)
            finished[rows] = step.done
            going = (waiting > 1) & ~step.done
            rows, asked, waiting = rows[going], step.seat[going], waiting[going] - 1
        if len(rows := self._going_on(finished.nonzero()[0])):
            self._deal(rows, {})

    def _check(self, actions: Array) -> None:
        """Every asked seat's action, before any is played."""
        game = self.batch.game
        asked = np.flatnonzero(self.batch.states["asked"][:, None] >> np.arange(game.players) & 1)
        for slot in asked[(actions[asked] < 0) | (actions[asked] >= game.action_count)]:
            action_id(actions[slot], game.action_count, f"slot {slot}")
        if self.batch.illegal == "raise":
            for slot in asked[~self.masks[asked, actions[asked]]]:
                raise InputError(f"Action {actions[slot]} is not legal in slot {slot}.")

    def _observe(self, rows: Array) -> tuple[Array, Array]:
        slots = self._slots_of(rows)
        games, seats, states = slots // self.game.players, self.seats[slots], self.batch.states
        seen, masks = self._look(states, games, seats)
        later = (states["asked"][games] >> seats & 1 & (states["seat"][games] != seats)).nonzero()[0]
        if len(later):
            # In these copies, each seat that is still to answer goes first. Choices are sealed, so it may.
            copies = states.take(games[later])
            copies["seat"] = seats[later]
            masks[later] = self._look(copies, np.arange(len(later)), seats[later])[1]
        return seen, masks

    def _look(self, states: Array, rows: Array, seats: Array) -> tuple[Array, Array]:
        seen = np.empty((len(rows), self.game.observation_size), np.float32)
        masks = np.empty((len(rows), self.game.action_count), np.int8)
        self.game.kernels.look_many(states, self.game.rules, rows, seats, seen, masks)
        return seen, masks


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
    settings = {"series": series, "render_mode": render_mode, "max_cycles": max_cycles}
    if isinstance(opponents, str) and opponents == SELF_PLAY:
        if seat is not None:
            raise InputError("In self-play the learner has every seat, so seat cannot be given.")
        batch = Batch(make_game(game, **rules), num_envs, autoreset=False, illegal=illegal)
        return SelfPlayVecEnv(batch, seed, **settings)
    made, seated = seat_opponents(game, opponents, rules)
    return VersusVecEnv(
        Batch(made, num_envs, autoreset=False, illegal=illegal), seated, seed, seat, **settings
    )
