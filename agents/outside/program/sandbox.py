"""Runs a command under bubblewrap: with no network, and no files but its own and installed software."""

import contextlib
import functools
import glob
import os
import re
import shutil
import site
import subprocess
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from bidzoo.support.errors import InputError

SCRATCH_BYTES = 2**28
"""For each place that it can write to. They are kept in memory, and end with the process."""
FOLDER = "/entrant"

_LIBRARIES = ("lib", "lib32", "lib64", "libexec", "conf", "pyvenv.cfg")
_SYSTEM = (  # not all of /usr, since containers keep their work in /usr/src
    *(
        f"{top}/{part}"
        for top in ("", "/usr", "/usr/local")
        for part in ("bin", "sbin", "share", *_LIBRARIES[:4])
    ),
    *("/usr/include", "/nix/store", "/sys/devices/system/cpu", "/etc/ld.so.cache", "/etc/alternatives"),
    *("/etc/java*", "/etc/crypto-policies", "/etc/ssl/openssl.cnf", "/etc/mono", "/etc/R"),
)
_PYTHON = os.path.abspath(sys.executable)
_USUAL_RUNTIMES = ("node", "java")
_RUNTIME = re.compile(r"(python|pypy)[\d.]*t?|node(js)?|java")
_MOST_LINKS = 40  # in one path, as in Linux
_WITHOUT = "To run them unprotected, as you, add --no-sandbox."


def sandboxed(command: Sequence[str], own: Path | None, writable: bool, needed: Iterable[str]) -> list[str]:
    """The command that runs `command` in a copy of the folder `own`, or in that folder made read-only.

    What is `needed` is shown, read-only, where it lies. Start it with `environment()` and nothing more.
    """
    if not (bubblewrap := shutil.which("bwrap")):
        raise InputError(
            "Programs and modules run in a sandbox, which needs bubblewrap on Linux or WSL 2: "
            f"sudo apt install bubblewrap. {_WITHOUT}"
        )
    scratch = [*["--size", str(SCRATCH_BYTES)] * _limits_size(bubblewrap), "--tmpfs"]
    words = [bubblewrap, "--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
    words += ["--proc", "/proc", "--dev", "/dev", *scratch, "/tmp", *scratch, "/dev/shm"]
    words += _mounts([*_installed(), *needed])
    if own and writable:
        words += ["--ro-bind", str(own), "/original", *scratch, FOLDER, "--chdir", FOLDER]
        command = ["/bin/sh", "-c", 'cp -RP /original/. . && exec "$@"', "sh", *command]
    elif own:
        words += ["--ro-bind", str(own), FOLDER, "--chdir", FOLDER]
    return [*words, "--remount-ro", "/dev", "--remount-ro", "/", "--", *command]


def environment() -> dict[str, str]:
    """bubblewrap itself must get no more, since the command can read its environment."""
    runtimes = map(os.path.dirname, _usual_runtimes())
    path = dict.fromkeys([os.path.dirname(_PYTHON), *runtimes, "/usr/local/bin", "/usr/bin", "/bin"])
    kept = {name: os.environ[name] for name in ("LD_LIBRARY_PATH", "PYTHONPATH") if name in os.environ}
    fixed = {"HOME": "/tmp", "USER": "entrant", "LANG": "C.UTF-8", "PYTHONUSERBASE": site.getuserbase()}
    return kept | fixed | {"PATH": os.pathsep.join(path)}


def is_runtime(program: str) -> bool:
    """Whether it is installed software, which is no entrant's own file."""
    return bool(_RUNTIME.fullmatch(os.path.basename(program))) or is_shown(program)


def installation(program: str) -> list[str]:
    """What a program needs to start: itself and the libraries beside it, wherever links lead."""
    real = Path(os.path.realpath(program))
    has_own_folder = real.parent.name == "bin" and real.parents[1] != Path.home()
    beside = [str(real.parents[1] / part) for part in _LIBRARIES] if has_own_folder else []
    return [program, *beside] if real.is_file() else []


def runtime_files(program: str) -> list[str]:
    """`installation`, and for the Python of a venv also that venv."""
    venv = Path(program).parent.parent
    if not os.path.isfile(venv / "pyvenv.cfg"):
        return installation(program)
    parts = [str(venv / part) for part in ("bin", *_LIBRARIES)]
    return [*installation(program), *parts, *base_python((venv / "pyvenv.cfg").read_bytes())]


def base_python(venv_settings: bytes) -> list[str]:
    """The installation that a venv was made from."""
    named = re.findall(r"(?m)^(home|executable) *= *(/.*\S)", os.fsdecode(venv_settings))
    programs = (os.path.join(path, "python3") if key == "home" else path for key, path in named)
    return [path for program in programs for path in python_behind(program)]


def python_behind(path: str) -> list[str]:
    """The installation of the Python that a stranger's link leads to. Nothing, if it leads elsewhere."""
    real = Path(os.path.realpath(path.replace("\0", "")))
    is_python = _RUNTIME.fullmatch(real.name) and any(real.parent.parent.glob("lib*/py*/os.py"))
    return installation(path) if is_python else []


def is_shown(path: str | Path) -> bool:
    """Whether every sandbox lets `path` be read."""
    real = Path(os.path.realpath(path))
    return any(real.is_relative_to(os.path.realpath(place)) for place in _installed())


def check_sandbox() -> None:
    """Refuse to go on unless a sandbox can be made here."""
    if complaint := _complaint(tuple(sandboxed([_PYTHON, "-I", "-S", "-c", ""], None, False, []))):
        raise InputError(
            f"Programs and modules run in a sandbox, and bubblewrap cannot make one here ({complaint}). "
            "It needs user namespaces: on Ubuntu 24.04, put "
            "`abi <abi/4.0>, profile bwrap /usr/bin/bwrap flags=(unconfined) { userns, }` in "
            f"/etc/apparmor.d/bwrap and run `sudo systemctl reload apparmor`. {_WITHOUT}"
        )


@functools.cache
def _complaint(command: tuple[str, ...]) -> str:
    tried = subprocess.run(command, input="", capture_output=True, errors="replace", env=environment())
    told = tried.stderr.strip().splitlines() or [f"it exited with status {tried.returncode}"]
    return told[-1].rstrip(".") if tried.returncode else ""


@functools.cache
def _limits_size(bubblewrap: str) -> bool:
    """Before 0.7, which Ubuntu 22.04 lacks, it cannot."""
    return not subprocess.run(
        [bubblewrap, "--size", "1", "--version"], input=b"", capture_output=True
    ).returncode


def _usual_runtimes() -> Iterator[str]:
    """The host's, but not a version manager's script, which needs the host's home."""
    for found in filter(None, map(shutil.which, _USUAL_RUNTIMES)):
        with contextlib.suppress(OSError), open(found, "rb") as file:
            if file.read(2) != b"#!":
                yield os.path.abspath(found)


@functools.cache
def _installed() -> list[str]:
    """The system's software, bidzoo with its Python, and the runtimes that a script may call."""
    found = [path for pattern in _SYSTEM for path in glob.glob(pattern)]
    found += [os.path.join(prefix, part) for prefix in (sys.prefix, sys.base_prefix) for part in _LIBRARIES]
    pythons = [str(Path(_PYTHON).with_name(name)) for name in ("python", "python3")]
    for program in [_PYTHON, *pythons, *_usual_runtimes()]:
        found += runtime_files(program)
    found += [path for path in sys.path if os.path.basename(path) in ("site-packages", "dist-packages")]
    ours = Path(__file__).parents[3]  # an editable install keeps these outside Python's own folders
    return found + [str(ours / layer) for layer in ("support", "envs", "agents", "solve", "eval", "train")]


def _mounts(paths: Iterable[str]) -> list[str]:
    """Each path's real place, and each link on the way there, unless a folder that is shown holds it."""
    paths = [path for path in paths if os.path.exists(path)]
    real = {Path(os.path.realpath(path)) for path in paths}
    links = dict(link for path in paths for link in _links_in(Path(path)))
    words = []
    for place in sorted(real | links.keys()):
        if real.isdisjoint(place.parents):
            words += ["--symlink", links[place]] if place in links else ["--ro-bind", str(place)]
            words.append(str(place))
    return words


def _links_in(path: Path, depth: int = 0) -> Iterator[tuple[Path, str]]:
    for part in (path, *path.parents) if depth < _MOST_LINKS else ():
        with contextlib.suppress(OSError):
            target, folder = os.readlink(part), Path(os.path.realpath(part.parent))
            yield folder / part.name, target
            yield from _links_in(folder / target, depth + 1)
