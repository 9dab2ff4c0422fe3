"""An agent that searches from its view alone: it deals the unknowns many times, and plays each deal out."""

import argparse

import numpy as np

from bidzoo.agents import Agent, Decisions, SeatedAgent, load
from bidzoo.envs import GAMES, Batch, Position
from bidzoo.eval.benchmark import measure
from bidzoo.support.arrays import Array

MOST_ACTIONS = 12  # of a long list of bids, only the first few are tried


class Rollouts(SeatedAgent):
    """Takes the action that does best if everyone plays like `model` afterwards."""

    def __init__(self, model: Agent, deals: int) -> None:
        super().__init__(model.game, "rollouts")
        self.model, self.deals, self.rng = model, deals, np.random.default_rng(0)

    def decide(self, asked: Decisions) -> Array:
        chances = np.zeros(asked.masks.shape, np.float32)
        for row, mask in enumerate(asked.masks):
            actions = np.flatnonzero(mask)[:MOST_ACTIONS]
            chances[row, self.search(asked.view(row), actions) if len(actions) > 1 else actions[0]] = 1
        return chances

    def search(self, view: Position, actions: Array) -> int:
        # A view holds no seed, so each seed deals another game that fits it.
        dealer = Batch(self.game, self.deals)
        seat = dealer.reset(seed=self.rng.integers(2**53), view=view).seat[0]
        deals = [dealer.snapshot(row) for row in range(self.deals)]

        # Every action meets the same deals.
        children = [deal.child(action) for action in actions for deal in deals]
        batch = Batch(self.game, len(children), autoreset=False, illegal="raise")
        step, rows = batch.reset(snapshots=children), np.arange(len(children))
        while (going := ~step.done).any():
            rows, moves = rows[going], self.model.sample(step.observation, step.action_mask, self.rng)[going]
            step = batch.step(moves, only=rows)
        shares = [batch.snapshot(row).result()[seat] for row in range(batch.size)]
        return actions[np.reshape(shares, (len(actions), self.deals)).mean(axis=1).argmax()]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", choices=GAMES)
    parser.add_argument("--games", type=int, default=12, help="games to play (default: %(default)s)")
    parser.add_argument("--deals", type=int, default=32, help="rollouts an action (default: %(default)s)")
    args = parser.parse_args()

    rival = load("random", args.game, players=3)
    result = measure(rival.game, Rollouts(rival, args.deals), rival, games=args.games)
    print(f"The search wins {result.win_share:.0%} against two random players; 33% is fair.")
