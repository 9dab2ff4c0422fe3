"""An entrant: a name, and the player that is known by a hash."""

import dataclasses
import hashlib
import json
from typing import Literal, Self

from bidzoo.envs import InputError
from bidzoo.support.errors import shown
from bidzoo.support.text import printable

MAX_NAME = 500

Kind = Literal["built-in", "shipped", "onnx", "strategy", "module", "program", "model", "unread"]


@dataclasses.dataclass(frozen=True)
class Entrant:
    """Copies are several names with one hash, and share their games."""

    name: str
    kind: Kind = "unread"
    spec: str = ""
    """A built-in's name, a module, a command, a model or a file's name."""
    hash: str = ""
    id: int = 0
    """In the arena file, once it has been admitted."""
    content: bytes = dataclasses.field(default=b"", repr=False)
    """Its file, or a zip of its own files. The arena file keeps it, and reads it only on request."""
    files: dict[str, str] = dataclasses.field(default_factory=dict)
    """The digest of each own file of a program or module, by relative path."""
    folder: str = ""
    """Where those came from."""
    trial: str = ""
    """A digest of the moves of each of its trial games."""

    origin: str = ""
    """For an entry, its folder, or its files' path without an ending."""
    reference: bool = False
    stated_owner: str = ""
    """What its entry claims. That changes no game."""
    owner: str = ""
    """The host's word. One owner's entrants never meet."""

    unfit: str = ""
    """Why it is left out, as a sentence."""
    withdrawn: bool = False
    retired: bool = False
    """It could not play in the last run."""
    finished: bool = False
    """It has at some time had all of its games."""

    @property
    def is_code(self) -> bool:
        """Whether it could remember a deal, and needs a sandbox."""
        return self.kind in ("module", "program")

    @property
    def is_stranger(self) -> bool:
        """Whether it plays from another process."""
        return self.is_code or self.kind == "onnx"

    @property
    def takes_part(self) -> bool:
        return bool(self.id) and not self.unfit and not self.withdrawn

    def but(self, **changes: object) -> Self:
        return dataclasses.replace(self, **changes)  # type: ignore[arg-type]


Pairing = tuple[int, int]
"""The ids of an entrant in one seat, and of the rival in all the others."""


def read_name(name: object, field: str) -> str:
    if not isinstance(name, str) or not 0 < len(name.strip()) <= MAX_NAME or printable(name) != name:
        raise InputError(f"{field} {shown(name)} must be text of 1 to {MAX_NAME} printable characters.")
    return name.strip()


def hash_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def hash_json(value: object) -> str:
    return hash_of(json.dumps(value, sort_keys=True).encode())
