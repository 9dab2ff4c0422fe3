"""What a season pins: the game and its rules, the deals, the limits, the references and the ranking."""

import dataclasses
import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np

from bidzoo.agents.outside.program import Limits
from bidzoo.envs import Game, InputError
from bidzoo.envs.engine.chance import SEED_RANGE
from bidzoo.envs.registry import game_type, stored_game
from bidzoo.support import fields
from bidzoo.support.arrays import Array
from bidzoo.support.errors import shown
from bidzoo.support.files import read_toml
from bidzoo.support.formats import check_format

FORMAT = 1
STANDARD = "standard"
DEFAULT_DEALS = 100
MAX_DEALS = 10**6
MAX_SEED = 2**128 - 1
MAX_REFERENCES = 50
MAX_SERIES = 1000
RANKINGS = ("rating", "win_share")
LIMIT_RANGES: dict[str, tuple[Any, Any]] = {
    "move_seconds": (0.001, 3600),
    "start_seconds": (0, 3600),
    "game_seconds": (0.001, 10**6),
    "memory_mb": (512, 2**20),
}
_KEYS = (
    *("format", "name", "game", "version", "deals", "seed", "references", "rules", "limits"),
    *("series", "shared_deals", "sandbox", "rank_by"),
)


@dataclasses.dataclass(frozen=True)
class Season:
    name: str
    game: Game[Any]
    deals: int
    seed: int
    references: tuple[str, ...]
    limits: Limits
    series: int = 1
    """How many deals in a row a table plays with its memories kept. `deals` is a multiple of it."""
    shared_deals: bool = False
    """Whether programs and modules meet the deals of all other pairings, at the cost of many more starts."""
    sandbox: bool = False
    rank_by: str = "rating"

    @classmethod
    def read(cls, given: Mapping[str, Any]) -> Self:
        """From the keys of a season file, of which `game` and `seed` must be there."""
        fields.mapping(given, "season", _KEYS)
        check_format(given.get("format", FORMAT), FORMAT, "The season")
        if "game" not in given:
            raise InputError('The season does not name its game, as in game = "presidency".')
        game = stored_game(given)
        references = fields.listing(given.get("references", []), "references", 0, MAX_REFERENCES)
        deals = fields.whole(given.get("deals", DEFAULT_DEALS), "deals", 1, MAX_DEALS)
        series = fields.whole(given.get("series", 1), "series", 1, MAX_SERIES)
        rank_by = fields.one_of(given.get("rank_by", "rating"), "rank_by", RANKINGS)
        if rank_by == "win_share" and not references:
            raise InputError('rank_by = "win_share" needs references to measure that share against.')
        if (whole_series := -(-deals // series) * series) > MAX_DEALS:
            raise InputError(f"{deals:,} deals in whole series of {series} are more than {MAX_DEALS:,}.")
        return cls(
            _text(given.get("name", ""), "name"),
            game,
            whole_series,
            fields.whole(given["seed"], "seed", 0, MAX_SEED),
            tuple(_text(reference, "Each of references") for reference in references),
            _read_limits(given.get("limits", {})),
            series,
            fields.flag(given.get("shared_deals", False), "shared_deals"),
            fields.flag(given.get("sandbox", False), "sandbox"),
            rank_by,
        )

    def as_json(self) -> dict[str, Any]:
        return {
            "format": FORMAT,
            "name": self.name,
            "game": self.game.name,
            "version": self.game.version,
            "deals": self.deals,
            "seed": self.seed,
            "references": list(self.references),
            "rules": self.game.options.as_json(),
            "limits": dataclasses.asdict(self.limits),
            "series": self.series,
            "shared_deals": self.shared_deals,
            "sandbox": self.sandbox,
            "rank_by": self.rank_by,
        }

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

    def public(self) -> Self:
        """The same, with a seed that is no secret: for games that do not count."""
        return dataclasses.replace(self, seed=0)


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


def _text(value: object, field: str) -> str:
    if not isinstance(value, str) or len(value) > 1000:
        raise fields.wrong(field, "a line of text", value)
    return value


def _read_limits(given: object) -> Limits:
    limits: dict[str, Any] = {
        name: (fields.whole if name == "memory_mb" else fields.number)(value, name, *LIMIT_RANGES[name])
        for name, value in fields.mapping(given, "limits", LIMIT_RANGES).items()
        if (name, value) != ("game_seconds", None)
    }
    return Limits(**limits)
