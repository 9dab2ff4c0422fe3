"""What a season pins: the game and its rules, the deals, the limits, the references and the ranking."""

import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Self

import numpy as np
from pydantic import ConfigDict, Field, StrictBool, field_serializer, field_validator, model_validator

from bidzoo.envs import Game, InputError
from bidzoo.envs.engine.chance import SEED_RANGE
from bidzoo.envs.registry import game_type, stored_game
from bidzoo.support import fields
from bidzoo.support.arrays import Array
from bidzoo.support.errors import shown, unknown
from bidzoo.support.files import read_toml
from bidzoo.support.formats import check_format
from bidzoo.support.validation import Schema

FORMAT = 1
STANDARD = "standard"
DEFAULT_DEALS = 100
MAX_DEALS = 10**6
MAX_SEED = 2**128 - 1
MAX_SERIES = 1000
RATING = "rating"
RANKINGS = (RATING, "win_share", "payoff")

Line = Annotated[str, Field(max_length=1000)]


class Limits(Schema):
    model_config = ConfigDict(frozen=True, strict=True)

    move_seconds: float = Field(default=1.0, ge=0.001, le=3600)
    """The wall time that one answer may take."""
    start_seconds: float = Field(default=5.0, ge=0, le=3600)
    """Added to the first move of a program's process."""
    memory_mb: int = Field(default=2048, ge=512, le=2**20, strict=False)
    """For each process, on Linux."""
    game_seconds: float | None = Field(default=None, ge=0.001, le=10**6)
    """The time bank, for all the moves of one seat in one game."""


class Season(Schema):
    model_config = ConfigDict(frozen=True, arbitrary_types_allowed=True)

    format: int = FORMAT
    """Of the season file."""
    name: Line = ""
    """For the leaderboard's heading."""
    game: Game[Any]
    """Given by its name."""
    version: int
    """The game's."""
    rules: dict[str, Any]
    """The game's options."""
    deals: int = Field(default=DEFAULT_DEALS, ge=1, le=MAX_DEALS)
    """For each pairing. It is rounded up to whole series."""
    seed: int = Field(ge=0, le=MAX_SEED)
    """Decides the deals."""
    references: tuple[Line, ...] = Field(default=(), max_length=50)
    """The agents that everyone is measured against, each as SPEC or NAME=SPEC."""
    limits: Limits = Field(default_factory=Limits)
    """For all but built-in agents."""
    series: int = Field(default=1, ge=1, le=MAX_SERIES)
    """How many deals in a row a table plays with its memories kept."""
    shared_deals: StrictBool = False
    """Whether programs and modules meet the deals of all other pairings, at the cost of many more starts."""
    rank_by: str
    """The rating, or else the result against the references: "win_share" or "payoff"."""
    sandbox: StrictBool = Field(default=True, exclude=True)
    """Whether programs and modules get a sandbox. It holds for one run, so an arena file never keeps it."""

    @classmethod
    def read(cls, given: Mapping[str, Any]) -> Self:
        """From the keys of a season file, of which `game` and `seed` must be there."""
        season = cls.validated(given, "season key")
        if (deals := -(-season.deals // season.series) * season.series) > MAX_DEALS:
            raise InputError(f"{season.deals:,} deals in series of {season.series} pass {MAX_DEALS:,}.")
        season.check_ranking(season.rank_by)
        return season.model_copy(update={"deals": deals})

    @model_validator(mode="before")
    @classmethod
    def _make_game(cls, given: Mapping[str, Any]) -> dict[str, Any]:
        check_format(given.get("format", FORMAT), FORMAT, "The season")
        if stray := next((key for key in given if key not in cls.model_fields), None):
            raise unknown("season key", stray, cls.model_fields)
        if "game" not in given:
            raise InputError('The season does not name its game, as in game = "presidency".')
        game = stored_game(given)
        usual = RATING if game.result_kind.has_winners else game.result_kind.key
        rank_by = fields.one_of(given.get("rank_by", usual), "rank_by", RANKINGS)
        return {
            **given,
            "game": game,
            "version": game.version,
            "rules": game.options.as_json(),
            "rank_by": rank_by,
        }

    @field_validator("limits", mode="before")
    @classmethod
    def _read_limits(cls, given: object) -> Limits:
        return Limits.validated(fields.mapping(given, "limits", Limits.model_fields), "limit")

    @field_serializer("game")
    def _name_game(self, game: Game[Any]) -> str:
        return game.name

    def check_ranking(self, rank_by: str) -> None:
        kind = self.game.result_kind
        if rank_by != kind.key and not (rank_by == RATING and kind.has_winners):
            raise InputError(
                f"The results of {self.game.id} are a {kind.title}, so it has no ranking by {rank_by}."
            )
        if rank_by == kind.key and kind.has_winners and not self.references:
            raise InputError("Ranking by win share needs references, and this season has none.")

    def as_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json")

    def amended(self, given: Mapping[str, Any], where: Path) -> Self:
        """This stored season, if all that is `given` agrees with it. Only the number of deals may grow."""
        stored = self.as_json()
        if (name := game_type(given.get("game", self.game.id)).id) != self.game.id:
            raise InputError(f"{where} holds games of {self.game.id}, not {name}; use another file.")
        wanted = self.read(overlaid(stored, given) | {"rules": given.get("rules", stored["rules"])})
        asked = _flat(wanted.as_json())
        for key, value in _flat(stored).items():
            if asked[key] != value and not (key == "deals" and asked[key] > value):
                difference = (
                    "another seed" if key == "seed" else f"{key}={shown(value)}, not {shown(asked[key])}"
                )
                raise InputError(f"{where} holds a season with {difference}; use another file.")
        return wanted

    def seeds(self, deals: Iterable[int], pack: str = "") -> Array:
        """A keyed hash, so that knowing some deals' seeds says nothing of the others'.

        Each `pack` has deals of its own. The one without a name is the pack that pairings share.
        """
        secret, mark = self.seed.to_bytes(16, "little"), pack.encode()
        digests = (hashlib.blake2b(mark + b"%d" % deal, key=secret, digest_size=8).digest() for deal in deals)
        return np.frombuffer(b"".join(digests), "<u8").astype(np.uint64) % np.uint64(SEED_RANGE)

    def public(self, longest_series: int) -> Self:
        """The same, with a seed that is no secret: for games that do not count."""
        return self.model_copy(update={"seed": 0, "series": min(self.series, longest_series)})


def season_path(name: str, game: str) -> Path:
    if name != STANDARD:
        return Path(name)
    standard: Path = game_type(game).require("season", f"--season {STANDARD}")
    return standard


def pinned_by(name: str, game: str) -> tuple[dict[str, Any], Path]:
    """The keys of `--season NAME` for the game with this id, and the folder from which its paths count."""
    path = season_path(name, game)
    pinned = read_season_file(path)
    if name == STANDARD:  # a later version of a game may name its predecessor's file
        pinned |= {"game": game, "version": game_type(game).version}
    if pinned["game"] != game:
        raise InputError(f"{path} is a season of {pinned['game']}, not {game}.")
    return pinned, path.parent


def read_season_file(path: Path) -> dict[str, Any]:
    """Its keys, once they are known to be sound."""
    given = read_toml(path, "season file")
    try:
        return {"rules": {}} | given | {"game": Season.read({"seed": 0} | given).game.id}
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def overlaid(below: Mapping[str, Any], above: Mapping[str, Any]) -> dict[str, Any]:
    """Two sets of season keys as one. The tables `rules` and `limits` are merged entry by entry."""
    both = [table for table in ("rules", "limits") if table in below and table in above]
    return {**below, **above} | {table: {**below[table], **above[table]} for table in both}


def _flat(keys: dict[str, Any]) -> dict[str, Any]:
    return {**keys["rules"], **keys["limits"], **keys, "rules": None, "limits": None}
