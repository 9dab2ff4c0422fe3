"""Gives a file, a program or a module its hash: of its own files and its command, wherever they lie.

None of an entrant's code is run here.
"""

import ast
import contextlib
import importlib.machinery
import importlib.util
import modulefinder
import os
import sys
from collections.abc import Iterable
from pathlib import Path

from bidzoo.agents.outside.program import sandbox
from bidzoo.agents.outside.program.bot import Command
from bidzoo.agents.outside.program.files import (
    MAX_BYTES,
    MAX_FILES,
    File,
    Files,
    digests_in,
    file_at,
    files_in_folder,
    pack,
)
from bidzoo.agents.outside.program.workspace import PYTHON, find_program
from bidzoo.agents.stamp import MAX_BYTES as MAX_GRAPH_BYTES
from bidzoo.envs import InputError
from bidzoo.eval.arena.entrant import Entrant, Kind, hash_json, hash_of
from bidzoo.support import fields
from bidzoo.support.errors import shown


def of_file(name: str, kind: Kind, spec: str, file: File) -> Entrant:
    """An ONNX file or a strategy."""
    if file.size > (limit := MAX_GRAPH_BYTES if kind == "onnx" else MAX_BYTES):
        raise InputError(f"The agent file {spec} is larger than the limit of {limit:,} bytes.")
    if file.is_link or not (content := file.read()):
        raise InputError(f"The agent file {spec} is {'a link' if file.is_link else 'empty'}.")
    return Entrant(name, kind, spec, hash_of(content), content=content)


def of_code(name: str, kind: Kind, spec: str, files: Files, folder: Path) -> Entrant:
    """The paths in a command count from the top of `files`, which came from `folder`."""
    digests = digests_in(content := pack(files))
    written: object = spec if kind == "module" else Command.read(spec)
    return Entrant(name, kind, spec, hash_json([written, digests]), 0, content, digests, str(folder))


def of_command(name: str, spec: str, folder: Path) -> Entrant:
    """Its own files are those that it names, and what the Python files among them import from beside them."""
    words = Command.read(spec).words
    if not find_program(words[0], str(folder)):
        raise Command.read(spec).not_found()
    named = [Path(os.path.abspath(folder / word)) for word in words[_is_installed(words[0], folder) :]]
    paths = [path for path in named if os.path.isfile(path) and path.suffix != ".log"]
    for script in [path for path in paths if path.suffix == ".py"]:
        paths += _sources([script], script.parent)
    if "-m" in words[:-1]:
        paths += _local_module(words[words.index("-m") + 1], folder)
    return of_paths(name, "program", spec, paths, folder)


def of_module(name: str, spec: str, folder: Path) -> Entrant:
    """An installed package is taken whole."""
    module = spec.partition(":")[0]
    if paths := _local_module(module, folder):
        return of_paths(name, "module", spec, paths, folder)
    top = module.partition(".")[0]
    if top == "__main__" or not (found := importlib.util.find_spec(top)):
        raise InputError(f"There is no module {top} here or among the installed packages.")
    files: Files = {}
    if found.has_location and (path := Path(str(found.origin))) and top != "bidzoo":
        if found.submodule_search_locations:
            files = {f"{top}/{each}": file for each, file in files_in_folder(path.parent).items()}
        else:
            files = _relative(_sources([path], None), path.parent)
    return of_code(name, "module", spec, files, folder)


def of_paths(name: str, kind: Kind, spec: str, paths: list[Path], folder: Path) -> Entrant:
    """Where a command's paths lead out of `folder`, they are made to count from the folder of those files."""
    if kind == "module":
        return of_code(name, kind, spec, _relative(paths, folder), folder)
    words, listens = Command.read(spec)
    own = {word: path for word in words if (path := Path(os.path.abspath(folder / word))) in paths}
    if os.sep in words[0] and words[0] not in own:
        program = os.path.abspath(folder / words[0])
        home, called = os.path.split(program)
        is_ours = home == os.path.dirname(os.path.abspath(sys.executable)) and called.startswith(PYTHON)
        words[0] = PYTHON if is_ours else words[0]
    if any(os.path.isabs(word) or ".." in Path(word).parts for word in own):
        if os.sep in words[0] and words[0] not in own:
            words[0] = os.path.abspath(folder / words[0])
        folder = Path(os.path.commonpath([path.parent for path in paths]))
        words = [f"./{own[word].relative_to(folder).as_posix()}" if word in own else word for word in words]
    return of_code(name, kind, Command(words, listens).spec(), _relative(paths, folder), folder)


def _is_installed(program: str, folder: Path) -> bool:
    return os.sep not in program or sandbox.is_runtime(os.path.abspath(folder / program))


def _relative(paths: Iterable[Path], folder: Path) -> Files:
    return {
        path.relative_to(folder).as_posix(): file_at(path) for path in paths if path.is_relative_to(folder)
    }


def _local_module(module: str, folder: Path) -> list[Path]:
    found = importlib.machinery.PathFinder.find_spec(module.partition(".")[0], [str(folder)])
    if found is None:
        return []
    package = [path for top in found.submodule_search_locations or [] for path in Path(top).rglob("*.py")]
    return _sources(package or [Path(each) for each in [found.origin] if each], folder)


def _sources(scripts: list[Path], folder: Path | None) -> list[Path]:
    """With the modules in `folder` that they import, and with the `DATA_FILES` of them all."""
    finder = modulefinder.ModuleFinder([str(folder)] if folder else [])
    for script in scripts:
        # It fails on code that cannot be compiled, and on a package without __init__.py.
        with contextlib.suppress(ImportError, SyntaxError, ValueError, AttributeError, RecursionError):
            finder.run_script(str(script))
    imported = (Path(path) for each in finder.modules.values() if (path := getattr(each, "__file__", None)))
    sources = sorted({*scripts, *imported})
    return sources + [path for source in sources for path in _data_files(source)]


def _data_files(source: Path) -> list[Path]:
    """What `DATA_FILES = [...]` names. It is read and not run."""
    try:
        text = source.read_bytes()
        statements = ast.parse(text).body if b"DATA_FILES" in text else []
    except (SyntaxError, ValueError, RecursionError):
        return []  # loading it says what is wrong
    field = f"DATA_FILES in {source.name}"
    for statement in statements:
        match statement:
            case (
                ast.Assign(targets=[ast.Name("DATA_FILES")], value=value)
                | ast.AnnAssign(target=ast.Name("DATA_FILES"), value=ast.expr() as value)
            ):
                try:
                    names = ast.literal_eval(value)
                except ValueError:
                    raise InputError(f"{field} must be a plain list of names.") from None
                names = fields.listing([names] if isinstance(names, str) else names, field, 0, MAX_FILES)
                return [path for name in names for path in _named(source.parent, name, field)]
    return []


def _named(folder: Path, name: object, field: str) -> list[Path]:
    """A folder stands for its files."""
    path = Path(os.path.abspath(folder / str(name).replace("\\", "/")))
    if not os.path.exists(path) or not path.is_relative_to(folder):
        raise InputError(f"{field} names {shown(name)}, which is not in its folder.")
    found = [path / each for each in files_in_folder(path)] if path.is_dir() else [path]
    return [each for each in found if each.is_file()]
