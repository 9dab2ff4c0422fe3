"""What a season pins: the game, its version and rules, the deals, the limits and the reference agents."""

import dataclasses
import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np

from bidzoo.agents.program import Limits
from bidzoo.envs import Game, InputError, make_game
from bidzoo.envs.engine.chance import SEED_RANGE
from bidzoo.envs.registry import stored_game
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
LIMIT_RANGES: dict[str, tuple[Any, Any]] = {
    "move_seconds": (0.001, 3600),
    "start_seconds": (0, 3600),
    "memory_mb": (512, 2**20),
}
_KEYS = ("format", "name", "game", "version", "deals", "seed", "references", "rules", "limits")


@dataclasses.dataclass(frozen=True)
class Season:
    name: str
    game: Game[Any]
    deals: int
    seed: int
    references: tuple[str, ...]
    limits: Limits

    @classmethod
    def read(cls, given: Mapping[str, Any]) -> Self:
        """From the keys of a season file, of which `game` and `seed` must be there."""
        fields.mapping(given, "season", _KEYS)
        check_format(given.get("format", FORMAT), FORMAT, "The season")
        if "game" not in given:
            raise InputError('The season does not name its game, as in game = "presidency".')
        game = stored_game(given)
        references = fields.listing(given.get("references", []), "references", 0, MAX_REFERENCES)
        return cls(
            _text(given.get("name", ""), "name"),
            game,
            fields.whole(given.get("deals", DEFAULT_DEALS), "deals", 1, MAX_DEALS),
            fields.whole(given["seed"], "seed", 0, MAX_SEED),
            tuple(_text(reference, "Each of references") for reference in references),
            _read_limits(given.get("limits", {})),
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
        }

    def amended(self, given: Mapping[str, Any], where: Path) -> Self:
        """This stored season, if all that is `given` agrees with it. Only the number of deals may grow."""
        stored = self.as_json()
        if (name := make_game(given.get("game", self.game.name)).name) != self.game.name:
            raise InputError(f"{where} holds games of {self.game.name}, not {name}; use another file.")
        wanted = self.read(overlaid(stored, given) | {"rules": given.get("rules", stored["rules"])})
        asked = _flat(wanted.as_json())
        for key, value in _flat(stored).items():
            if asked[key] != value and not (key == "deals" and asked[key] > value):
                difference = (
                    "another seed" if key == "seed" else f"{key}={shown(value)}, not {shown(asked[key])}"
                )
                raise InputError(f"{where} holds a season with {difference}; use another file.")
        return wanted

    def seeds(self, deals: Iterable[int]) -> Array:
        """A keyed hash, so that knowing some deals' seeds says nothing of the others'."""
        secret = self.seed.to_bytes(16, "little")
        digests = (hashlib.blake2b(b"%d" % deal, key=secret, digest_size=8).digest() for deal in deals)
        return np.frombuffer(b"".join(digests), "<u8").astype(np.uint64) % np.uint64(SEED_RANGE)


def season_path(name: str, game: str) -> Path:
    return Path(__file__).parent / "seasons" / f"{game}.toml" if name == STANDARD else Path(name)


def read_season_file(path: Path) -> dict[str, Any]:
    """Its keys, once they are known to be sound."""
    given = read_toml(path, "season file")
    try:
        return {"rules": {}} | given | {"game": Season.read({"seed": 0} | given).game.name}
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
    }
    return Limits(**limits)
