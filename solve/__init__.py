"""Ground truth for the Paper auction: equilibria, and exactly how beatable an agent is."""

from bidzoo.solve.equilibrium.stages import TooLargeError
from bidzoo.solve.responses.leaks import Leak
from bidzoo.solve.responses.response import BestResponse, best_response, has_exact_answer, map_game
from bidzoo.solve.solving import Solution, solve
from bidzoo.solve.strategy import load_strategy

__all__ = [
    "BestResponse",
    "Leak",
    "Solution",
    "TooLargeError",
    "best_response",
    "has_exact_answer",
    "load_strategy",
    "map_game",
    "solve",
]
