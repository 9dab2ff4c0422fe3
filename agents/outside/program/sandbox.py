"""Runs a command under bubblewrap: with no network, and no files but the system's, Python's and its own."""

import functools
import os
import shutil
import subprocess
import sys
from collections.abc import Iterable, Sequence

from bidzoo.support.errors import InputError

SCRATCH_BYTES = 2**28  # for each of /tmp and /dev/shm, which end with the process
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc/ld.so.cache", "/etc/alternatives")
_PYTHON = (sys.base_prefix, sys.prefix)
_PATH = os.pathsep.join([os.path.dirname(sys.executable), "/usr/local/bin", "/usr/bin", "/bin"])


def sandboxed(command: Sequence[str], folder: str, visible: Iterable[str]) -> list[str]:
    """The command that runs `command` in `folder`, which holds only what is `visible`, and read-only."""
    words = [_bubblewrap(), "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
    words += ["--clearenv", "--proc", "/proc", "--dev", "/dev"]
    for name, value in {"PATH": _PATH, "HOME": "/tmp", "LANG": "C.UTF-8", "OMP_NUM_THREADS": "1"}.items():
        words += ["--setenv", name, value]
    for scratch in ("/tmp", "/dev/shm"):
        words += ["--size", str(SCRATCH_BYTES), "--tmpfs", scratch]
    shared = [path for path in (*_SYSTEM, *_PYTHON) if os.path.exists(path)]
    for path in (*shared, *sorted(path for path in visible if not is_inside(path, shared))):
        words += ["--ro-bind", path, path]
    words += ["--dir", folder, "--chdir", folder, "--remount-ro", "/dev", "--remount-ro", "/"]
    return [*words, "--", *command]


def is_shown(path: str, visible: Iterable[str]) -> bool:
    """Whether a sandbox that shows `visible` would let `path` be read."""
    return is_inside(os.path.realpath(path), map(os.path.realpath, (*_SYSTEM, *_PYTHON, *visible)))


def is_inside(path: str, places: Iterable[str]) -> bool:
    return any(os.path.commonpath([path, place]) == place for place in places)


def check_sandbox() -> None:
    """Refuse to go on unless a sandbox can be made here."""
    if complaint := _complaint(tuple(sandboxed([sys.executable, "-I", "-S", "-c", ""], "/", []))):
        raise InputError(f"This season needs a sandbox, and bubblewrap cannot make one here: {complaint}.")


@functools.cache
def _complaint(command: tuple[str, ...]) -> str:
    tried = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, errors="replace")
    told = tried.stderr.strip().splitlines() or [f"it exited with status {tried.returncode}"]
    return told[-1].rstrip(".") if tried.returncode else ""


def _bubblewrap() -> str:
    if found := shutil.which("bwrap"):
        return found
    raise InputError("This season needs a sandbox, so install bubblewrap (bwrap), which runs only on Linux.")
