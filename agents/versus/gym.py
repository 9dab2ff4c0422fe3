"""A Gymnasium environment: the learner's table, with one game."""

import dataclasses
import os
from collections.abc import Mapping
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec

from bidzoo.agents.versus.against_agents import AgainstAgents
from bidzoo.agents.versus.pools import Opponents
from bidzoo.agents.versus.slots import Slot
from bidzoo.envs import InputError
from bidzoo.envs.adapters.actions import action_id
from bidzoo.envs.adapters.single import position_in
from bidzoo.support.arrays import Array


class JsonSpec:
    """Gymnasium sets `spec` with the arguments as they were given. This keeps them as JSON can hold them."""

    _spec: EnvSpec | None = None

    @property
    def spec(self) -> EnvSpec | None:
        return self._spec

    @spec.setter
    def spec(self, spec: EnvSpec | None) -> None:
        self._spec = spec and dataclasses.replace(spec, kwargs=_for_json(spec.kwargs))


class GymGame(JsonSpec, Slot, gymnasium.Env[Array, Any]):  # type: ignore[misc]
    """A step plays the learner's action, then the opponents' until the learner is asked again."""

    def __init__(self, table: AgainstAgents) -> None:
        super().__init__(table, 0)
        self.table, self.render_mode = table, table.render_mode
        self._playing = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        table, position = self.table, position_in(options, self.game)
        table.streams.rng = self.np_random
        table.reset(table.every_row, {} if position is None else {0: position})
        self._playing = True
        return table.observations[0].copy(), self._info()

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        if not self._playing:
            raise InputError("No game is in progress: call reset().")
        table = self.table
        if type(action) is not int or not 0 <= action < table.game.action_count:
            action = action_id(action, table.game.action_count, "the learner")
        rewards, ended = table.step(np.array([action]), table.every_row)
        self._playing = not len(ended)
        terminated = table.games_played.item() == table.series
        truncated = not self._playing and not terminated
        return table.observations[0].copy(), rewards.item(), terminated, truncated, self._info()

    def close(self) -> None:
        self.table.close()

    def _info(self) -> dict[str, Any]:
        """The keys are the same at every step, as a recorded dataset needs."""
        table = self.table
        info = {
            "action_mask": table.masks[0].copy(),
            "seat": table.seats.item(),
            "forfeit": table.forfeits.item(),
            "opponents": table.rivals[0],
        }
        if table.series > 1:
            info["rewards_by_game"] = table.rewards_by_game[0].copy()
        return info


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
    settings: dict[str, Any] = {"seat": seat, "series": series, "render_mode": render_mode}
    settings |= {"illegal": illegal, "max_cycles": max_cycles}
    env = GymGame(AgainstAgents(game, 1, opponents, rules, **settings))
    # With a spec, Gymnasium's tools can make another like it.
    registered = gymnasium.spec(f"bidzoo/{env.game.name}-v{env.game.version}")
    env.spec = dataclasses.replace(
        registered, kwargs={"game": game, "opponents": opponents} | settings | rules
    )
    return env
