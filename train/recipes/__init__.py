"""What the trainer knows about each game."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from bidzoo.agents import Agent, load_for
from bidzoo.agents.heuristics.base import Heuristic
from bidzoo.envs import Game, InputError, Position
from bidzoo.support.arrays import Array
from bidzoo.train.recipes.dice import Dice

Knots = Mapping[str, Sequence[float]]


class Variety(NamedTuple):
    """What a general network is trained over."""

    rules: Callable[[Game[Any], Dice], dict[str, Any]]
    """Options in place of the game's own: `players`, all that have one entry a seat, and any others."""
    position: Callable[[Game[Any], np.random.Generator], Position]
    """One to start from, which need not be likely."""
    settings: Mapping[str, Any]
    shorten: Callable[[Game[Any], Array], None] | None = None
    """Changes observations in place, to what a short view would give."""


class Recipe(NamedTuple):
    knots: Callable[[Game[Any]], Knots]
    """For patterns of observation names: where the network's inputs cut that fact into ranges."""
    ignored: tuple[str, ...]
    """Patterns of observation names that are not worth their cost to the network."""
    settings: Mapping[str, Any]
    """The game's own defaults."""
    sparring: tuple[type[Heuristic], ...] = ()
    """Opponents besides `random` and the heuristics."""
    variety: Variety | None = None
    by_rules: Callable[[Game[Any]], Mapping[str, Any]] = lambda _: {}
    """Settings that suit some rules only, laid over the others."""


def recipe_for(game: Game[Any]) -> Recipe:
    """A game without a recipe is trained on its plain observation."""
    return game.part("recipe") or Recipe(lambda _: {}, ignored=(), settings={})


def variety_for(game: Game[Any]) -> Variety:
    game.require("architecture", "Training for any rules")
    if variety := recipe_for(game).variety:
        return variety
    raise InputError(f"Training for any rules needs a recipe that draws them, and {game.id} has none.")


def load_opponent(name: str, game: Game[Any]) -> Agent:
    partners = {partner.label: partner for partner in recipe_for(game).sparring}
    return partners[name](game) if name in partners else load_for(name, game)
