"""What the trainer knows about each game."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from bidzoo.agents import Agent, load_for
from bidzoo.agents.heuristics.base import Heuristic
from bidzoo.envs import Game

Knots = Mapping[str, Sequence[float]]


class Recipe(NamedTuple):
    knots: Callable[[Game[Any]], Knots]
    """For patterns of observation names: where the network's inputs cut that fact into ranges."""
    ignored: tuple[str, ...]
    """Patterns of observation names that are not worth their cost to the network."""
    settings: Mapping[str, Any]
    sparring: tuple[type[Heuristic], ...] = ()
    """Opponents besides `random` and the heuristics."""


def recipe_for(game: Game[Any]) -> Recipe:
    """A game without a recipe is trained on its plain observation."""
    return game.part("recipe") or Recipe(lambda _: {}, ignored=(), settings={})


def load_opponent(name: str, game: Game[Any]) -> Agent:
    partners = {partner.label: partner for partner in recipe_for(game).sparring}
    return partners[name](game) if name in partners else load_for(name, game)
