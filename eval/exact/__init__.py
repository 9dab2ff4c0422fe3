"""Ground truth for the Paper auction: equilibria, and exactly how beatable an agent is."""

from bidzoo.eval.exact.leaks import Leak
from bidzoo.eval.exact.response import BestResponse, best_response, has_exact_answer

__all__ = ["BestResponse", "Leak", "best_response", "has_exact_answer"]
