"""PettingZoo's agent-environment cycle: one seat's decision a step."""

from collections.abc import Iterator
from typing import Any

from pettingzoo import AECEnv
from pettingzoo.utils.env import AECIterable

from bidzoo.envs.adapters.actions import action_id, object_to
from bidzoo.envs.adapters.single import SingleGame
from bidzoo.envs.engine.kernels import FORFEIT, ILLEGAL, WAIT
from bidzoo.envs.engine.records import NOBODY, copied
from bidzoo.envs.game import Observation
from bidzoo.support.errors import InputError

Last = tuple[Observation | None, float, bool, bool, dict[str, Any]]


class _Turns(AECIterable[str, Observation, Any]):
    """As a generator, since PettingZoo's iterator takes as long as a move."""

    def __iter__(self) -> Iterator[str]:  # type: ignore[override]
        env, left = self.env, self.max_iter
        while env.agents and left > 0:
            left -= 1
            yield env.agent_selection


class AecGame(SingleGame, AECEnv[str, Observation, Any]):
    """It makes its own checks, because PettingZoo's wrappers would cost more than the game does."""

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self._start(seed, options)
        self._unclaimed: Observation | None = None  # what a step saw for the next seat, until `last` takes it
        self.rewards, self._cumulative_rewards = self._all_zero.copy(), self._all_zero.copy()
        self.terminations, self.truncations = self._all_false.copy(), self._all_false.copy()
        self.infos = {agent: {} for agent in self.agents}
        if self._seat == NOBODY:
            self.game.kernels.final_rewards(self._state, self.game.rules, self._payout)
            self._pay()
            self._stop(self.terminations)
        else:
            self.agent_selection = self.agents[self._seat]
        if self.render_mode == "human":
            self.render()

    def agent_iter(self, max_iter: int = 2**63) -> _Turns:
        return _Turns(self, max_iter)  # type: ignore[no-untyped-call]

    def last(self, observe: bool = True) -> Last:
        if self._seat == NOBODY:
            if not observe or not self.agents or not self.terminations[agent := self.agent_selection]:
                return self._last_after_the_end(observe)
            final = self._unclaimed or self.game.observe(self._state, self._seats[agent], False)
            self._unclaimed = None
            return final, self._cumulative_rewards[agent], True, False, self.infos[agent]
        agent = self.agent_selection
        seen, self._unclaimed = self._unclaimed, None
        seen = (seen or self.game.observe(self._state, self._seat, True)) if observe else None
        return seen, self._cumulative_rewards[agent], False, False, self.infos[agent]

    def step(self, action: Any) -> None:
        if self._seat == NOBODY:
            self._retire(action)
            return
        game = self.game
        if type(action) is not int or not 0 <= action < game.action_count:
            action = action_id(action, game.action_count, self.agent_selection)
        before = None if self._news is None else copied(self._state)
        seat, seen = game.advance(self._state, action, self._payout)
        if seat == ILLEGAL:
            object_to(game, self._state, action, self.illegal)
            action = FORFEIT
            seat, seen = game.advance(self._state, action, self._payout)
        if before is not None:
            self._record(before, [action])
        self._seat, self._unclaimed = seat, seen
        if self._pays_score or seat == NOBODY:
            self._cumulative_rewards[self.agent_selection] = 0.0
            self._pay()
        if seat == NOBODY:
            self._stop(self.terminations)
        elif self.max_cycles is not None and self._out_of_cycles():
            self._stop(self.truncations)
        else:
            self.agent_selection = self.possible_agents[seat]
        if self.render_mode == "human":
            self.render()

    def _last_after_the_end(self, observe: bool) -> Last:
        self._require_agents()
        agent = self.agent_selection
        seen = self.observe(agent) if observe else None
        reward = self._cumulative_rewards[agent]
        return seen, reward, self.terminations[agent], self.truncations[agent], self.infos[agent]

    def _pay(self) -> None:
        rewards, totals, paid = {}, self._cumulative_rewards, self._payout.tolist()
        for agent, seat in self._seats.items():
            rewards[agent] = paid[seat]
            totals[agent] += paid[seat]
        self.rewards = rewards

    def _stop(self, flags: dict[str, bool]) -> None:
        self._seat = NOBODY
        for agent in self.agents:
            flags[agent] = True
        self.agent_selection = self.agents[0]

    def _require_agents(self) -> None:
        if not self.agents:
            raise InputError("No game is in progress: call reset().")

    def _retire(self, action: Any) -> None:
        """The last step of each agent, after the end. It takes None, or what its mask allows."""
        if action is not None or not self.agents:
            self._check_last_action(action)
        agent, agents = self.agent_selection, self.agents
        agents.remove(agent)
        del self.terminations[agent], self.truncations[agent], self.infos[agent]
        del self._cumulative_rewards[agent]
        self.rewards, self._unclaimed = dict.fromkeys(agents, 0.0), None
        if agents:
            self.agent_selection = agents[0]

    def _check_last_action(self, action: Any) -> None:
        self._require_agents()
        agent = self.agent_selection
        chosen = action_id(action, self.game.action_count, agent)
        if chosen != WAIT and chosen not in self.legal_actions(agent).values():
            raise InputError(f"The game is over, so {agent} can only step with None.")
