"""From what a host types to an entrant that is known by a hash: of its content, or of its play."""

import ast
import dataclasses
import functools
import hashlib
import importlib.machinery
import importlib.util
import json
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np

from bidzoo.agents.base import Agent
from bidzoo.agents.loading import built_in, load_for
from bidzoo.agents.outside.program import GuardedPolicy, Limits
from bidzoo.agents.outside.program.bot import EVENTS_FLAG, Command
from bidzoo.agents.outside.program.policy import PolicyProcess
from bidzoo.agents.playing import play_series
from bidzoo.agents.specs import COMMAND
from bidzoo.agents.stamp import MAX_BYTES
from bidzoo.envs import Game, InputError
from bidzoo.support import fields
from bidzoo.support.errors import shown
from bidzoo.support.files import read_limited
from bidzoo.support.text import printable

MAX_NAME = 500
MAX_FILES = 10_000
MODULE_SPEC = re.compile(r"\w+(\.\w+)*:\w+")
CODE = frozenset(("module", "program"))
_SIGNATURE_GAMES = 64, 1  # tables, and games at each
_SEATED_SIGNATURE_GAMES = 2, 4

Kind = Literal["built-in", "shipped", "onnx", "strategy", "module", "program"]


@dataclasses.dataclass(frozen=True)
class Entrant:
    hash: str
    kind: Kind
    spec: str
    folder: str = ""
    """Where a program or module runs."""
    files: dict[str, str] = dataclasses.field(default_factory=dict)
    """The hash of each file that it needs at play."""
    content: bytes = dataclasses.field(default=b"", repr=False)
    """An ONNX file, which is kept whole."""
    visible: Sequence[str] = ()
    """The files and folders that a sandbox shows it."""
    habits: str = ""
    """How it played in its trial."""

    @property
    def is_code(self) -> bool:
        """Whether it could remember a deal."""
        return self.kind in CODE

    @property
    def is_stranger(self) -> bool:
        """Whether it plays from another process."""
        return self.is_code or self.kind == "onnx"

    @property
    def command(self) -> list[str]:
        return Command.read(self.spec).words

    @property
    def listens(self) -> bool:
        """Whether it is a program that has asked for events."""
        return self.kind == "program" and Command.read(self.spec).listens

    def absence(self, game: Game[Any]) -> str | None:
        """Why it can no longer play as it was entered, as far as can be told without playing."""
        if self.kind == "built-in" and self.spec not in built_in(game.id):
            return f"this bidzoo has no agent {self.spec}"
        if self.folder and not os.path.isdir(self.folder):
            return f"its folder {self.folder} is gone"
        if self.kind == "program" and not Command.read(self.spec).is_runnable(self.folder):
            return f"the program {self.command[0]} is gone"
        return next((f"{path} has changed or is gone" for path in self.changed_files()), None)

    def changed_files(self) -> list[str]:
        return [path for path, digest in self.files.items() if _hash_file(path) != digest]

    def agent(self, game: Game[Any], limits: Limits, process: PolicyProcess | None = None) -> Agent:
        """For every kind but a program. What comes from a stranger is a `GuardedPolicy`, to be closed."""
        if self.is_stranger:
            source = self.content or self.spec
            return GuardedPolicy(game, self.spec, source, self.folder or None, limits, process)
        if self.kind == "shipped":
            from bidzoo.agents.onnx_agent import OnnxAgent

            return OnnxAgent(game, self.spec, self.content)
        return load_for(Path(*self.files) if self.kind == "strategy" else self.spec, game)


def split_name(argument: str, folder: Path) -> tuple[str, str]:
    """The name and spec in `NAME=SPEC` or `SPEC`. Either may itself hold a `=`."""
    cuts = [at for at, sign in enumerate(argument) if sign == "=" and at]
    specs = [argument, *(argument[at + 1 :] for at in cuts)]
    plain = (spec for spec in specs if spec.startswith(COMMAND) or (spec and os.path.exists(folder / spec)))
    spec = next(plain, specs[-1])
    name = (argument.removesuffix(spec).removesuffix("=") or spec).strip()
    if not name or not spec.strip():
        raise InputError(f"An entrant is SPEC or NAME=SPEC, not {shown(argument)}.")
    return read_name(name, "The name"), spec.strip()


def read_name(name: object, field: str) -> str:
    if not isinstance(name, str) or not 0 < len(name.strip()) <= MAX_NAME or printable(name) != name:
        raise InputError(f"{field} {shown(name)} must be text of 1 to {MAX_NAME} printable characters.")
    return name.strip()


def identify(spec: str, game: Game[Any], folder: Path, data_files: Iterable[str] = ()) -> Entrant:
    """Runs none of a stranger's code. Paths count from `folder`, and `data_files` are part of any code."""
    folder = folder.resolve()
    if spec.startswith(COMMAND):
        return _program(spec, folder, data_files)
    if spec in built_in(game.id):
        return _built_in(spec, game)
    if MODULE_SPEC.fullmatch(spec):
        return _module(spec, folder, data_files)
    path = folder / spec / "agent.onnx" if os.path.isdir(folder / spec) else folder / spec
    if path.suffix.lower() == ".npz":
        load_for(path, game)
        digest = _hash_file(str(path))
        return Entrant(digest, "strategy", spec, files={str(path): digest})
    if path.suffix.lower() in (".zip", ".pkl", ".pt", ".pth") or not (path.suffix or os.path.exists(path)):
        load_for(spec, game)  # says what is wrong
    if path.suffix.lower() in (".py", ".js", ".mjs", ".sh"):
        raise InputError(f'{spec} is a program, so enter it with its command, as in "cmd:python bot.py".')
    content = read_limited(path, MAX_BYTES, "agent file")
    if not content:
        raise InputError(f"The agent file {spec} is empty.")
    return Entrant(_hash(content), "onnx", spec, content=content)


def hash_json(value: object) -> str:
    return _hash(json.dumps(value, sort_keys=True).encode())


def _built_in(name: str, game: Game[Any]) -> Entrant:
    """A trained one is kept whole. Any other is known by its moves against `random` and against itself."""
    agent = load_for(name, game)
    if content := getattr(agent, "content", b""):
        return Entrant(_hash(content), "shipped", name, content=content)
    tables, games = _SEATED_SIGNATURE_GAMES if agent.seated else _SIGNATURE_GAMES
    table = np.arange(tables)[:, None]
    lineup = (table % 2 == 0) & (table // 2 % game.players != np.arange(game.players))
    moves: list[list[int]] = []
    seeds = np.arange(tables * games).reshape(tables, games)
    players = [agent, load_for("random", game)]
    play_series(game, players, lineup, seeds, lambda _, __, actions: moves.append(actions.tolist()))
    return Entrant(hash_json([moves, agent.seated]), "built-in", name)


def _module(spec: str, folder: Path, data_files: Iterable[str]) -> Entrant:
    top = re.split("[.:]", spec)[0]
    found = importlib.machinery.PathFinder.find_spec(top, [str(folder)])
    if (not found or not found.origin) and top != "__main__":  # a mere folder of that name comes last
        found = importlib.util.find_spec(top) or found
    if found is None:
        raise InputError(f"There is no module {top} here or among the installed packages.")
    paths = [path for root in found.submodule_search_locations or [] for path in Path(root).rglob("*.py")]
    paths = sorted(paths) or [Path(found.origin or top)]
    named = [name for path in paths for name in _named_in(path)]
    files = _hash_files([*map(str, paths), *named, *data_files])
    return Entrant(hash_json([spec, files]), "module", spec, str(folder), files, visible=[*files])


def _named_in(source: Path) -> list[str]:
    """The files in a module's `DATA_FILES = [...]`, which is read and not run."""
    try:
        text = source.read_bytes()
        statements = ast.parse(text).body if b"DATA_FILES" in text else []
    except (OSError, SyntaxError, ValueError, RecursionError):
        return []  # loading it says what is wrong
    for statement in statements:
        match statement:
            case (
                ast.Assign(targets=[ast.Name("DATA_FILES")], value=value)
                | ast.AnnAssign(target=ast.Name("DATA_FILES"), value=ast.expr() as value)
            ):
                try:
                    return files_in(source.parent, ast.literal_eval(value), f"DATA_FILES in {source.name}")
                except ValueError as error:
                    if isinstance(error, InputError):
                        raise
                    raise InputError(f"DATA_FILES in {source.name} must be a plain list of names.") from None
    return []


def files_in(folder: Path, names: object, field: str) -> list[str]:
    """The files that an entrant names, which must lie in its folder. A folder stands for its files."""
    found = []
    for name in fields.listing([names] if isinstance(names, str) else names, field, 0, MAX_FILES):
        if not isinstance(name, str) or "\0" in name:
            raise fields.wrong(f"Each of {field}", "a file's name", name)
        path = folder / name.replace("\\", "/")
        if not path.exists() or not path.resolve().is_relative_to(folder.resolve()):
            raise InputError(f"{field} names {shown(name)}, which is not in its folder.")
        found += files_under(path) if path.is_dir() else [os.path.abspath(path)]
    return found


def files_under(folder: Path) -> list[str]:
    """Without logs, caches and hidden files, which change by themselves, and links that lead out of it."""
    found = []
    for place, folders, names in os.walk(folder.absolute()):
        folders[:] = [name for name in folders if not name.startswith(".") and name != "__pycache__"]
        paths = (
            Path(place, name) for name in names if not name.startswith(".") and not name.endswith(".log")
        )
        found += [
            path for path in paths if path.is_file() and path.resolve().is_relative_to(folder.resolve())
        ]
        if len(found) > MAX_FILES:
            raise InputError(f"{folder.name} holds more than {MAX_FILES:,} files.")
    return sorted(map(os.path.abspath, found))


def _program(spec: str, folder: Path, data_files: Iterable[str]) -> Entrant:
    command = Command.read(spec)
    command.check(str(folder))
    words = command.words
    paths = {word: os.path.abspath(folder / word) for word in words}
    paths = {word: path for word, path in paths.items() if os.path.isfile(path) and os.path.getsize(path)}
    files = _hash_files([*paths.values(), *data_files])
    # The place counts too: two launchers with the same text may import different neighbours.
    place = str(folder) if paths.keys() <= {words[0]} else ""
    identity = [[EVENTS_FLAG] * command.listens + [paths.get(word, word) for word in words], files, place]
    return Entrant(hash_json(identity), "program", spec, str(folder), files, visible=[*files])


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _hash_files(paths: Iterable[str]) -> dict[str, str]:
    return {path: _hash_file(path) for path in paths}


def _hash_file(path: str) -> str:
    """Asked before each block of games, so a large file is read again only once it has been touched."""
    try:
        status = os.stat(path)
        if status.st_size < 2**16:  # the clock that dates files is too coarse for quick edits
            return _hash(Path(path).read_bytes())
        return _hash_version(path, status.st_ino, status.st_size, status.st_ctime_ns)
    except OSError:
        return ""


@functools.lru_cache(maxsize=MAX_FILES)
def _hash_version(path: str, *version: int) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
