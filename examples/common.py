"""What the training examples share: their arguments, and the match that each ends with."""

import argparse
from collections.abc import Callable

import numpy as np
import torch

from bidzoo.agents import Agent, load
from bidzoo.envs import GAMES, make_game
from bidzoo.eval.benchmark import measure

Policy = Callable[[torch.Tensor, torch.Tensor], torch.Tensor]
"""From batches of observations and boolean masks to masked logits."""


def arguments(description: str | None, steps: int) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("game", choices=GAMES)
    parser.add_argument("--steps", type=int, default=steps, help="steps to train for (default: %(default)s)")
    return parser.parse_args()


class Trained(Agent):
    """Any policy becomes a bidzoo agent by answering with probabilities."""

    def __init__(self, game: str, policy: Policy) -> None:
        super().__init__(make_game(game), "trained")
        self.policy = policy

    @torch.no_grad()
    def probabilities(self, observations: np.ndarray, masks: np.ndarray) -> np.ndarray:
        return self.policy(torch.tensor(observations), torch.tensor(masks).bool()).softmax(-1).numpy()


def report(game: str, steps: int, policy: Policy) -> None:
    agent = Trained(game, policy)
    result = measure(agent.game, agent, load("random", game), games=300)
    title = agent.game.result_kind.title
    print(f"After {steps:,} steps its {title} against random players is {result.payoff:.2f}.")
