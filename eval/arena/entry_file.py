"""The TOML in which an entry may say what it is called and how it is played."""

import shlex
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator, Field, StrictBool

from bidzoo.agents.outside.program.files import File, Files, file_at
from bidzoo.envs import InputError
from bidzoo.support.files import MAX_TOML_BYTES, parse_toml
from bidzoo.support.formats import check_format
from bidzoo.support.validation import Schema

FORMAT = 1
ENTRY_FILE = "entry.toml"


def _listed(given: object) -> object:
    return [given] if isinstance(given, str) else given


def _one_line(given: object) -> object:
    if isinstance(given, list) and all(isinstance(word, str) for word in given):
        return shlex.join(given)
    return given


class EntryFile(Schema):
    format: int = FORMAT
    """Of the entry file."""
    name: str = ""
    """On the leaderboard. By default, the file's or folder's."""
    owner: str = ""
    """The person or team. It counts once the host confirms it."""
    command: Annotated[str, Field(max_length=10_000), BeforeValidator(_one_line)] = ""
    """Starts the program, in the entry's folder. It may be a list of words."""
    agent: str = ""
    """In place of a command: module:attribute, or one of the entry's files."""
    events: StrictBool = False
    """Whether the program is sent events and results."""
    files: Annotated[list[str] | None, BeforeValidator(_listed)] = None
    """The files and folders that it needs besides those that its command names. By default, all."""


def is_entry_file(path: Path, if_unreadable: bool = True) -> bool:
    if path.suffix.lower() != ".toml" or not path.is_file():
        return False
    try:
        return _holds_settings(_keys(path.name, file_at(path)))
    except (InputError, OSError):
        return if_unreadable


def settings_in(files: Files, stem: str) -> tuple[EntryFile, Files]:
    """Also the files without it, since a new name or owner makes no new version. `stem` is the entry's.

    A TOML of another name counts only if it is sound or gives a command. It stays among them, since the
    program may read it.
    """
    tomls = [name for name in files if "/" not in name and name.lower().endswith(".toml")]
    for name in sorted(tomls, key=lambda name: name.lower() != ENTRY_FILE):
        if name.lower() not in (ENTRY_FILE, f"{stem.lower()}.toml"):
            keys: dict[str, Any] = {}
            try:
                if _holds_settings(keys := _keys(name, files[name])):
                    return _validated(name, keys), files
            except InputError:
                if isinstance(keys.get("command"), str | list):  # or another program would play in its place
                    raise
            continue  # it is the program's own data
        keys = _keys(name, files[name])
        files = {each: file for each, file in files.items() if each != name}
        if name.lower() == ENTRY_FILE or "game" not in keys:  # not a run's config, or a season with its seed
            return _validated(name, keys), files
    return EntryFile(), files


def _validated(name: str, keys: dict[str, Any]) -> EntryFile:
    try:
        check_format(keys.get("format", FORMAT), FORMAT, "The entry")
        return EntryFile.validated(keys, "entry key")
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _holds_settings(keys: dict[str, Any]) -> bool:
    """Not a season, a run's config or a project's settings."""
    return "game" not in keys and not keys.keys().isdisjoint(EntryFile.model_fields.keys() - {"format"})


def _keys(name: str, file: File) -> dict[str, Any]:
    if file.size > MAX_TOML_BYTES:
        raise InputError(f"The entry file {name} is larger than the limit of {MAX_TOML_BYTES:,} bytes.")
    return {key.lower(): value for key, value in parse_toml(file.read(), f"The entry file {name}").items()}
