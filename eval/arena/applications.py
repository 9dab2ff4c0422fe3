"""Who asks to play: an argument of the command, or a file or folder in a folder of entries."""

import contextlib
import dataclasses
import os
import shlex
import sys
from collections.abc import Container, Mapping, Sequence
from pathlib import Path
from typing import Any

from bidzoo.agents.outside.program.bot import EVENTS_FLAG
from bidzoo.agents.specs import COMMAND
from bidzoo.envs import InputError
from bidzoo.eval.arena.entrants import MODULE_SPEC, files_in, files_under, read_name, split_name
from bidzoo.support import fields
from bidzoo.support.errors import shown
from bidzoo.support.files import read_toml
from bidzoo.support.formats import check_format
from bidzoo.support.text import joined, printable

FORMAT = 1
ENTRY_FILE = "entry.toml"
_KEYS = ("format", "name", "owner", "command", "agent", "events", "files")
_RUNNERS = {".py": sys.executable, ".js": "node", ".mjs": "node", ".sh": "sh"}
_AGENT_FILES = (".onnx", ".npz")
_PICKLES = (".zip", ".pkl", ".pt", ".pth")
_USUAL_STEMS = ("main", "bot", "agent")


@dataclasses.dataclass(frozen=True)
class Application:
    name: str
    spec: str = ""
    folder: Path = Path()
    """Where its paths count from."""
    owner: str | None = None
    origin: str = ""
    """The file or folder that it was found as."""
    data_files: Sequence[str] = ()
    visible: Sequence[str] | None = None
    """What a sandbox shows it, if not just the files that it names."""
    objection: str | None = None
    """Why it could not be read."""


def from_argument(argument: str, folder: Path, built_in: Container[str] = ()) -> Application:
    """`SPEC` or `NAME=SPEC`. SPEC may also be an entry, as it would lie in a folder of entries."""
    name, spec = split_name(argument, folder)
    path = folder / spec
    if spec.startswith(COMMAND) or spec in built_in or not _is_entry(path):
        return Application(name, spec, folder)
    path = Path(os.path.abspath(path))
    if path.is_dir():
        found = _from_folder(path)
    else:
        namesakes = sorted(
            each for each in path.parent.iterdir() if each.stem == path.stem and each.is_file()
        )
        found = next(_from_files(*each) for each in _entries_among(namesakes) if path in each[1])
    # What the host names is known by that name alone: many people call their file bot.py.
    return _owned(found) if name == spec else dataclasses.replace(found, name=name, origin="")


def from_entries(folder: Path) -> tuple[list[Application], list[str]]:
    """An application for each sub-folder and each set of files of one stem, and the names of other files."""
    if not folder.is_dir():
        raise InputError(f"There is no folder {folder} of entries.")
    paths = sorted(path for path in folder.resolve().iterdir() if not path.name.startswith((".", "__")))
    found, others = [_from_folder(path) for path in paths if path.is_dir()], []
    by_stem: dict[str, list[Path]] = {}
    for path in paths:
        if path.is_file():
            by_stem.setdefault(path.stem, []).append(path)
        elif not path.is_dir():  # a broken link, or a pipe that reading would wait on for ever
            others.append(path.name)
    for files in by_stem.values():
        if any(_is_playable(path) or _is_entry_file(path) for path in files):
            found += [_from_files(*each) for each in _entries_among(files)]
        else:
            others += [path.name for path in files]
    return list(map(_owned, found)), others


def _owned(entry: Application) -> Application:
    """Without an owner, its later versions are still one owner's."""
    return dataclasses.replace(entry, owner=entry.owner or printable(Path(entry.origin).name).strip())


def _is_entry(path: Path) -> bool:
    """A run folder is not one, and neither is an agent's file with no settings beside it."""
    if os.path.isdir(path):
        return not (path / "agent.onnx").exists() or (path / ENTRY_FILE).exists()
    if not os.path.isfile(path):
        return False
    return path.suffix.lower() in (*_RUNNERS, ".toml") or _is_entry_file(path.with_suffix(".toml"), False)


def _entries_among(namesakes: list[Path]) -> list[tuple[Path, list[Path]]]:
    """The origin and files of each. Files of one stem are one entry, unless several could play it."""
    players = [path for path in namesakes if path.suffix.lower() in (*_RUNNERS, ".onnx")]
    if len(players) < 2 or any(map(_is_entry_file, namesakes)):
        return [(namesakes[0].with_name(namesakes[0].stem), namesakes)]
    return [
        (player, [each for each in namesakes if each == player or each not in players]) for player in players
    ]


def _is_playable(path: Path) -> bool:
    ending = path.suffix.lower()
    return ending in (*_RUNNERS, *_AGENT_FILES, *_PICKLES) or (not ending and os.access(path, os.X_OK))


def _is_entry_file(path: Path, if_unreadable: bool = True) -> bool:
    """Not a season, a run's config or a project's settings."""
    if path.suffix.lower() != ".toml" or not path.is_file():
        return False
    with contextlib.suppress(InputError):
        keys = {key.lower() for key in read_toml(path, "entry file")}
        return "game" not in keys and not keys.isdisjoint(_KEYS[1:])
    return if_unreadable


def _from_folder(origin: Path) -> Application:
    try:
        folder = _unwrapped(origin)
        files = sorted(path for path in folder.iterdir() if path.is_file() and not path.name.startswith("."))
        named = (path for path in files if path.name.lower() == ENTRY_FILE)
        settings = next(named, None) or next(filter(_is_entry_file, files), None)
        return _read(origin, folder, settings, files, files_under(folder), [origin])
    except (InputError, OSError) as error:
        return _unreadable(origin.name, origin, error)


def _unwrapped(folder: Path) -> Path:
    """Unzipping often leaves an entry in a folder within a folder."""
    match [path for path in folder.iterdir() if not path.name.startswith((".", "__"))]:
        case [only] if only.is_dir() and not only.is_symlink():
            return _unwrapped(only)
    return folder


def _from_files(origin: Path, files: list[Path]) -> Application:
    settings = next((path for path in files if path.suffix.lower() == ".toml"), None)
    rest = [path for path in files if path != settings]
    data = [str(path) for path in rest if path.suffix != ".log"]
    try:
        if settings and not _is_entry_file(settings) and "game" in read_toml(settings, "entry file"):
            settings = None  # the config that an agent was trained with
        return _read(origin, origin.parent, settings, rest, data, rest)
    except (InputError, OSError) as error:
        return _unreadable(origin.name, origin, error)


def _unreadable(name: str, origin: Path, error: InputError | OSError) -> Application:
    why = f"It cannot be read: {error.strerror}." if isinstance(error, OSError) else str(error)
    return Application(printable(name), origin=str(origin), objection=why)


def _read(
    origin: Path, folder: Path, settings: Path | None, files: list[Path], data: list[str], visible: list[Path]
) -> Application:
    given = read_toml(settings, "entry file") if settings else {}
    try:
        given = dict(fields.mapping({key.lower(): value for key, value in given.items()}, "entry", _KEYS))
        check_format(given.get("format", FORMAT), FORMAT, "The entry")
        name = read_name(given.get("name") or origin.name, "The name")
        owner = read_name(given["owner"], "The owner") if given.get("owner") else None
        if "files" in given:
            if not folder.is_relative_to(origin):
                raise InputError("An entry that names files must be a folder that holds them.")
            data = files_in(folder, given["files"], "files")
        spec = _spec(given, folder, files)
    except InputError as error:
        raise InputError(f"{settings.name}: {error}" if settings else str(error)) from None
    data = [path for path in data if path != str(settings)]
    return Application(name, spec, folder, owner, str(origin), data, list(map(str, visible)))


def _spec(given: Mapping[str, Any], folder: Path, files: list[Path]) -> str:
    listens = fields.flag(given.get("events", False), "events")
    command, agent = given.get("command"), given.get("agent")
    if command is not None and agent is not None:
        raise InputError("Give command or agent, not both.")
    if agent is not None:
        if not isinstance(agent, str) or not (MODULE_SPEC.fullmatch(agent) or folder / agent in files):
            raise InputError(
                f"agent must be one of the entry's files or module:attribute, not {shown(agent)}."
            )
        if MODULE_SPEC.fullmatch(agent):
            return agent
    if command is None:
        path = folder / agent if agent else _main_file(files)
        if path.suffix.lower() in (*_AGENT_FILES, *_PICKLES):
            return f"./{path.name}"
        runner = _RUNNERS.get(path.suffix.lower())
        command = [runner, f"./{path.name}"] if runner else [f"./{path.name}"]
    if fields.is_list(command) and all(isinstance(word, str) for word in command):
        command = shlex.join(command)
    if not isinstance(command, str):
        raise fields.wrong("command", 'text, such as "python bot.py"', command)
    return COMMAND + f"{EVENTS_FLAG} " * listens + command.strip().removeprefix(COMMAND)


def _main_file(files: list[Path]) -> Path:
    playable = [path for path in files if _is_playable(path)]
    scripts = [path for path in playable if path.suffix.lower() in _RUNNERS]
    graphs = [path for path in playable if path.suffix.lower() == ".onnx"]
    # Beside a script, a file of weights is data. Beside a graph, a script may be its player or its trainer.
    choices = scripts + graphs or playable
    usual = [path for path in choices if path.stem.lower() in _USUAL_STEMS]
    for found in (choices, usual):
        if len(found) == 1:
            return found[0]
    if not choices:
        raise InputError("It holds no ONNX file and no script, so its TOML must give a command.")
    names = joined([path.name for path in choices[:5]], "or")
    raise InputError(f"It could be played by {names}, so its TOML must give a command or an agent.")
