"""Ground truth for the Paper auction: equilibria, and exactly how beatable an agent is."""

from bidzoo.agents.equilibrium.stages import TooLargeError
from bidzoo.eval.exact.leaks import Leak
from bidzoo.eval.exact.response import BestResponse, best_response, has_exact_answer
from bidzoo.eval.exact.solving import Solution, solve

__all__ = ["BestResponse", "Leak", "Solution", "TooLargeError", "best_response", "has_exact_answer", "solve"]
