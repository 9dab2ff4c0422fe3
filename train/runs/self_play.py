"""How an agent does at a table of its own copies, and so how near it is to an equilibrium."""

import contextlib

from bidzoo.agents import Agent
from bidzoo.eval.benchmark import measure_series
from bidzoo.eval.observers import Figures
from bidzoo.solve import TooLargeError
from bidzoo.solve.workers import OnProgress

_EXACT = ("payoff", "revenue", "efficiency", "utility_loss", "distance")


def self_play(
    agent: Agent, games: int, seed: int = 0, on_progress: OnProgress | None = None
) -> dict[str, float | None]:
    """Figures by name, in the game's units. They are exact if "utility_loss" is among them.

    Otherwise they are means over so many games. A game that is won gives only its own, such as revenue.
    """
    game, kind = agent.game, agent.game.result_kind
    if not kind.has_winners and game.parts.solver:
        with contextlib.suppress(TooLargeError):
            found = game.part("solver").best_response(agent, on_progress=on_progress)
            return {name: getattr(found, name) for name in _EXACT}
    figures = Figures(game)
    result = measure_series(game, agent, agent, games, 1, seed, observers=[figures])
    return ({} if kind.has_winners else {kind.key: result.payoff}) | figures.means()
