"""Reads entries: the files, folders and zips that people hand in."""

import contextlib
import io
import os
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from bidzoo.agents.outside.program import sandbox
from bidzoo.agents.outside.program.bot import Command
from bidzoo.agents.outside.program.files import (
    MAX_BYTES,
    File,
    Files,
    file_at,
    files_in_folder,
    files_in_zip,
    is_litter,
)
from bidzoo.agents.outside.program.workspace import PYTHON, find_program
from bidzoo.agents.specs import COMMAND, read_spec
from bidzoo.agents.stamp import HOW_TO_SAVE
from bidzoo.envs import InputError
from bidzoo.eval.arena import identify
from bidzoo.eval.arena.entrant import Entrant, read_name
from bidzoo.eval.arena.entry_file import ENTRY_FILE, EntryFile, is_entry_file, settings_in
from bidzoo.support.errors import shown
from bidzoo.support.text import joined, printable

RUNNERS = {".py": [PYTHON], ".sh": ["sh"], ".jar": ["java", "-jar"]}
RUNNERS |= {ending: ["node"] for ending in (".js", ".mjs", ".cjs")}
_DATA = (".onnx", ".npz", ".pkl", ".pt", ".pth", ".zip")
# What people hand in by mistake. It is listed as unfit, so that they learn of it.
_UNPLAYABLE = (
    *(".7z", ".rar", ".tar", ".gz", ".tgz", ".xz", ".bz2", ".zst", ".exe", ".bat", ".h5", ".safetensors"),
    *(".ipynb", ".java", ".class", ".c", ".cpp", ".cs", ".rs", ".go", ".ts", ".rb", ".pl", ".r", ".jl"),
)
_EXECUTABLE = (b"#!", b"\x7fELF", b"\xcf\xfa\xed\xfe")  # a script, and programs for Linux and macOS
_NOTES = (".txt", ".md", ".pdf", "readme", "license", "licence")  # endings, or whole names
_USUAL_STEMS = (("main", "bot", "agent"), ("index", "__main__", "run"))  # the likelier first
_BUILD_STEMS = ("build", "compile", "install", "make", "setup")


class Entry(NamedTuple):
    origin: Path
    """Its folder, or its files' path without an ending."""
    paths: list[Path]


def entries_in(folder: Path) -> tuple[list[Entry], list[str]]:
    """One for each sub-folder and each set of files of one stem. Also the names of all other things there."""
    if not folder.is_dir():
        raise InputError(f"There is no folder {folder} of entries.")
    found, others = [], []
    by_stem: dict[str, list[Path]] = {}
    for path in sorted(path for path in folder.resolve().iterdir() if not is_litter(path.name)):
        if path.name.startswith(".") or not (path.is_dir() or path.is_file()):
            others.append(path.name)
        elif path.is_dir():
            found.append(Entry(path, [path]))
        else:
            by_stem.setdefault(path.stem, []).append(path)
    for namesakes in by_stem.values():
        if any(path.suffix.lower() in (*_DATA, *_UNPLAYABLE) or _is_player(path) for path in namesakes):
            taken = [entry.origin for entry in found]  # by a folder, as unzipping in place leaves it
            found += [
                Entry(each.paths[0], each.paths) if each.origin in taken else each
                for each in _among(namesakes)
            ]
        else:
            others += [path.name for path in namesakes]
    return found, others


def entry_at(path: Path) -> Entry | None:
    """The entry that an AGENT names. A run folder is none, nor is an agent's file without a TOML."""
    path = Path(os.path.abspath(path))
    if os.path.isdir(path):
        is_run = (path / "agent.onnx").exists() and not (path / ENTRY_FILE).exists()
        return None if is_run else Entry(path, [path.resolve()])
    if not os.path.isfile(path):
        return None
    if not (
        _is_player(path) or path.suffix.lower() == ".zip" or is_entry_file(path.with_suffix(".toml"), False)
    ):
        return None
    namesakes = sorted(each for each in path.parent.iterdir() if each.stem == path.stem and each.is_file())
    return next(each for each in _among(namesakes) if path in each.paths)


def read_entry(entry: Entry, sandboxed: bool, follows_links: bool = False) -> Entrant:
    """One that cannot be read comes back as unfit."""
    found = Entrant(printable(entry.origin.name))
    try:
        with _opened(entry) as (files, folder):
            settings, files = settings_in(files, entry.paths[0].stem)
            name = read_name(settings.name or entry.origin.name, "The name")
            found = Entrant(name, stated_owner=settings.owner and read_name(settings.owner, "The owner"))
            found = _identified(name, settings, files, folder).but(stated_owner=found.stated_owner)
        if sandboxed and found.is_code:
            _check_own(found, [] if follows_links else entry.paths)
    except (InputError, OSError) as error:
        why = f"It cannot be read: {error.strerror}." if isinstance(error, OSError) else str(error)
        found = Entrant(found.name, stated_owner=found.stated_owner, unfit=why)
    return found.but(origin=str(entry.origin))


def _among(namesakes: list[Path]) -> list[Entry]:
    """Files of one stem are one entry, unless several could play it."""
    players = [path for path in namesakes if path.suffix.lower() in (*RUNNERS, ".onnx")]
    if len(players) < 2 or any(map(is_entry_file, namesakes)):
        return [Entry(namesakes[0].with_name(namesakes[0].stem), namesakes)]
    return [
        Entry(player, [each for each in namesakes if each == player or each not in players])
        for player in players
    ]


def _is_player(path: Path) -> bool:
    """Whether it is a program, or says how an entry is played."""
    if path.suffix:
        return path.suffix.lower() in RUNNERS or is_entry_file(path)
    with contextlib.suppress(OSError), path.open("rb") as file:
        return file.read(4).startswith(_EXECUTABLE)
    return False


@contextlib.contextmanager
def _opened(entry: Entry) -> Iterator[tuple[Files, Path]]:
    """Its files, and the folder that they lie in."""
    if (first := entry.paths[0]).is_dir():
        files, inner = _unwrapped(files_in_folder(first))
        folder = first / inner
    else:
        files = {path.name: file_at(path) for path in entry.paths if not is_litter(path.name)}
        folder = first.parent
    match [name for name in files if not _is_note(name) and _ending(name) != ".toml"]:
        case [name] if _ending(name) == ".zip":
            if files[name].size > MAX_BYTES:
                raise InputError(f"{name} is larger than the limit of {MAX_BYTES >> 20} MiB.")
            settings = next((files[each] for each in files if is_entry_file(folder / each)), None)
            with files_in_zip(io.BytesIO(files[name].read())) as zipped:
                if "policy.pth" in zipped:  # a model of Stable-Baselines3
                    raise _pickled(name)
                yield _unwrapped(zipped)[0] | ({ENTRY_FILE: settings} if settings else {}), folder / name
        case _:
            yield files, folder


def _unwrapped(files: Files) -> tuple[Files, str]:
    """Zipping often leaves an entry in a folder within a folder, perhaps with a note beside it."""
    tops = {name.partition("/")[0] for name in files if "/" in name and not name.startswith(".")}
    loose = (name for name in files if "/" not in name and not name.startswith("."))
    if len(tops) != 1 or not all(map(_is_note, loose)):
        return files, ""
    top = f"{tops.pop()}/"
    inner, deeper = _unwrapped(
        {name[len(top) :]: each for name, each in files.items() if name[len(top) :] and name.startswith(top)}
    )
    return inner, top + deeper


def _identified(name: str, settings: EntryFile, files: Files, folder: Path) -> Entrant:
    if settings.command and settings.agent:
        raise InputError("Its TOML must give command or agent, not both.")
    if settings.agent and read_spec(settings.agent).kind == "module":
        source = settings.agent.partition(":")[0].replace(".", "/") + ".py"
        return identify.of_code(name, "module", settings.agent, _chosen(files, settings, [source]), folder)
    if settings.command:
        words, listens = Command.read(COMMAND + settings.command.strip().removeprefix(COMMAND))
    else:
        main = _normal(settings.agent) if settings.agent else _main_file(files)
        if main not in files:
            raise InputError(
                f"agent must be one of the entry's files or module:attribute, not {shown(settings.agent)}."
            )
        if _ending(main) in _DATA:
            if (kind := read_spec(Path(main), folder=folder).kind) not in ("onnx", "strategy"):
                raise _pickled(main)
            return identify.of_file(name, "onnx" if kind == "onnx" else "strategy", main, files[main])
        files = files | {main: _with_line_feeds(main, files[main])}
        words, listens = [*_runner(main, files[main]), f"./{main}"], False
    command = Command(words, listens or settings.events)
    if not ("/" in words[0] and _normal(words[0]) in files) and not find_program(words[0], str(folder)):
        raise command.not_found()
    return identify.of_code(name, "program", command.spec(), _chosen(files, settings, words), folder)


def _chosen(files: Files, settings: EntryFile, named: list[str]) -> Files:
    if settings.files is None:
        return files
    wanted = {*map(_normal, [*named, *settings.files])}
    present = {str(each) for name in files for each in (PurePosixPath(name), *PurePosixPath(name).parents)}
    if missing := [name for name in settings.files if _normal(name) not in present]:
        raise InputError(f"files names {shown(missing[0])}, which is not in its folder.")
    paths = {name: PurePosixPath(name) for name in files}
    return {name: files[name] for name, path in paths.items() if wanted & {*map(str, (path, *path.parents))}}


def _main_file(files: Files) -> str:
    top = [name for name in files if "/" not in name and not name.startswith(".")]
    if len(top) > 1:
        top = [name for name in top if _stem(name) not in _BUILD_STEMS]
    # Beside a script, a file of weights is data. Beside a graph, a script may be its player or its trainer.
    choices = [name for name in top if _ending(name) in (*RUNNERS, ".onnx")] or [
        name
        for name in top
        if _ending(name) in _DATA
        or ("." not in name and files[name].size < MAX_BYTES and files[name].read().startswith(_EXECUTABLE))
    ]
    for found in (choices, *([name for name in choices if _stem(name) in stems] for stems in _USUAL_STEMS)):
        if len(found) == 1:
            return found[0]
    if choices:
        names = joined(choices[:5], "or")
        raise InputError(f"It could be played by {names}, so its TOML must give a command or an agent.")
    if unplayable := [name for name in top if _ending(name) in _UNPLAYABLE]:
        raise InputError(
            f"{unplayable[0]} cannot be run as it is. "
            "Send a script, an ONNX file or a compiled program, alone or in a zip, or give a command."
        )
    raise InputError("It holds no ONNX file and no script, so its TOML must give a command.")


def _is_for_a_shell(name: str, file: File) -> bool:
    return _ending(name) in (".sh", "") and not file.is_link and file.size < MAX_BYTES


def _with_line_feeds(name: str, file: File) -> File:
    """Neither a shell nor a #! line can have the line ends of Windows."""
    if _is_for_a_shell(name, file) and re.match(rb"[^\n\0]*\r\n", script := file.read()):
        return file._replace(read=lambda: script.replace(b"\r\n", b"\n"))
    return file


def _runner(name: str, file: File) -> list[str]:
    """Debian's sh cannot run a script that was written for bash."""
    is_bash = _ending(name) and _is_for_a_shell(name, file) and re.match(rb"#!.*\bbash\b", file.read())
    return ["bash"] if is_bash else RUNNERS.get(_ending(name), [])


def _check_own(entrant: Entrant, paths: list[Path]) -> None:
    if link := next((path for path in paths if path.is_symlink()), None):
        raise InputError(f"{link.name} is a link, which could show a sandbox what is not the entry's own.")
    program = Command.read(entrant.spec).words[0] if entrant.kind == "program" else ""
    is_outside = "/" in program and _normal(program) not in entrant.files
    if is_outside and not sandbox.is_shown(Path(entrant.folder, program).parent):
        raise InputError(f"It needs {program}, which is not its own, so no sandbox shows it.")


def _pickled(name: str) -> InputError:
    return InputError(
        f"{name} would have to be unpickled, which runs its code; "
        f"agents travel as ONNX files, and {HOW_TO_SAVE}."
    )


def _normal(path: str) -> str:
    return posixpath.normpath(path.replace("\\", "/"))


def _is_note(name: str) -> bool:
    return (_ending(name) or name.lower()) in _NOTES


def _stem(name: str) -> str:
    return PurePosixPath(name).stem.lower()


def _ending(name: str) -> str:
    return PurePosixPath(name).suffix.lower()
