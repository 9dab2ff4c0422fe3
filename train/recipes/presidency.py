"""How Presidency is trained."""

from typing import Any

from bidzoo.envs import Game
from bidzoo.train.recipes import Knots, Recipe


def _knots(game: Game[Any]) -> Knots:
    # Ranges that widen make a ratio, such as a price a vote, nearly linear in the inputs.
    return {
        "lot.votes": (3, 4, 6, 9, 13, 20, 30, 54),
        "lowest_bid.owed": (0, 2.5, 5, 10, 15, 20, 30, 40, 55, 75, 100),
        "lowest_bid": (5, 7.5, 10, 12.5, 15, 20, 25, 30),
        "me.cash": (0, 15, 30, 50, 80, 130),
        "unowned.votes": (0, 20, 60, 150),
        "unowned.states": (1, 2, 4, 8),
    }


RECIPE = Recipe(
    _knots,
    ignored=("map.*", "rival*.accuracy.*"),
    settings={
        "warm_up": 0.1,
        "tables": 8192,
        "learning_rate": 0.003,
        "gae_lambda": 0.85,
        "entropy": 0.04,
        "final_entropy": 0.008,
        "kl_coef": 0,
        "team_spirit": 0,
    },
)
