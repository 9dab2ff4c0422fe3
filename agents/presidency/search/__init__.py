"""Presidency's `search`: it plays a few moves to the end of the turn, and asks the champion's critic."""

import copy
from typing import Any

import numpy as np

from bidzoo.agents.base import Agent
from bidzoo.agents.facts import Facts, Layout
from bidzoo.agents.loading import AgentSpec, load_for
from bidzoo.agents.networks.general import critic_layers
from bidzoo.agents.networks.graph import BATCH, Tensor
from bidzoo.agents.networks.graph_facts import GraphFacts
from bidzoo.agents.networks.perceptron import Weights
from bidzoo.agents.presidency import critic
from bidzoo.agents.presidency.search.dealer import HandDealer
from bidzoo.agents.search import Rollouts, Search
from bidzoo.envs import Game
from bidzoo.envs.positions import view_of
from bidzoo.envs.presidency_v0.state import ASK, BID, BLIND, PASS, PHASES
from bidzoo.support.arrays import Array

_RAISES = (0, 1, 2, 3, 4, 5, 7, 9)  # in steps above the lowest bid
_BLIND_BIDS = 20  # spread evenly over all the steps
_LONGEST_ROLLOUT = 48  # decisions; between rich seats an auction can go on for thousands


class PresidencySearch(Search):
    """`policy` is a file with a critic like the champion's. The other arguments are as for `Search`."""

    dealer = HandDealer
    least_gain = 0.0002

    def __init__(
        self,
        game: Game[Any],
        policy: AgentSpec = "champion",
        *,
        rivals: AgentSpec | None = None,
        deals: int = 48,
        seed: int = 0,
    ) -> None:
        agent = load_for(policy, game)
        super().__init__(agent, rivals=rivals, deals=deals, width=3, seed=seed)
        self.rollouts = _ToEndOfTurn(self.policy, self.rivals, critic.weights_in(agent))
        self._layout, options = Layout(game), game.options
        self._moves = np.ones((len(PHASES), game.action_count), bool)
        """Phases × actions: what is tried besides the policy's likeliest moves."""
        steps = np.arange(game.action_count) - options.first_bid
        self._moves[ASK] = False
        self._moves[BID] = np.isin(steps, _RAISES)
        self._moves[BLIND] = (steps >= 0) & (steps % -(-options.bid_steps // _BLIND_BIDS) == 0)
        self._warm_up()

    def _warm_up(self) -> None:
        """Compiled code is made or loaded now, so that the first move takes no longer than the others."""
        state, first = self.game.deal(0), np.zeros(1, np.int64)
        seat, rollouts = int(state["seat"][0]), copy.copy(self.rollouts)
        seen, masks = (part[None] for part in self.game.observe(state, seat, asked=True).values())
        self.candidates(seen, masks, self.policy.probabilities(seen, masks))
        dealer = self.dealer([view_of(self.game, state, seat)], [seat], self.policy, self.seed)
        rollouts.rivals = self.policy  # a caller's model is asked only about real games
        rollouts.payoffs(dealer.deal(first, first), masks.argmax(axis=1))

    def candidates(self, observations: Array, masks: Array, chances: Array) -> Array:
        facts = Facts(self._layout, observations)
        phases = np.argmax([facts[f"phase.{name}"] for name in PHASES], axis=0)
        tried: Array = self._moves[phases] | (
            super().candidates(observations, masks, chances) & (chances > 0.01)
        )
        tried[:, PASS] |= chances[:, PASS] > 1e-7  # a plainly wrong pass has no chance at all
        return tried


class _ToEndOfTurn(Rollouts):
    def __init__(self, policy: Agent, rivals: Agent, weights: Weights) -> None:
        super().__init__(policy, rivals, None)

        def shares(facts: GraphFacts) -> Tensor:
            by_seat: Tensor = critic.shares(critic_layers(facts.graph, weights), critic.features(facts))
            return by_seat.reshape(BATCH, self.game.players)

        self.shares = critic.OpenHands(self.game, shares)

    def stops(self, states: Array, rows: Array, start: Array) -> Array:
        is_long = states["cycles"][rows] >= start["cycles"][rows] + _LONGEST_ROLLOUT
        stopped: Array = is_long | (states["turn"][rows] > start["turn"][rows])
        return stopped

    def moment(self, states: Array, rows: Array) -> Array:
        """By the price, so that rollouts which come to one price by different ways go on alike."""
        prices = states["now"]["bids"][rows].max(axis=1).astype(np.int64)
        moments: Array = prices * len(PHASES) + states["phase"][rows]
        return moments

    def judge(self, states: Array, rows: Array, observations: Array, seats: Array) -> Array:
        asked = states["seat"][rows]
        shares = self.shares(observations, states["cash"][rows], asked)
        own: Array = shares[np.arange(len(rows)), (seats - asked) % self.game.players]
        return own
