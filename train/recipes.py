"""What the trainer knows about each game."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from bidzoo.envs import Game

Knots = Mapping[str, Sequence[float]]


class Recipe(NamedTuple):
    knots: Callable[[Game[Any]], Knots]
    """For patterns of observation names: where the network's inputs cut that fact into ranges."""
    ignored: tuple[str, ...]
    """Patterns of observation names that are not worth their cost to the network."""
    settings: Mapping[str, Any]
    sparring: tuple[str, ...] = ()
    """Opponents besides `random` and the heuristics."""


def _every_unit(most: int, ranges: int) -> list[float]:
    return list(np.linspace(0, most, min(most, ranges) + 1))


def _paper_auction_knots(game: Game[Any]) -> Knots:
    # One token or point more than a rival decides a game, so the network must see them exactly.
    points = sum(game.options.prizes)
    tokens = _every_unit(max(game.options.tokens), 30)
    return {
        "*.tokens": tokens,
        "me.points": _every_unit(points * 2 // 3, 10),
        "rival*.points": _every_unit(points * 2 // 3, 10),
    }


def _presidency_knots(game: Game[Any]) -> Knots:
    # Ranges that widen make a ratio, such as a price a vote, nearly linear in the inputs.
    return {
        "lot.votes": (3, 4, 6, 9, 13, 20, 30, 54),
        "lowest_bid.owed": (0, 2.5, 5, 10, 15, 20, 30, 40, 55, 75, 100),
        "lowest_bid": (5, 7.5, 10, 12.5, 15, 20, 25, 30),
        "me.cash": (0, 15, 30, 50, 80, 130),
        "unowned.votes": (0, 20, 60, 150),
        "unowned.states": (1, 2, 4, 8),
    }


_RECIPES = {
    "paper_auction": Recipe(_paper_auction_knots, ignored=(), settings={}, sparring=("wildcard",)),
    "presidency": Recipe(
        _presidency_knots,
        ignored=("map.*", "rival*.accuracy.*"),
        settings={
            "warm_up": 0.1,
            "tables": 8192,
            "learning_rate": 0.003,
            "gae_lambda": 0.85,
            "entropy": 0.04,
            "final_entropy": 0.008,
            "pull": 0,
            "solidarity": 0,
        },
    ),
}


def recipe_for(game: Game[Any]) -> Recipe:
    """A game without a recipe is trained on its plain observation."""
    return _RECIPES.get(game.name, Recipe(lambda _: {}, ignored=(), settings={}))
