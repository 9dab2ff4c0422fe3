"""A Gymnasium environment: one learner at a table of agents."""

import dataclasses
import os
from collections.abc import Mapping
from typing import Any, ClassVar

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.envs.registration import EnvSpec

from bidzoo.agents.versus.pools import Matchmaker, Opponents, loaded, seat_opponents
from bidzoo.envs import AecGame, InputError
from bidzoo.envs.adapters.single import RENDER_MODES, observation_box, position_in
from bidzoo.envs.engine.chance import SEED_RANGE
from bidzoo.envs.engine.kernels import FORFEIT
from bidzoo.envs.game import Position
from bidzoo.support import fields
from bidzoo.support.arrays import Array

MOST_DEALS = 1000  # in search of a game in which the learner has a decision
MAX_SERIES = 10_000
_ONLY_TABLE = np.zeros(1, np.intp)

Outcome = tuple[Array, float, bool, bool, dict[str, Any]]


class GymGame(gymnasium.Env[Array, Any]):
    """A step plays the learner's action, then the opponents' until the learner is asked again."""

    metadata: ClassVar[dict[str, Any]] = {"render_modes": list(RENDER_MODES), "render_fps": 2}  # type: ignore[misc]

    def __init__(self, table: AecGame, opponents: Opponents, seat: int | None, series: int = 1) -> None:
        self.table, self.game = table, table.game
        self.fixed_seat = None if seat is None else fields.whole(seat, "seat", 0, table.game.players - 1)
        self.seat = self.fixed_seat or 0
        self.series = fields.whole(series, "series", 1, MAX_SERIES)
        self.games_played = 0
        """Of the present series."""
        # A game is cut short only where the learner is asked, so that it has a mask and a value.
        self.max_cycles, table.max_cycles = table.max_cycles, None
        self.render_mode = table.render_mode
        self.observation_space = observation_box(table.game)
        self.action_space = spaces.Discrete(table.game.action_count)
        self._matchmaker = Matchmaker(table.game, 1)
        self._spec: EnvSpec | None = None
        self._playing = False
        self.set_opponents(opponents)

    @property
    def spec(self) -> EnvSpec | None:
        return self._spec

    @spec.setter
    def spec(self, spec: EnvSpec | None) -> None:
        """`gymnasium.make` sets it too, with the arguments as they were given."""
        self._spec = spec and dataclasses.replace(spec, kwargs=_for_json(spec.kwargs))

    def set_opponents(self, opponents: Opponents) -> None:
        """From the next episode on."""
        opponents = loaded(opponents, self.game)
        self._matchmaker.check(opponents)
        self.opponents = opponents

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        position = position_in(options)
        for _ in range(MOST_DEALS):
            self._deal(position)
            self._playing, self.games_played, self._rewards = False, 0, [0.0] * self.series
            drawn = int(self.np_random.integers(self.game.players))
            self.seat = drawn if self.fixed_seat is None else self.fixed_seat
            self._matchmaker.seat(self.opponents, _ONLY_TABLE, np.array([self.seat]), self._uniform)
            self._matchmaker.seating.begin(self.table._state, dealt=position is None)
            observation, *_, info = self._play_on(max_cycles=None)
            if self._playing:
                return observation, info
        raise InputError("The game ends before the learner is ever asked.")

    def step(self, action: Any) -> Outcome:
        if not self._playing:
            raise InputError("No game is in progress: call reset().")
        self.table.step(action)
        played = int(action)
        self._matchmaker.seating.inform(self.table._state, [played if self._mask[played] else FORFEIT])
        return self._play_on(self.max_cycles)

    def action_masks(self) -> Array:
        """The learner's legal actions, as sb3-contrib asks for them."""
        return self.table.observe(self.table.possible_agents[self.seat])["action_mask"].astype(bool)

    def render(self) -> Any:
        return self.table.render()

    def close(self) -> None:
        self._playing = False
        self._matchmaker.seating.close()

    def _uniform(self) -> Array:
        return self.np_random.random(1)

    def _deal(self, position: Position | None = None) -> None:
        self.table.reset(int(self.np_random.integers(SEED_RANGE)), {"position": position})

    def _play_on(self, max_cycles: int | None) -> Outcome:
        """Until the learner is asked, in this game or a later one, or the series is over."""
        table, learner, reward = self.table, self.table.possible_agents[self.seat], 0.0
        self._playing = False  # if an opponent fails, it is not the learner's turn
        while True:
            earned = self._play_opponents(learner)
            reward += earned
            self._rewards[self.games_played] += earned
            self.games_played += table.terminations[learner]
            if not table.terminations[learner] or self.games_played == self.series:
                break
            self._deal()
            self._matchmaker.seating.begin(table._state)
        terminated = table.terminations[learner]
        late = max_cycles is not None and int(table._state["cycles"][0]) >= max_cycles
        self._playing = not terminated and not late
        seen = (None if terminated else table.last()[0]) or table.observe(learner)
        self._mask = seen["action_mask"].copy()
        info: dict[str, Any] = {"action_mask": seen["action_mask"], "seat": self.seat}
        if not self._playing:
            info["opponents"] = self._matchmaker.names(_ONLY_TABLE, np.array([self.seat]))[0]
            if self.series > 1:
                info["rewards_by_game"] = self._rewards
        return seen["observation"], reward, terminated, late and not terminated, info

    def _play_opponents(self, learner: str) -> float:
        """The learner's reward for the last move, and for those of the opponents that follow it."""
        table, seating = self.table, self._matchmaker.seating
        reward: float = table.rewards[learner]
        while table.agent_selection != learner and not table.terminations[learner]:
            action = seating.act(table._state, self.np_random, table.last()[0])
            table.step(action)
            seating.inform(table._state, [action])
            reward += table.rewards[learner]
        return reward


def _for_json(value: Any) -> Any:
    """Paths as text and NumPy's numbers as Python's, at any depth."""
    if isinstance(value, Mapping):
        return {_for_json(key): _for_json(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple | range):
        return (tuple if isinstance(value, tuple) else list)(map(_for_json, value))
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return os.path.abspath(value) if isinstance(value, os.PathLike) else value


def gym_env(
    game: str,
    opponents: Opponents = "expert",
    *,
    seat: int | None = None,
    series: int = 1,
    render_mode: str | None = None,
    illegal: str = "forfeit",
    max_cycles: int | None = None,
    **rules: Any,
) -> GymGame:
    """One learner against `opponents`, with `action_masks()`.

    Args:
        game: A name that `make_game` takes.
        opponents: One agent for all the other seats, or a list, clockwise from the learner. In place of an
            agent may stand a pool: a dict of weights by agent, which may be changed at any time.
        seat: The learner's seat. By default it is drawn for each episode.
        series: The games of an episode. Their players, seats and memories are the same throughout.
        render_mode, illegal, max_cycles, rules: As for the game's `env`.
    """
    made, seated = seat_opponents(game, opponents, rules)
    env = GymGame(AecGame(made, render_mode, illegal, max_cycles), seated, seat, series)
    # With a spec, Gymnasium's tools can make another like it.
    arguments = {"game": game, "opponents": opponents, "seat": seat, "series": series, **rules}
    arguments |= {"render_mode": render_mode, "illegal": illegal, "max_cycles": max_cycles}
    env.spec = dataclasses.replace(gymnasium.spec(f"bidzoo/{made.name}-v{made.version}"), kwargs=arguments)
    return env
