"""Compiles both games once, so that the test workers do not each do it at the same time."""

from bidzoo.agents import gym_env, load
from bidzoo.envs import GAMES
from bidzoo.eval.benchmark import measure
from bidzoo.support.workers import available_cores, map_on_cores


def play_once(game):
    gym_env(game, "random").reset(seed=0)
    agent = load("random", game)
    measure(agent.game, agent, agent, games=1)


if __name__ == "__main__":
    list(map_on_cores(min(available_cores(), len(GAMES)), play_once, GAMES))
