"""Compiles each game and its computed agents once, or every test worker would do it."""

from bidzoo.agents import gym_env, load
from bidzoo.envs import GAMES
from bidzoo.eval import measure, measure_series
from bidzoo.support.workers import available_cores, map_on_cores


def play_once(game):
    gym_env(game, "random").reset(seed=0)
    agent = load("random", game)
    measure(agent.game, agent, agent, games=1)
    if "search" in agent.game.parts.computed:
        searcher = load("search", game, max_turns=20)
        measure(searcher.game, searcher, searcher, games=1)
    if "adaptive" in agent.game.parts.computed:
        measure_series(agent.game, load("adaptive", game), load("crowd/shaky", game), games=3, series=3)


if __name__ == "__main__":
    list(map_on_cores(min(available_cores(), len(GAMES)), play_once, GAMES))
