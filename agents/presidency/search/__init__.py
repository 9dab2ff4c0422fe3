"""Presidency's `search`: it plays a few moves to the end of the turn, and asks the champion's critic."""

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
from bidzoo.envs.presidency_v0.state import OVER, PASS
from bidzoo.support.arrays import Array

_LONGEST_ROLLOUT = 48  # decisions; between rich seats an auction can go on for thousands


class PresidencySearch(Search):
    """`policy` is a file with a critic like the champion's. The other arguments are as for `Search`."""

    dealer = HandDealer
    least_gain = 0.0002
    raises = 7

    def __init__(
        self,
        game: Game[Any],
        policy: AgentSpec = "champion",
        *,
        rivals: Agent | None = None,
        deals: int = 32,
        seed: int = 0,
    ) -> None:
        agent = load_for(policy, game)
        super().__init__(agent, rivals=rivals, deals=deals, width=3, seed=seed)
        self.rollouts = _ToEndOfTurn(self.policy, self.rivals, critic.weights_in(agent))
        self._layout = Layout(game)

    def candidates(self, observations: Array, masks: Array, chances: Array) -> Array:
        facts, first_bid = Facts(self._layout, observations), self.game.options.first_bid
        tried = super().candidates(observations, masks, chances) & (chances > 0.01)
        tried[facts["phase.pick"] > 0] = True
        tried[facts["phase.call"] > 0] = True
        bidding, blind = facts["phase.bid"] > 0, facts["phase.blind"] > 0
        tried[bidding, first_bid : first_bid + self.raises] = True
        tried[bidding | blind, PASS] = chances[bidding | blind, PASS] > 1e-7
        tried[blind, first_bid::2] = True
        return tried


class _ToEndOfTurn(Rollouts):
    def __init__(self, policy: Agent, rivals: Agent, weights: Weights) -> None:
        super().__init__(policy, rivals, None)

        def shares(facts: GraphFacts) -> Tensor:
            by_seat: Tensor = critic.shares(critic_layers(facts.graph, weights), critic.features(facts))
            return by_seat.reshape(BATCH, self.game.players)

        self.shares = critic.OpenHands(self.game, shares)

    def stops(self, states: Array, rows: Array, start: Array) -> Array:
        is_next_turn: Array = states["turn"][rows] > start["turn"][rows]
        return is_next_turn | (states["cycles"][rows] >= start["cycles"][rows] + _LONGEST_ROLLOUT)

    def moment(self, states: Array, rows: Array) -> Array:
        """By the price, so that rollouts which come to one price by different ways go on alike."""
        prices: Array = states["now"]["bids"][rows].max(axis=1).astype(np.int64)
        return prices * OVER + np.asarray(states["phase"][rows])

    def judge(self, states: Array, rows: Array, observations: Array, seats: Array) -> Array:
        asked = states["seat"][rows]
        shares = self.shares(observations, states["cash"][rows], asked)
        own: Array = shares[np.arange(len(rows)), (seats - asked) % self.game.players]
        return own
