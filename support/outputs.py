"""The one rule for what a command may write: no input, no other output, no stored file of another kind."""

import contextlib
import os
import re
import zipfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from bidzoo.support.errors import InputError
from bidzoo.support.files import is_stream

Place = str | os.PathLike[str]

# What each kind is called, and the endings that tell it when the content does not.
KINDS = {
    "agent": ("an agent", ".onnx"),
    "arena": ("a database", ".db .sqlite .sqlite3"),
    "replay": ("a replay", ""),
    "strategy": ("a strategy", ""),
    "checkpoint": ("a checkpoint", ""),
    "record": ("a record of decisions", ""),
    "archive": ("an archive or a model", ".zip .pt .pth .pkl .npy"),
    "page": ("a web page", ".html .htm"),
    "table": ("a spreadsheet", ".csv"),
    "questions": ("a file of questions", ""),
    "curve": ("a run's learning curve", ""),
    "picture": ("a picture", ".png .svg .pdf .jpg .jpeg"),
    "script": ("JavaScript", ".js .mjs .ts .mts"),
    "program": ("a program", ".py .sh"),
    "json": ("a JSON file", ""),
    "toml": ("a file of settings", ".toml"),
}
_OPENINGS = {
    "arena": rb"SQLite format 3\0",
    "agent": rb"\x08[\x03-\x1f][\x12\x1a\x22\x28\x32\x3a]",  # ONNX begins with its version
    "picture": rb"\x89PNG|\xff\xd8\xff|%PDF",
    "replay": rb'(\xef\xbb\xbf)?\s*\{.*"kind":\s*"bidzoo replay"',
    "json": rb'(\xef\xbb\xbf)?\s*(\{\s*"|\[\s*["{\[\d-])',
    "page": rb"(?i)\s*<!doctype html",
    "curve": rb"steps,seconds",
    "questions": rb"(?i)(?=[^\n]*question)[^\n]*difficulty",
}
_MEMBERS = {  # several, since a user's own arrays may be called weights or observation
    "checkpoint": {"outline.npy"},
    "record": {"header.npy", "observation.npy", "game_players.npy"},
    "strategy": {"header.npy", "bids.npy", "weights.npy"},
}
_LOOKED_AT = 2**21  # bytes


def check_outputs(
    outputs: Mapping[str, Place | None],
    inputs: Iterable[Place | None] = (),
    *,
    replaces: str | Mapping[str, str],
) -> None:
    """Refuse, before any work, an output that would cost somebody a file or that cannot be written.

    Args:
        outputs: Each path by its flag. None is skipped.
        inputs: All that the command reads. Those that name no file are ignored.
        replaces: The one of `KINDS` that is being written, or one for each flag.
    """
    read = [Path(place) for place in inputs if place and os.path.isfile(place)]
    taken: dict[str, Path] = {}
    for flag, place in outputs.items():
        if place is None:
            continue
        path, kind = Path(place), replaces if isinstance(replaces, str) else replaces[flag]
        refusal = f"{flag} cannot write {path}, because"
        if reason := _obstacle(path):
            raise InputError(f"{refusal} {reason}.")
        if is_stream(path):
            continue
        if clash := next((other for other in read if _same(path, other)), None):
            raise InputError(f"{refusal} that would replace the input {clash}.")
        if clash_flag := next((other for other, written in taken.items() if _same(path, written)), None):
            raise InputError(f"{refusal} {clash_flag} writes the same file.")
        if (found := kind_of(path)) not in (None, kind):
            raise InputError(f"{refusal} that is {KINDS[found][0]}; choose another name, or delete it first.")
        taken[flag] = path


def kind_of(path: Path) -> str | None:
    """Which of `KINDS` a file is. None for one that is missing, empty or none of them."""
    if not path.is_file() or not path.stat().st_size:
        return None
    with path.open("rb") as file:
        opening = file.read(_LOOKED_AT)
    if opening.startswith(b"PK\3\4"):
        with contextlib.suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
            held = set(archive.namelist())
            return next((kind for kind, names in _MEMBERS.items() if names <= held), "archive")
        return "archive"
    by_content = (kind for kind, pattern in _OPENINGS.items() if re.match(pattern, opening, re.DOTALL))
    ending = path.resolve().suffix.lower()
    by_ending = (kind for kind, (_, endings) in KINDS.items() if ending in endings.split())
    return next(by_content, None) or next(by_ending, None)


def _obstacle(path: Path) -> str | None:
    if "\0" in str(path):
        return "no file can have that name"
    if path.is_dir():
        return "it is a folder"
    if path.exists() and not os.access(path, os.W_OK):
        return "it is read-only"
    if is_stream(path):
        return None
    folder = Path(os.path.realpath(path)).parent
    if not folder.is_dir():
        return f"there is no folder {folder if path.is_symlink() else path.parent}"
    return None if os.access(folder, os.W_OK) else f"the folder {folder} is read-only"


def _same(one: Path, other: Path) -> bool:
    if one.exists() and other.exists():
        return one.samefile(other)
    return os.path.normcase(os.path.realpath(one)) == os.path.normcase(os.path.realpath(other))
