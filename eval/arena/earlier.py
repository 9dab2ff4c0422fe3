"""Entrants that schemas 1 and 2 admitted, which kept the paths of their files and not the files."""

import contextlib
import os
import re
from pathlib import Path

from bidzoo.agents.outside.program import sandbox
from bidzoo.agents.outside.program.bot import Command
from bidzoo.agents.outside.program.files import MAX_BYTES, file_at, is_litter
from bidzoo.agents.outside.program.workspace import PYTHON
from bidzoo.envs import InputError
from bidzoo.eval.arena import identify
from bidzoo.eval.arena.entrant import Entrant, hash_of
from bidzoo.support.files import read_limited


def goes_on_as(stored: Entrant, present: Entrant) -> bool:
    """Whether it has the command and all the files that were hashed then, wherever they now lie."""
    if stored.kind != present.kind or _command(stored) != _command(present):
        return False
    now = {(os.path.basename(path), digest) for path, digest in present.files.items()}
    return all((os.path.basename(path), digest) in now for path, digest in _own(stored).items())


def with_files(stored: Entrant) -> Entrant | None:
    """Read from where they were. Each must have its stored digest, so an arena file can take no other."""
    if not stored.is_code and stored.kind != "strategy":
        return None
    with contextlib.suppress(InputError, OSError, ValueError):
        own = {Path(path): digest for path, digest in _own(stored).items()}
        if not all(
            path.is_file() and hash_of(read_limited(path, MAX_BYTES, "file")) == own[path] for path in own
        ):
            return None
        if stored.kind == "strategy":
            return stored.but(content=b"".join(file_at(path).read() for path in own), files={})
        spec = stored.spec
        if stored.kind == "program":
            words, listens = Command.read(spec)
            is_script = len(words) == 2 and _is_python(words[0]) and words[1].startswith("./")
            spec = (
                Command([PYTHON, words[1]], listens).spec() if is_script else spec
            )  # as entries were stored
        found = identify.of_paths(stored.name, stored.kind, spec, [*own], Path(stored.folder))
        return stored.but(spec=found.spec, folder=found.folder, files=found.files, content=found.content)
    return None


def _own(stored: Entrant) -> dict[str, str]:
    """The interpreter was hashed too, and so was litter such as Thumbs.db."""
    first = Command.read(stored.spec).words[0] if stored.kind == "program" else ""
    program = os.path.abspath(Path(stored.folder, first))
    return {
        path: digest
        for path, digest in stored.files.items()
        if not is_litter(os.path.basename(path)) and (path != program or not sandbox.is_runtime(path))
    }


def _command(entrant: Entrant) -> object:
    if entrant.kind != "program":
        return entrant.spec
    (first, *rest), listens = Command.read(entrant.spec)
    names = {os.path.basename(path) for path in entrant.files}
    words = [os.path.basename(word) if os.path.basename(word) in names else word for word in rest]
    program = PYTHON if _is_python(first) else os.path.basename(first)
    return "sh" if program == "bash" else program, words, listens  # sh ran every entry's script


def _is_python(word: str) -> bool:
    return bool(re.fullmatch(r"python[\d.]*", os.path.basename(word)))
