"""Every game, by name and version: those that `register` is given, and those of installed packages."""

import functools
import importlib.metadata
import re
import warnings
from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

import gymnasium
import pettingzoo

from bidzoo.envs.adapters.makers import Makers
from bidzoo.envs.game import Game, game_id
from bidzoo.support import fields
from bidzoo.support.errors import InputError, shown

ENTRY_POINT_GROUP = "bidzoo.games"

GameType = TypeVar("GameType", bound=type[Game[Any]])

_VERSIONED = re.compile(r"(.*)[-_]v(\d{1,9})", re.IGNORECASE)
_registered: dict[str, type[Game[Any]]] = {}
_unopened = list(importlib.metadata.entry_points(group=ENTRY_POINT_GROUP))
_announced: set[str] = set()


class Registry(Mapping[str, type[Game[Any]]]):
    """The games' classes, by id. Installed games load at the first look, since they import this package."""

    def __getitem__(self, wanted: str) -> type[Game[Any]]:
        _load_installed()
        return _registered[wanted]

    def __setitem__(self, wanted: str, game: type[Game[Any]]) -> None:
        _registered[wanted] = register(game)

    def __iter__(self) -> Iterator[str]:
        _load_installed()
        return iter(_registered)

    def __len__(self) -> int:
        _load_installed()
        return len(_registered)


GAMES = Registry()


def register(game: GameType) -> GameType:
    """Make a game known to this process under its name and version. It also works as a decorator."""
    if not isinstance(game, type) or not issubclass(game, Game):
        raise fields.wrong("A game to register", "a subclass of Game", game)
    needed = ("name", "version", "title", "options_type", "state_protocol", "position_fields", "kernels")
    if missing := [*(name for name in needed if not hasattr(game, name)), *sorted(game.__abstractmethods__)]:
        raise InputError(f"The game {game.__qualname__} has no {missing[0]}.")
    if not re.fullmatch(r"[a-z][a-z0-9_]*", str(game.name)) or _VERSIONED.fullmatch(game.name):
        raise fields.wrong("A game's name", "a lower-case word such as my_game, with no version", game.name)
    fields.whole(game.version, "A game's version", 0, 10**6)
    holder = _registered.get(game.id, game)
    if _path(holder) != _path(game):  # a notebook may define the same class again
        raise InputError(f"{game.id} is already the game {_path(holder)}; give this one its own version.")
    _registered[game.id] = game
    _announce(game.id)
    return game


def game_type(name: str) -> type[Game[Any]]:
    """The class that "name-vN" stands for. A bare name means version 0."""
    wanted = _standard_id(name) if isinstance(name, str) else name
    if isinstance(wanted, str) and wanted not in GAMES:
        bare, version = _split(wanted)
        if others := [game.id for game in GAMES.values() if game.name == bare]:
            raise InputError(f"There is no version {version} of {bare}, only {', '.join(others)}.")
    return GAMES[fields.one_of(wanted, "game", GAMES)]


def make_game(name: str, /, **options: Any) -> Game[Any]:
    """The game called `name` or "name-vN", under these options."""
    return game_type(name)(**options)


def stored_game(stored: Mapping[str, Any]) -> Game[Any]:
    """The game that a file names with `game`, and perhaps `version` and `rules`."""
    name, rules = stored["game"], stored.get("rules", {})
    if not isinstance(rules, Mapping):
        raise fields.wrong("rules", "a table of the game's options", rules)
    if "version" in stored and isinstance(name, str):
        version = fields.whole(stored["version"], "version", 0, 10**6)
        if _VERSIONED.fullmatch(name) and _split(name)[1] != version:
            raise InputError(f"The game {shown(name)} does not agree with version = {version}.")
        name = game_id(_split(name)[0], version)
    return make_game(name, **rules)


def part_by_game(part: str) -> dict[str, Any]:
    """One optional part of each game that has it."""
    return {name: game.part(part) for name, game in GAMES.items() if getattr(game.parts, part)}


def announce_installed() -> None:
    """Give PettingZoo and Gymnasium the installed games' ids, their entry points' names. Import none."""
    for entry in _unopened:
        _announce(_standard_id(entry.name))


def _load_installed() -> None:
    while _unopened:
        entry = _unopened.pop(0)
        try:
            register(entry.load())
        except Exception as error:  # one broken package must not take the other games with it
            warnings.warn(f"The installed game {entry.name} is left out: {error!r}", stacklevel=3)


def _announce(wanted: str) -> None:
    if wanted not in _announced:
        _announced.add(wanted)
        name = "bidzoo/{}-v{}".format(*_split(wanted))
        pettingzoo.register("aec", name, functools.partial(_make_env, wanted, "env"))
        pettingzoo.register("parallel", name, functools.partial(_make_env, wanted, "parallel_env"))
        # The environment makes its own checks, and wrappers would hide its action_masks().
        unwrapped: dict[str, Any] = {"order_enforce": False, "disable_env_checker": True}
        gymnasium.register(
            name,
            "bidzoo.agents.versus.gym:gym_env",
            vector_entry_point="bidzoo.agents.versus.vector:vector_env",
            kwargs={"game": wanted},
            **unwrapped,
        )


def _make_env(wanted: str, maker: str, /, **arguments: Any) -> Any:
    return getattr(Makers(game_type(wanted)), maker)(**arguments)


def _split(name: str) -> tuple[str, int]:
    found = _VERSIONED.fullmatch(name.strip())
    return (found[1], int(found[2])) if found else (name, 0)


def _standard_id(name: str) -> str:
    return game_id(*_split(name))


def _path(game: type) -> str:
    return f"{game.__module__}:{game.__qualname__}"
