"""The site's folder, in which only the files that an earlier site wrote are ever replaced or removed."""

import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from bidzoo.support.errors import InputError
from bidzoo.support.files import read_text, write_atomically
from bidzoo.support.formats import check_format

KIND = "bidzoo site"
FORMAT = 1
CONTENTS = "site.json"
_OWN_NAMES = (CONTENTS, "index.html", "leaderboard.csv", "leaderboard.json", "entrants", "viewer")


def check_site_folder(
    folder: Path, arena: Path, entries: Iterable[Path], outputs: Iterable[str | Path]
) -> None:
    """Refuse, before any work, a folder that holds the `arena` file, entries or what it would destroy."""
    refusal, place = f"--site cannot write {folder}, because", folder.resolve()
    if os.path.lexists(folder) and not folder.is_dir():
        raise InputError(f"{refusal} it is not a folder.")
    if not place.parent.is_dir():
        raise InputError(f"{refusal} there is no folder {folder.parent}.")
    if not os.access(place if place.exists() else place.parent, os.W_OK):
        raise InputError(f"{refusal} it is read-only.")
    if arena.resolve().is_relative_to(place):
        raise InputError(f"{refusal} it holds the arena file, whose seed would be published with it.")
    if entry := next((each for each in entries if _is_beside(place, each, arena)), None):
        raise InputError(f"{refusal} that is among the entries, such as {entry.name}.")
    for output in (Path(each).resolve() for each in outputs):
        if output == place or any(output.is_relative_to(place / name) for name in _OWN_NAMES):
            raise InputError(f"{refusal} another flag writes {output}.")
    ours = {path.partition("/")[0] for path in _listed(folder)}
    _refuse_others(folder, (name for name in _OWN_NAMES if name not in ours))


def publish(folder: Path, files: Mapping[str, bytes]) -> None:
    """`files` are by relative path. If this is killed, the next run still knows what is the site's."""
    earlier = _listed(folder)
    _refuse_others(folder, files.keys() - earlier)
    folder.mkdir(exist_ok=True)
    _list(folder, earlier | files.keys())
    for path, content in files.items():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / path, content)
    for path in earlier - files.keys() - {CONTENTS}:
        (folder / path).unlink(missing_ok=True)
    _list(folder, files.keys())


def _is_beside(site: Path, entry: Path, arena: Path) -> bool:
    """Whether a site would publish an entry, change it, or be taken for one."""
    if entry.is_relative_to(site) or site.is_relative_to(entry):
        return True
    held = {name for each in site.glob("*") if each.name not in _OWN_NAMES for name in (each.name, each.stem)}
    # By its name too, since the entries may have been moved since the last run.
    return entry.name in held or site.parent == entry.parent != arena.resolve().parent


def _refuse_others(folder: Path, paths: Iterable[str]) -> None:
    if clash := next((path for path in sorted(paths) if os.path.lexists(folder / path)), None):
        raise InputError(f"--site cannot write {folder}, because its {clash} is not from an earlier site.")


def _list(folder: Path, paths: Iterable[str]) -> None:
    contents = {"kind": KIND, "format": FORMAT, "files": sorted({*paths} - {CONTENTS})}
    write_atomically(folder / CONTENTS, json.dumps(contents, indent=1).encode())


def _listed(folder: Path) -> set[str]:
    try:
        contents = json.loads(read_text(folder / CONTENTS, 2**24, "list of files"))
        kind, found, paths = contents["kind"], contents["format"], [*map(str, contents["files"])]
    except (ValueError, TypeError, KeyError, RecursionError):
        return set()
    if kind != KIND:
        return set()
    check_format(found, FORMAT, f"The site in {folder}")
    own = (path for path in paths if path.partition("/")[0] in _OWN_NAMES and ".." not in Path(path).parts)
    return {CONTENTS, *own}
