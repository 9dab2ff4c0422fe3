"""What decides a training run, and its TOML form."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import tomli_w
from pydantic import Field, InstanceOf, model_validator

from bidzoo.envs import Game, InputError
from bidzoo.envs.engine.chance import SEED_RANGE
from bidzoo.envs.registry import stored_game
from bidzoo.support import fields
from bidzoo.support.files import read_toml
from bidzoo.support.formats import check_format
from bidzoo.support.validation import Schema
from bidzoo.train.league.settings import Settings

FORMAT = 2
MAX_STEPS, MAX_MINUTES = 10**13, 10**6
_NONE = "none"  # TOML has no null


class Config(Schema):
    """A whole run."""

    game: InstanceOf[Game[Any]]
    """The game under the run's own rules."""
    settings: Settings
    """The trainer's settings."""
    seed: int = Field(0, ge=0, lt=SEED_RANGE)
    """Decides the deals, the first weights and every action that is drawn."""
    steps: int | None = Field(None, ge=1, le=MAX_STEPS)
    """The run's length in decisions of the learner."""
    minutes: float | None = Field(None, ge=0.001, le=MAX_MINUTES)
    """In place of `steps`: its length in time spent training."""

    @model_validator(mode="after")
    def _has_one_length(self) -> Self:
        if (self.steps is None) == (self.minutes is None):
            raise InputError("A run needs either steps or minutes.")
        return self

    @property
    def length(self) -> dict[str, Any]:
        """Its `steps` or its `minutes`, by name."""
        return self.model_dump(include={"steps", "minutes"}, exclude_none=True)

    def progress(self, steps: int, seconds: float) -> float:
        """From 0 to 1, after so much training."""
        return min(seconds / 60 / self.minutes if self.minutes else steps / (self.steps or 1), 1)

    @classmethod
    def read(cls, given: Mapping[str, Any]) -> Self:
        """From the plain form that `as_document` gives. Only `game` and a length are needed."""
        check_format(given.get("format", FORMAT), FORMAT, "The config")
        keys = ("format", "game", "version", "seed", "steps", "minutes", "rules", "settings")
        fields.mapping(given, "config", keys)
        if "game" not in given:
            raise InputError("Name a game, or a config that names one.")
        game = stored_game({**given, "rules": _swap(table(given, "rules"), _NONE, None)})
        settings = Settings.read(game, table(given, "settings"))
        plain = {key: given[key] for key in ("seed", "steps", "minutes") if key in given}
        return cls.validated({"game": game, "settings": settings, **plain}, "run's")

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls.read(read_config(path))

    def as_document(self) -> dict[str, Any]:
        """Every setting is spelled out, so that a later change of defaults cannot change the run."""
        return {
            "format": FORMAT,
            "game": self.game.name,
            "version": self.game.version,
            "seed": self.seed,
            **self.length,
            "rules": {"players": self.game.players} | _swap(self.game.options.changed(), None, _NONE),
            "settings": self.settings.model_dump(),
        }

    def as_toml(self) -> str:
        return tomli_w.dumps(self.as_document())


def read_config(path: Path) -> dict[str, Any]:
    """A config file in its plain form. An agent's file is looked for beside it first."""
    document = read_toml(path, "config")
    settings = dict(table(document, "settings"))

    def locate(name: Any) -> Any:
        if isinstance(name, list):
            return [locate(entry) for entry in name]
        beside = isinstance(name, str) and "." in name and os.path.isfile(path.parent / name)
        return os.path.abspath(path.parent / name) if beside else name

    located = {key: locate(settings[key]) for key in ("start", "opponents") if key in settings}
    return document | {"settings": settings | located}


def table(document: Mapping[str, Any], key: str) -> Mapping[str, Any]:
    entries = document.get(key, {})
    if not isinstance(entries, Mapping):
        raise fields.wrong(key, "a table of names and values", entries)
    return entries


def as_flag(value: object) -> str:
    """A value as `--set` and `--rule` take it."""
    if isinstance(value, list | tuple):
        return ",".join(map(as_flag, value))
    return value if isinstance(value, str) else json.dumps(value, separators=(",", ":"))


def _swap(rules: Mapping[str, Any], old: str | None, new: str | None) -> dict[str, Any]:
    """Replace a value in the lists that some rules hold, one entry a seat."""
    return {
        name: [new if entry == old else entry for entry in value] if isinstance(value, list) else value
        for name, value in rules.items()
    }
