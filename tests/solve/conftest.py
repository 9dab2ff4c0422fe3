import numpy as np
import pytest

from bidzoo.agents import Agent
from bidzoo.envs import make_game


class Quirky(Agent):
    """Its bids hang on every bit of the observation, so a solver that shows it a wrong one is found out."""

    def __init__(self, game):
        super().__init__(game, "quirky")
        rng = np.random.default_rng(0)
        self.keys = rng.integers(2**63, size=(game.observation_size, game.action_count), dtype=np.uint64)

    def probabilities(self, observations, masks):
        bits = np.ascontiguousarray(observations, np.float32).view(np.uint32).astype(np.uint64)
        weights = ((bits @ self.keys) >> np.uint64(40)) % np.uint64(5)  # a fifth of the bids are never made
        weights = weights.astype(np.float32) ** 2 * masks
        weights[weights.sum(axis=1) == 0, 0] = 1
        return weights / weights.sum(axis=1, keepdims=True)


@pytest.fixture
def auction():
    return lambda **rules: make_game("paper_auction", **rules)


@pytest.fixture
def quirky():
    return Quirky
