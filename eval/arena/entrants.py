"""From what a host types to an entrant that is known by a hash of its content."""

import contextlib
import dataclasses
import hashlib
import importlib.machinery
import importlib.util
import inspect
import json
import os
import re
import shlex
import shutil
from pathlib import Path
from typing import Any, Literal

from bidzoo.agents import champions, facts
from bidzoo.agents.base import Agent
from bidzoo.agents.loading import built_in, load_for
from bidzoo.agents.program import Fault, GuardedPolicy, Limits
from bidzoo.envs import Game, InputError
from bidzoo.support.errors import shown
from bidzoo.support.files import read_limited
from bidzoo.support.text import printable

COMMAND = "cmd:"
MAX_NAME = 500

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

    @property
    def is_code(self) -> bool:
        """Whether it could remember a deal."""
        return self.kind in ("module", "program")

    @property
    def command(self) -> list[str]:
        return shlex.split(self.spec.removeprefix(COMMAND))

    def absence(self, game: Game[Any]) -> str | None:
        """Why it can no longer play as it was entered, if it cannot."""
        if self.kind == "built-in":
            if self.spec not in built_in(game.id) or _built_in(self.spec, game).hash != self.hash:
                return f"the built-in agent {self.spec} is not the same in this bidzoo"
        elif self.folder and not os.path.isdir(self.folder):
            return f"its folder {self.folder} is gone"
        elif self.kind == "program" and not _runnable(self.command[0], self.folder):
            return f"the program {self.command[0]} is gone"
        changed = (path for path, digest in self.files.items() if _hash_file(Path(path)) != digest)
        return next((f"{path} has changed or is gone" for path in changed), None)

    def agent(self, game: Game[Any], limits: Limits) -> Agent:
        """For every kind but a program. What comes from a stranger is a `GuardedPolicy`, to be closed."""
        if self.kind in ("onnx", "module"):
            return GuardedPolicy(game, self.spec, self.content or self.spec, self.folder or None, limits)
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
    if len(name) > MAX_NAME or printable(name) != name:
        raise InputError(f"The name {shown(name)} must be at most {MAX_NAME} printable characters.")
    return name, spec.strip()


def identify(spec: str, game: Game[Any], folder: Path) -> Entrant:
    """Runs none of the entrant's code. Paths count from `folder`."""
    folder = folder.resolve()
    if spec.startswith(COMMAND):
        return _program(spec, folder)
    if spec in built_in(game.id):
        return _built_in(spec, game)
    if re.fullmatch(r"\w+(\.\w+)*:\w+", spec):
        return _module(spec, folder)
    path = folder / spec / "agent.onnx" if os.path.isdir(folder / spec) else folder / spec
    if path.suffix.lower() == ".npz":
        load_for(path, game)
        digest = _hash_file(path)
        return Entrant(digest, "strategy", spec, files={str(path): digest})
    if path.suffix.lower() in (".zip", ".pkl", ".pt", ".pth") or not (path.suffix or os.path.exists(path)):
        load_for(spec, game)  # says what is wrong
    if path.suffix.lower() in (".py", ".js", ".mjs", ".sh"):
        raise InputError(f'{spec} is a program, so enter it with its command, as in "cmd:python bot.py".')
    from bidzoo.agents.onnx_agent import MAX_BYTES

    content = read_limited(path, MAX_BYTES, "agent file")
    if not content:
        raise InputError(f"The agent file {spec} is empty.")
    return Entrant(_hash(content), "onnx", spec, content=content)


def examine(entrant: Entrant, game: Game[Any], limits: Limits) -> None:
    """Refuse an ONNX file or a module that does not load."""
    if entrant.kind in ("onnx", "module") and isinstance(agent := entrant.agent(game, limits), GuardedPolicy):
        with contextlib.closing(agent):
            try:
                agent.start()
            except Fault as fault:
                if fault.detail.startswith("failed: "):
                    raise InputError(f"{fault.detail.removeprefix('failed: ')}.") from None
                raise InputError(f"{entrant.spec} cannot be loaded: it {fault.detail}.") from None


def _built_in(name: str, game: Game[Any]) -> Entrant:
    if name in champions.LEVELS and (path := champions.shipped_file(name, game)):
        content = path.read_bytes()
        return Entrant(_hash(content), "shipped", name, content=content)
    agent = load_for(name, game)
    classes = [each for each in type(agent).__mro__ if issubclass(each, Agent)]
    parts: list[Any] = [type(agent).__name__, getattr(agent, "settings", None)]
    if hasattr(agent, "table"):
        parts += [_hash(part.tobytes()) for part in agent.table if hasattr(part, "tobytes")]
    sources = [Path(inspect.getfile(each)).read_text("utf-8") for each in (*classes, facts.Facts)]
    return Entrant(_hash_json([parts, sources]), "built-in", name)


def _module(spec: str, folder: Path) -> Entrant:
    top = re.split("[.:]", spec)[0]
    found = None if top == "__main__" else importlib.util.find_spec(top)
    found = found or importlib.machinery.PathFinder.find_spec(top, [str(folder)])
    if found is None:
        raise InputError(f"There is no module {top} here or among the installed packages.")
    paths = [path for root in found.submodule_search_locations or [] for path in Path(root).rglob("*.py")]
    files = {str(path): _hash_file(path) for path in sorted(paths) or [Path(found.origin or top)]}
    return Entrant(_hash_json([spec, files]), "module", spec, str(folder), files)


def _program(spec: str, folder: Path) -> Entrant:
    try:
        words = shlex.split(spec.removeprefix(COMMAND))
    except ValueError as error:
        raise InputError(f"The command {shown(spec)} cannot be read: {str(error).lower()}.") from None
    if not words or "\0" in spec:
        raise InputError('A program is entered with its command, as in "cmd:python bot.py".')
    if not _runnable(words[0], str(folder)):
        raise InputError(f"The program {words[0]} was not found, or is not executable.")
    paths = {word: os.path.abspath(folder / word) for word in words}
    paths = {word: path for word, path in paths.items() if os.path.isfile(path) and os.path.getsize(path)}
    files = {path: _hash_file(Path(path)) for path in paths.values()}
    # The place counts too: two launchers with the same text may import different neighbours.
    place = str(folder) if paths.keys() <= {words[0]} else ""
    identity = [[paths.get(word, word) for word in words], files, place]
    return Entrant(_hash_json(identity), "program", spec, str(folder), files)


def _runnable(program: str, folder: str) -> bool:
    return bool(shutil.which(os.path.join(folder, program) if os.sep in program else program))


def _hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _hash_json(value: object) -> str:
    return _hash(json.dumps(value, sort_keys=True).encode())


def _hash_file(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError:
        return ""
