"""What decides a training run, and its TOML form."""

import dataclasses
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import tomli_w

from bidzoo.agents.heuristics import roster_of
from bidzoo.envs import Game, InputError
from bidzoo.envs.engine.chance import SEED_RANGE
from bidzoo.envs.registry import stored_game
from bidzoo.support import fields
from bidzoo.support.errors import unknown
from bidzoo.support.files import read_toml
from bidzoo.support.formats import check_format
from bidzoo.train.league.general.draws import read_ranges
from bidzoo.train.recipes import recipe_for, variety_for

FORMAT = 2
OLD_NAMES = {"pull": "kl_coef", "whim": "opponent_noise", "solidarity": "team_spirit"}  # of format 1
MAX_STEPS, MAX_MINUTES = 10**13, 10**6
MAX_ROLLOUT_BYTES = 2**32
_NONE = "none"  # TOML has no null


def _within(default: float, low: float, high: float) -> Any:
    return dataclasses.field(default=default, metadata={"range": (low, high)})


@dataclasses.dataclass
class Settings:
    """The trainer's knobs, which docs/training.md explains. A game's recipe overrides some defaults."""

    start: str = "expert"
    warm_up: float = _within(0.05, 0, 1)
    layers: tuple[int, ...] = (128, 128)
    critic_layers: tuple[int, ...] = (128, 64)

    tables: int = _within(4096, 1, 2**20)
    horizon: int = _within(16, 1, 4096)
    minibatch: int = _within(2048, 16, 2**20)
    epochs: int = _within(1, 1, 100)
    learning_rate: float = _within(0.004, 0, 1)
    gae_lambda: float = _within(0.9, 0, 1)
    entropy: float = _within(0.1, 0, 10)
    final_entropy: float = _within(0.03, 0, 10)
    kl_coef: float = _within(0.1, 0, 10)
    averaging: float = _within(0.08, 0.0001, 1)
    thinning: float = _within(0.85, 0, 1)

    opponents: tuple[str, ...] = ()
    opponent_noise: float = _within(0.12, 0, 1)
    snapshots: int = _within(4, 1, 64)
    self_tables: float = _within(0.4, 0, 1)
    opponent_tables: float = _within(0.3, 0, 1)
    snapshot_tables: float = _within(0.1, 0, 1)
    mixed_tables: float = _within(0.1, 0, 1)
    exploiter_tables: float = _within(0.1, 0, 1)
    team_spirit: float = _within(0.5, 0, 1)

    threads: int = _within(1, 1, 256)
    checkpoint_seconds: float = _within(30, 0, 86_400)

    plain_moves: bool = False
    general: bool = False
    drawn_rules: float = _within(0, 0, 1)
    ranges: dict[str, tuple[float, float]] = dataclasses.field(default_factory=dict)
    revisits: float = _within(0, 0, 0.99)
    drawn_positions: float = _within(0, 0, 1)
    short_views: float = _within(0, 0, 1)

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            if limits := field.metadata.get("range"):
                check = fields.whole if field.type is int else fields.number
                setattr(self, field.name, check(getattr(self, field.name), field.name, *limits))
        self.start = _name(self.start, "start")
        self.opponents = tuple(
            _name(name, "Each opponent") for name in _several(self.opponents, "opponents", 64)
        )
        for name in ("layers", "critic_layers"):
            widths = _several(getattr(self, name), name, 8)
            setattr(self, name, tuple(fields.whole(width, f"Each of {name}", 1, 1024) for width in widths))
        self.plain_moves = fields.flag(self.plain_moves, "plain_moves")
        self.general = fields.flag(self.general, "general")
        for name in ("drawn_rules", "ranges", "revisits", "drawn_positions", "short_views"):
            if getattr(self, name) and not self.general:
                raise InputError(f"{name} is a setting of a general network, so it needs general=true.")
        if not any(self.table_shares):
            raise InputError("At least one kind of table must have a share above 0.")

    @property
    def table_shares(self) -> tuple[float, ...]:
        return (
            self.self_tables,
            self.opponent_tables,
            self.snapshot_tables,
            self.mixed_tables,
            self.exploiter_tables,
        )

    @classmethod
    def read(cls, game: Game[Any], given: Mapping[str, Any]) -> Self:
        given = {OLD_NAMES.get(name, name): value for name, value in given.items()}
        names = [field.name for field in dataclasses.fields(cls)]
        for name in given:
            if name not in names:
                raise unknown("setting", name, names)
        recipe = recipe_for(game)
        usual = {
            "opponents": (
                "random",
                *roster_of(game).trained_against,
                *(partner.label for partner in recipe.sparring),
            ),
            **recipe.settings,
        }
        if fields.flag(given.get("general", False), "general"):
            usual |= variety_for(game).settings
            given = {**given, "ranges": read_ranges(game, given.get("ranges", {}))}
        settings = cls(**{**usual, **given})
        # A row holds the network's inputs, which are seldom more than twice the observation, and a mask.
        needed = settings.tables * settings.horizon * 4 * (2 * game.observation_size + game.action_count)
        if needed > MAX_ROLLOUT_BYTES:
            raise InputError(
                f"tables × horizon would need about {needed / 2**30:,.0f} GB, "
                f"above the limit of {MAX_ROLLOUT_BYTES // 2**30} GB."
            )
        return settings


def _name(value: object, field: str) -> str:
    if not isinstance(value, str) or not value:
        raise fields.wrong(field, "the name or path of an agent", value)
    return value


def _several(value: Any, field: str, most: int) -> list[Any]:
    return fields.listing(value if fields.is_list(value) else [value], field, 1, most)


@dataclasses.dataclass
class Config:
    """A whole run. It lasts `steps` decisions of the learner, or `minutes`."""

    game: Game[Any]
    settings: Settings
    seed: int = 0
    steps: int | None = None
    minutes: float | None = None

    def __post_init__(self) -> None:
        self.seed = fields.whole(self.seed, "seed", 0, SEED_RANGE - 1)
        if (self.steps is None) == (self.minutes is None):
            raise InputError("A run needs either steps or minutes.")
        if self.steps is not None:
            self.steps = fields.whole(self.steps, "steps", 1, MAX_STEPS)
        else:
            self.minutes = fields.number(self.minutes, "minutes", 0.001, MAX_MINUTES)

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
        return cls(game, settings, given.get("seed", 0), given.get("steps"), given.get("minutes"))

    @classmethod
    def load(cls, path: Path) -> Self:
        return cls.read(read_config(path))

    def as_document(self) -> dict[str, Any]:
        """Every setting is spelled out, so that a later change of defaults cannot change the run."""
        length = {"minutes": self.minutes} if self.steps is None else {"steps": self.steps}
        return {
            "format": FORMAT,
            "game": self.game.name,
            "version": self.game.version,
            "seed": self.seed,
            **length,
            "rules": {"players": self.game.players} | _swap(self.game.options.changed(), None, _NONE),
            "settings": dataclasses.asdict(self.settings),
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


def _swap(rules: Mapping[str, Any], old: str | None, new: str | None) -> dict[str, Any]:
    """Replace a value in the lists that some rules hold, one entry a seat."""
    return {
        name: [new if entry == old else entry for entry in value] if isinstance(value, list) else value
        for name, value in rules.items()
    }
