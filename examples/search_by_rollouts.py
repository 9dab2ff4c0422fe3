"""A player that searches from its view alone: it deals the unknowns many times, and plays each deal out."""

import argparse

import numpy as np

from bidzoo.agents import Agent, load
from bidzoo.envs import GAMES, AecGame, Batch, Position


def search(view: Position, actions: list[int], model: Agent, deals: int, rng: np.random.Generator) -> int:
    """The action that does best if everyone plays like `model` afterwards."""
    # A view holds no seed, so each seed deals another game that fits it.
    dealer = Batch(model.game, deals)
    seat = dealer.reset(seed=rng.integers(2**53), positions=[view] * deals).seat[0]
    # Every action meets the same deals.
    batch = Batch(model.game, len(actions) * deals, autoreset=False, illegal="raise")
    batch.restore(np.tile(dealer.states, len(actions)))
    step = batch.step(np.repeat(actions, deals))
    rewards = step.rewards[:, seat].copy()
    while not step.done.all():
        step = batch.step(model.sample(step.observation, step.action_mask, rng))
        rewards += step.rewards[:, seat]
    return actions[rewards.reshape(len(actions), deals).mean(axis=1).argmax()]


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("game", choices=GAMES)
parser.add_argument("--games", type=int, default=30, help="games to play (default: %(default)s)")
parser.add_argument("--deals", type=int, default=64, help="rollouts for each action (default: %(default)s)")
args = parser.parse_args()

# Five states make a campaign short enough to search to its end.
rules = {"states": ["CO", "KS", "NM", "UT", "WY"]} if args.game == "presidency" else {}
rival, rng = load("random", args.game, **rules), np.random.default_rng(0)
env, total = AecGame(rival.game, illegal="raise"), 0.0
for seed in range(args.games):
    env.reset(seed=seed)
    for agent in env.agent_iter():
        seen, reward, terminated, _, _ = env.last()
        total += reward if agent == "player_0" else 0
        if terminated:
            env.step(None)
        elif agent == "player_0":
            env.step(search(env.view(agent), list(env.legal_actions(agent).values()), rival, args.deals, rng))
        else:
            env.step(rival.act(seen, rng))

share = (2 * total / args.games + 1) / 3
print(f"In {args.games} games the search wins {share:.0%} against two random players; 33% is fair.")
