"""The game, version and rules that a stored agent was made for."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from bidzoo.envs import Game, InputError
from bidzoo.support.arrays import Array
from bidzoo.support.errors import shown

HOW_TO_SAVE = "`bidzoo.train.save_agent(model, path, game)` writes one"
MAX_BYTES = 64 * 2**20


def stamp_of(game: Game[Any]) -> dict[str, Any]:
    rules = game.options.as_json()
    del rules["reward"]  # it changes what a learner is paid, not how the game is played
    return {"game": game.name, "version": game.version, "rules": rules}


def known_columns(made_for: Game[Any], game: Game[Any]) -> Array | None:
    """Where `game` shows what `made_for` does. None unless it is that game with more history."""
    less, more = stamp_of(made_for), stamp_of(game)
    for option in game.options.observation_only:
        less["rules"][option] = more["rules"][option]
    places = {element: column for column, element in enumerate(game.elements)}
    if less != more or not places.keys() >= set(made_for.elements):
        return None
    return np.array([places[element] for element in made_for.elements])


def check_stamp(stored: Mapping[str, Any], game: Game[Any], name: str) -> Game[Any]:
    """Refuse an agent that was made for another game, version or rules, and say what differs.

    Returns the game that it was made for: `game`, or the same with less history in its observations.
    """
    wanted = stamp_of(game)
    if stored.get("game") != game.name:
        raise InputError(f"{name} plays {shown(stored.get('game'))}, not {game.name!r}.")
    if stored.get("version") != game.version:
        raise InputError(
            f"{name} plays version {shown(stored.get('version'))} of {game.name}, not {game.version}."
        )
    if not isinstance(stored.get("rules"), Mapping):
        raise InputError(f"{name} does not record its rules.")
    try:  # reading them gives an option that is newer than the file its default
        rules = game.options_type.read(stored["rules"]).as_json()
    except InputError as error:
        raise InputError(f"{name} records rules that this bidzoo cannot read. {error}") from None
    differing = [rule for rule, value in wanted["rules"].items() if rules[rule] != value]
    if not differing:
        return game
    if set(differing) <= set(game.options.observation_only):
        made_for = type(game)(**rules | {"reward": game.options.reward})
        if known_columns(made_for, game) is not None:
            return made_for
    if "players" in differing:  # the per-seat options then differ too, which says nothing more
        differing = ["players"]
    made, asked = (
        ", ".join(f"{rule}={shown(source.get(rule))}" for rule in differing)
        for source in (rules, wanted["rules"])
    )
    raise InputError(f"{name} was made for {made}, but this game has {asked}.")
