"""Keeps the host's paths, and the arguments of its commands, out of all that can be published."""

import contextlib
import itertools
import os
import re
from collections.abc import Sequence
from pathlib import PurePath

from bidzoo.agents.outside.program.bot import Command
from bidzoo.agents.specs import MODEL, RUN_AGENT, read_spec
from bidzoo.envs import InputError
from bidzoo.eval.arena.entrant import Entrant
from bidzoo.support.errors import unknown

_SCRIPT = re.compile(r".+\.(py|m?js|sh|jar)")
_SHORTEST_SECRET, _TELLING_START = 6, 10
_FOLDERS = re.compile(
    r"""(?<![\w.:/])(?:file://)?(?:/[^/\n'"():]*[^/\s'"():])+/(?=[^/\s])|\b[A-Za-z]:\\(?:[^\\\n'"]+\\)+"""
)


def with_public_names(roster: Sequence[Entrant]) -> list[Entrant]:
    """An entrant that the host gave no name is called by its file, not by its command or its whole path."""
    taken, found = {each.name for each in roster}, []
    for each in roster:
        if is_unnamed(each):
            labels = (_label(each) + f" ({number})" * (number > 1) for number in itertools.count(1))
            each = each.but(name=next(label for label in labels if label not in taken))
            taken.add(each.name)
        found.append(each)
    return found


def find(name: str, roster: Sequence[Entrant]) -> int:
    """The place of the entrant with that name, as the host gave it or as it is published."""
    public = [each.name for each in with_public_names(roster)]
    for names in ([each.name for each in roster], public):
        if name in names:
            return names.index(name)
    raise unknown("entrant", name, public)


def is_unnamed(entrant: Entrant) -> bool:
    """Whether its name is a command, or a path that says where the host keeps things."""
    is_path = os.path.isabs(entrant.name.removeprefix(MODEL)) or entrant.name.startswith("..")
    is_command = read_spec(entrant.name).kind == "program"
    return not entrant.origin and (
        is_command or (is_path and not entrant.is_code and entrant.kind != "built-in")
    )


def redacted(message: str, entrant: Entrant) -> str:
    """Without the folders in any path, and without its command's arguments, which may be keys."""
    words = _words(entrant.spec) if read_spec(entrant.spec).kind == "program" else []
    for word in sorted(words[1:], key=len, reverse=True):
        is_harmless = (
            word.startswith("--") or _SCRIPT.fullmatch(word) or os.path.normpath(word) in entrant.files
        )
        if len(word) >= _SHORTEST_SECRET and not is_harmless:
            # Its beginning is enough, since a long message is cut short.
            message = re.sub(
                rf"{re.escape(word)}=*|{re.escape(word[:_TELLING_START])}[^\s'\"]*", "…", message
            )
    return _FOLDERS.sub("", message)


def _label(entrant: Entrant) -> str:
    if read_spec(entrant.name).kind != "program":
        path = PurePath(entrant.name)
        return (path.parent.name if path.name == RUN_AGENT else path.name) or RUN_AGENT
    words = [PurePath(word).name for word in _words(entrant.name)] or ["program"]
    own = [name for name in map(os.path.basename, entrant.files) if name in entrant.name]
    script = next(filter(_SCRIPT.fullmatch, words), words[0].partition("=")[0])
    return next((name for name in own if name.endswith(f" {script}")), script)  # a name with spaces


def _words(spec: str) -> list[str]:
    """The program, and the parts of each argument, which may be --key=KEY or a whole line for a shell."""
    with contextlib.suppress(InputError):
        program, *arguments = Command.read(spec).words
        return [program, *re.findall(r"""[^\s='";]+""", " ".join(arguments))]
    return []
