"""PettingZoo's Parallel API: one step takes all the decisions that are made at once."""

from collections.abc import Mapping
from typing import Any

from pettingzoo import ParallelEnv

from bidzoo.envs.adapters.actions import action_id, object_to
from bidzoo.envs.adapters.single import SingleGame
from bidzoo.envs.engine import sets
from bidzoo.envs.engine.kernels import FORFEIT, ILLEGAL
from bidzoo.envs.engine.records import NOBODY, copied
from bidzoo.envs.game import Observation
from bidzoo.support import fields
from bidzoo.support.errors import InputError

Infos = dict[str, dict[str, Any]]


class ParallelGame(SingleGame, ParallelEnv[str, Observation, Any]):
    """`info["asked"]` marks the seats that must act. The others' actions are ignored."""

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Observation], Infos]:
        self._start(seed, options)
        return self._report()

    def step(
        self, actions: Mapping[str, Any]
    ) -> tuple[dict[str, Observation], dict[str, float], dict[str, bool], dict[str, bool], Infos]:
        if self._seat == NOBODY:
            raise InputError("No game is in progress: call reset().")
        game = self.game
        # Playing on a copy leaves the game as it was if a later seat's action is refused.
        before, state, played = self._state, copied(self._state), []
        for action in self._read(actions):
            following, _ = game.advance(state, action, self._payout)
            if following == ILLEGAL:
                object_to(game, state, action, self.illegal)
                following, _ = game.advance(state, FORFEIT, self._payout)
                played.append(FORFEIT)
                break
            played.append(action)
        self._state = state
        if self._news is not None:
            self._record(before, played)
        terminated = following == NOBODY
        truncated = not terminated and self._out_of_cycles()
        self._seat = NOBODY if truncated else following
        observations, infos = self._report()
        return (
            observations,
            dict(zip(self.possible_agents, self._payout.tolist(), strict=True)),
            dict.fromkeys(self.possible_agents, terminated),
            dict.fromkeys(self.possible_agents, truncated),
            infos,
        )

    def _read(self, actions: Mapping[str, Any]) -> list[int]:
        """The asked seats' action ids, in asking order."""
        if not isinstance(actions, Mapping):
            raise fields.wrong("actions", "a mapping of agents to actions", actions)
        chosen = []
        for steps in range(self.game.players):
            seat = (self._seat + steps) % self.game.players
            if self._is_asked(seat):
                agent = self.possible_agents[seat]
                if agent not in actions:
                    raise InputError(f"{agent} is asked, but has no action.")
                chosen.append(action_id(actions[agent], self.game.action_count, agent))
        return chosen

    def _is_asked(self, seat: int) -> bool:
        return sets.has(int(self._state["asked"][0]), seat)

    def _report(self) -> tuple[dict[str, Observation], Infos]:
        if self._seat == NOBODY:
            self.agents = []
        if self.render_mode == "human":
            self.render()
        observations = {agent: self.observe(agent) for agent in self.possible_agents}
        return observations, {agent: {"asked": self._is_asked(seat)} for agent, seat in self._seats.items()}
