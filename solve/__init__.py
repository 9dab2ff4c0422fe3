"""Ground truth: the Paper auction's equilibria, and exactly how beatable an agent is."""

from typing import Any

from bidzoo.agents.base import Agent
from bidzoo.agents.outside.checks import vetted
from bidzoo.envs import Game
from bidzoo.solve.equilibrium.stages import TooLargeError
from bidzoo.solve.private_values import PayoffResponse
from bidzoo.solve.responses import response
from bidzoo.solve.responses.leaks import Leak
from bidzoo.solve.responses.response import BestResponse, map_game
from bidzoo.solve.solving import Solution, solve
from bidzoo.solve.strategy import load_strategy
from bidzoo.solve.workers import OnProgress
from bidzoo.support import fields

__all__ = [
    "BestResponse",
    "Leak",
    "PayoffResponse",
    "Solution",
    "TooLargeError",
    "best_response",
    "has_exact_answer",
    "load_strategy",
    "map_game",
    "solve",
]


def best_response(
    agent: Agent,
    *,
    gap: float | None = None,
    minutes: float | None = None,
    threads: int | None = None,
    on_progress: OnProgress | None = None,
) -> BestResponse | PayoffResponse:
    """The best response to copies of `agent`, by its game's solver. Raises TooLargeError if none fits.

    Args:
        agent: Its probabilities must depend on the observation alone.
        gap: In the Paper auction, settle for bounds this close, which is often much quicker.
        minutes: How long bounds may be narrowed, 5 by default. An exact answer is never cut short.
        threads: The most that it may use; by default one a core.
        on_progress: Gets the part of the work that is done.
    """
    if not isinstance(agent, Agent):
        raise fields.wrong("agent", "an Agent, as bidzoo.agents.load returns", agent)
    found: BestResponse | PayoffResponse = _responses(vetted(agent).game).best_response(
        agent, gap=gap, minutes=minutes, threads=threads, on_progress=on_progress
    )
    return found


def has_exact_answer(game: Game[Any]) -> bool:
    """Whether its solver covers these rules. The size is another matter."""
    return bool(_responses(game).has_exact_answer(game))


def _responses(game: Game[Any]) -> Any:
    """This package is itself the Paper auction's solver, which also refuses the games that have none."""
    return response if game.parts.solver in (None, __name__) else game.part("solver")
