"""A Gymnasium environment: one learner at a table of agents."""

from collections.abc import Sequence
from typing import Any, ClassVar

import gymnasium
from gymnasium import spaces
from gymnasium.envs.registration import EnvSpec

from bidzoo.agents.base import Agent
from bidzoo.agents.loading import AgentSpec, load_for
from bidzoo.envs import AecGame, Game, InputError, make_game
from bidzoo.envs.adapters.single import RENDER_MODES, observation_box
from bidzoo.envs.engine.chance import SEED_RANGE
from bidzoo.support import fields
from bidzoo.support.arrays import Array

Opponents = AgentSpec | Sequence[AgentSpec]
MOST_DEALS = 1000  # in search of a game in which the learner has a decision


class GymGame(gymnasium.Env[Array, Any]):
    """A step plays the learner's action, then the opponents' until the learner is asked again."""

    metadata: ClassVar[dict[str, Any]] = {"render_modes": list(RENDER_MODES), "render_fps": 2}  # type: ignore[misc]

    def __init__(self, table: AecGame, opponents: Sequence[Agent], seat: int | None) -> None:
        self.table = table
        self.opponents = opponents
        self.fixed_seat = None if seat is None else fields.whole(seat, "seat", 0, table.game.players - 1)
        self.seat = self.fixed_seat or 0
        self.render_mode = table.render_mode
        self.observation_space = observation_box(table.game)
        self.action_space = spaces.Discrete(table.game.action_count)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Array, dict[str, Any]]:
        super().reset(seed=seed)
        for _ in range(MOST_DEALS):
            self.table.reset(int(self.np_random.integers(SEED_RANGE)), options)
            drawn = int(self.np_random.integers(self.table.game.players))
            self.seat = drawn if self.fixed_seat is None else self.fixed_seat
            observation, _, terminated, truncated, info = self._play_opponents()
            if not terminated and not truncated:
                return observation, info
        raise InputError("The game ends before the learner is ever asked.")

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        if not self.table.agents or self._is_over():
            raise InputError("No game is in progress: call reset().")
        self.table.step(action)
        return self._play_opponents()

    def action_masks(self) -> Array:
        """The learner's legal actions, as sb3-contrib asks for them."""
        return self.table.observe(self.table.possible_agents[self.seat])["action_mask"].astype(bool)

    def render(self) -> Any:
        return self.table.render()

    def _is_over(self) -> bool:
        return any(self.table.terminations.values()) or any(self.table.truncations.values())

    def _play_opponents(self) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        table, learner = self.table, self.table.possible_agents[self.seat]
        reward = table.rewards[learner]
        while table.agent_selection != learner and not self._is_over():
            steps = (table.possible_agents.index(table.agent_selection) - self.seat) % table.game.players
            table.step(self.opponents[steps - 1].act(table.observe(table.agent_selection), self.np_random))
            reward += table.rewards[learner]
        seen = table.observe(learner)
        info = {"action_mask": seen["action_mask"], "seat": self.seat}
        return seen["observation"], reward, table.terminations[learner], table.truncations[learner], info


def seat_opponents(
    game: str, opponents: Opponents, rules: dict[str, Any]
) -> tuple[Game[Any], list[AgentSpec]]:
    """The game, and one opponent for each other seat. Unless `players` is given, a list sets it."""
    if isinstance(opponents, str) or not isinstance(opponents, Sequence):
        made = make_game(game, **rules)
        return made, [opponents] * (made.players - 1)
    made = make_game(game, **{"players": len(opponents) + 1, **rules})
    if len(opponents) not in (1, made.players - 1):
        raise InputError(f"{made.players} players need {made.players - 1} opponents, not {len(opponents)}.")
    return made, list(opponents) * ((made.players - 1) // len(opponents))


def gym_env(
    game: str,
    opponents: Opponents = "expert",
    *,
    seat: int | None = None,
    render_mode: str | None = None,
    illegal: str = "forfeit",
    max_cycles: int | None = None,
    **rules: Any,
) -> GymGame:
    """One learner against `opponents`, with `action_masks()`.

    Args:
        game: A name that `make_game` takes.
        opponents: One agent for all the other seats, or a list, clockwise from the learner.
        seat: The learner's seat. By default it is drawn for each game.
        render_mode, illegal, max_cycles, rules: As for the game's `env`.
    """
    made, specs = seat_opponents(game, opponents, rules)
    env = GymGame(
        AecGame(made, render_mode, illegal, max_cycles), [load_for(spec, made) for spec in specs], seat
    )
    # With a spec, Gymnasium's tools can make another like it.
    arguments: dict[str, Any] = {
        "seat": seat,
        "render_mode": render_mode,
        "illegal": illegal,
        "max_cycles": max_cycles,
    }
    arguments |= {"game": game, "opponents": opponents, **rules}
    env.spec = EnvSpec(f"bidzoo/{made.name}-v{made.version}", f"{__name__}:gym_env", kwargs=arguments)
    return env
