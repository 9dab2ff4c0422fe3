"""Where an entrant's processes run: each in a copy of its own files, which is thrown away with it."""

import contextlib
import functools
import io
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from bidzoo.agents.outside.program import sandbox
from bidzoo.agents.outside.program.child import Launch
from bidzoo.agents.outside.program.files import Files, files_in_zip, is_litter, unpack
from bidzoo.support.errors import InputError

MOST_COPIED_BYTES = 2**25
"""A sandbox keeps its copy in memory, so it shows larger files read-only instead."""
PYTHON = "python"
"""As a command's first word, bidzoo's own."""


def find_program(word: str, folder: str) -> str | None:
    """The path of a command's first word that is not the entrant's own file."""
    found = (
        sys.executable
        if word == PYTHON
        else shutil.which(os.path.join(folder, word) if os.sep in word else word)
    )
    return found and os.path.abspath(found)


class Workspace:
    """For one entrant.

    Args:
        content: Its files, as `pack` gives them.
        folder: Where they came from. Without a sandbox, it also finds there what is not its own.
        sandboxed: Whether its processes get a sandbox.
        needed: What a sandbox must show besides installed software.
    """

    def __init__(self, content: bytes, folder: str, sandboxed: bool, needed: Sequence[str] = ()) -> None:
        if sandboxed:
            sandbox.check_sandbox()  # this may be a node of a cluster
        self._folder, self._sandboxed, self._size = folder, sandboxed, len(content)
        self._own = Path(tempfile.mkdtemp(dir=_scratch()[0]))
        with files_in_zip(io.BytesIO(content)) as files:
            try:
                unpack(files, self._own)
                self._needed = [*needed, *_pythons_behind(files)]
            except (OSError, ValueError) as error:
                raise InputError(
                    f"Its files cannot be unpacked: {getattr(error, 'strerror', error)}."
                ) from None

    def launch(self, command: Sequence[str], memory_mb: int) -> Launch:
        first, *rest = command
        needed, environment = self._needed, sandbox.environment() if self._sandboxed else _keyless()
        if os.sep not in first:
            found = first != PYTHON and shutil.which(first, path=environment.get("PATH"))
            first = found or find_program(first, self._folder) or first
            needed = needed + sandbox.runtime_files(first)
        elif os.path.isabs(first) or not os.path.lexists(self._own / first):
            first = find_program(first, self._folder) or first
            needed = needed + sandbox.runtime_files(first) * sandbox.is_runtime(first)
        if self._sandboxed:
            words = sandbox.sandboxed([first, *rest], self._own, self._size <= MOST_COPIED_BYTES, needed)
            return Launch(words, "/", {**environment, **_told(memory_mb)})
        copy = Path(tempfile.mkdtemp(dir=_scratch()[0]))
        shutil.copytree(self._own, copy, symlinks=True, dirs_exist_ok=True)
        if self._folder:
            _link_others(copy, Path(self._folder))
        discard = functools.partial(shutil.rmtree, copy, ignore_errors=True)
        return Launch([first, *rest], str(copy), {**environment, **_told(memory_mb)}, discard)

    def close(self) -> None:
        shutil.rmtree(self._own, ignore_errors=True)


def _keyless() -> dict[str, str]:
    """Only the host may call a language model, and an entrant's error output is shown to others."""
    return {name: value for name, value in os.environ.items() if not name.startswith("OPENAI_")}


def _told(memory_mb: int) -> dict[str, str]:
    """Left to themselves, these size their heaps by the whole machine, and run into the limit."""
    return {
        "JAVA_TOOL_OPTIONS": f"-XX:MaxRAM={memory_mb}m -XX:MaxRAMPercentage=60 -XX:ActiveProcessorCount=1",
        "NODE_OPTIONS": f"--max-old-space-size={memory_mb * 3 // 5}",
        "GOMEMLIMIT": f"{memory_mb * 3 // 5}MiB",
    }


def _pythons_behind(files: Files) -> Iterator[str]:
    """For a venv among its files."""
    for name, file in files.items():
        if file.is_link and (target := os.fsdecode(file.read())).startswith("/"):
            yield from sandbox.python_behind(target)
        elif os.path.basename(name) == "pyvenv.cfg":
            yield from sandbox.base_python(file.read())


def _link_others(copy: Path, original: Path) -> None:
    with contextlib.suppress(OSError):  # the folder may have gone
        for other in original.iterdir():
            if not os.path.lexists(twin := copy / other.name):
                if not is_litter(other.name):
                    twin.symlink_to(other)
            elif twin.is_dir() and not twin.is_symlink():
                _link_others(twin, other)


@functools.cache
def _scratch() -> tuple[str, subprocess.Popen[bytes]]:
    """A folder, and the process that removes it when this one ends, however that happens."""
    if os.name != "posix":
        raise InputError("Programs and modules need Linux, macOS or WSL.")
    folder, quiet = tempfile.mkdtemp(prefix="bidzoo-"), subprocess.DEVNULL
    command = ["/bin/sh", "-c", 'read _; command -p rm -rf "$0"', folder]
    return folder, subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=quiet, stderr=quiet, start_new_session=True
    )
