"""A player that looks ahead from its own view, in any game, with any policy and value."""

from bidzoo.agents.search.agent import Search
from bidzoo.agents.search.dealer import Dealer
from bidzoo.agents.search.rollouts import Rollouts

__all__ = ["Dealer", "Rollouts", "Search"]
