"""The folder that holds a run, and which of the files in it are the run's to replace."""

import contextlib
import datetime
import importlib.metadata
import itertools
import os
import platform
import re
from collections.abc import Iterator
from pathlib import Path

import filelock
import tomli_w

from bidzoo.envs import InputError
from bidzoo.support.files import read_toml, write_atomically
from bidzoo.train.league.config import Config

FORMAT = 1  # of launches.toml
_LIBRARIES = ("bidzoo", "numba", "numpy", "onnxruntime", "sb3-contrib", "stable-baselines3", "torch")
_HEAD_BYTES = 2**16
_AGENT_MARK = rb"\A\x08.\x12\x06bidzoo"  # ONNX's first two fields: the IR version and the producer
_SNAPSHOTS = f"step_{'[0-9]' * 11}.onnx"


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.config = path / "config.toml"
        self.launches = path / "launches.toml"
        self.agent = path / "agent.onnx"
        self.checkpoints = path / "checkpoints"
        self.checkpoint = self.checkpoints / "latest.npz"
        self.logs = path / "tensorboard"
        self.curve_table = path / "curve.csv"
        self.curve_picture = path / "curve.png"
        self.benchmark = path / "benchmark.json"
        # A name does not show who wrote a file, so each must also have its mark near the start.
        self._marks = {
            self.launches: rb"format = \d+\s+\[\[launch\]\]",
            self.config: rb"",
            self.checkpoint: rb"(?s)\APK.*outline\.npy",
            self.agent: _AGENT_MARK,
            self.curve_table: rb"\Asteps,seconds",
            self.curve_picture: rb"Software\0Matplotlib",
            self.benchmark: rb'"training_seed"',
        }

    def snapshot(self, steps: int) -> Path:
        return self.checkpoints / f"step_{steps:011}.onnx"

    def holds_run(self) -> bool:
        return any(_bears(path, self._marks[path]) for path in (self.launches, self.checkpoint))

    def files(self) -> list[Path]:
        """Those that the run wrote, in the order in which it first writes them."""
        if not self.holds_run():
            return []
        marks = self._marks | dict.fromkeys(sorted(self.checkpoints.glob(_SNAPSHOTS)), _AGENT_MARK)
        marks |= dict.fromkeys(sorted(self.logs.glob("events.out.tfevents.*")), rb"time/decisions_a_second")
        return [path for path, mark in marks.items() if _bears(path, mark)]

    @contextlib.contextmanager
    def lock(self) -> Iterator[None]:
        """The system lets go of the lock when the process dies, so a killed run can be resumed at once."""
        _check_is_no_file(self.path)
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            held = filelock.FileLock(self.path / ".bidzoo.lock").acquire(blocking=False)
        except filelock.Timeout:
            raise InputError(f"Another process is training in {self.path}.") from None
        with held:
            yield

    def check_free(self) -> None:
        if self.holds_run():
            raise InputError(
                f"{self.path} already holds a run; choose another folder, "
                "go on with --resume, or replace it with --overwrite."
            )
        self.check_no_clash()

    def check_no_clash(self) -> None:
        """Refuse a folder in which a run would replace a file that is not its own."""
        for folder in (self.path, self.checkpoints, self.logs):
            _check_is_no_file(folder)
        own = self.files()
        wanted = [*self._marks, *sorted(self.checkpoints.glob(_SNAPSHOTS))]
        if not own:  # folders of these names are then somebody else's
            wanted += [*sorted(self.checkpoints.glob("[!.]*")), *sorted(self.logs.glob("[!.]*"))]
        for path in wanted:
            if os.path.lexists(path) and path not in own:
                raise InputError(
                    f"{path} is in the way, and no run in {self.path} wrote it; "
                    "move it, or choose another folder."
                )

    def check_spared(self, config: Config) -> None:
        """Refuse to replace an agent that the new run learns from: it could neither resume nor repeat."""
        doomed = self.files()
        for name in (config.settings.start, *config.settings.opponents):
            needed = os.path.join(name, self.agent.name) if os.path.isdir(name) else name
            if os.path.isfile(needed) and os.path.realpath(needed) in map(os.path.realpath, doomed):
                raise InputError(
                    f"The new run learns from {needed}, which --overwrite would remove; "
                    "copy it out of the folder, or choose another folder."
                )

    def check_resumable(self) -> None:
        if self.checkpoint.exists():
            return
        for result in (self.agent, self.curve_table, self.benchmark):
            if result.exists():
                raise InputError(
                    f"{self.checkpoint} is missing, so --resume would start over and replace {result}; "
                    f"to train on from an agent, give --set start={self.agent} and another folder."
                )
        if not self.holds_run():
            raise InputError(f"{self.path} holds no run to resume.")

    def clear(self) -> None:
        """Remove the run's files and no others. The config and the launches wait for the next launch."""
        doomed = [path for path in self.files() if path not in (self.launches, self.config)]
        for path in sorted(doomed, key=lambda path: path == self.checkpoint):  # until then, it can resume
            path.unlink()

    def stored_config(self) -> Config:
        if not self.config.exists():
            raise InputError(f"{self.path} holds no run to resume.")
        return Config.load(self.config)

    def record_launch(self, config: Config, command: str | None, from_step: int, anew: bool = False) -> None:
        """Add to the list of launches, or begin it `anew`, and store the config."""
        launch = {
            "time": datetime.datetime.now(datetime.UTC).replace(microsecond=0),
            "command": (command or "bidzoo.train.train()").encode(errors="replace").decode(),
            "from_step": from_step,
            "platform": platform.platform(),
            "versions": {"python": platform.python_version()}
            | {library: importlib.metadata.version(library) for library in _LIBRARIES},
        }
        kept = self.launches.exists() and not anew
        earlier = self.launches.read_bytes() if kept else f"format = {FORMAT}\n".encode()
        self.write(self.launches, earlier + b"\n" + tomli_w.dumps({"launch": [launch]}).encode())
        self.write(self.config, config.as_toml().encode())

    def write(self, path: Path, content: bytes) -> None:
        """One of the run's files. What somebody has put in its place meanwhile is kept beside it."""
        if os.path.lexists(path) and not self._is_as_written(path):
            names = (path.with_stem(f"{path.stem}.kept_{number}") for number in itertools.count(1))
            path.rename(next(name for name in names if not os.path.lexists(name)))
        path.parent.mkdir(exist_ok=True)
        write_atomically(path, content)

    def _is_as_written(self, path: Path) -> bool:
        if path != self.config:
            return path in self.files()
        try:  # the one file that is meant to be edited
            return tomli_w.dumps(read_toml(path, "config")).encode() == path.read_bytes()
        except InputError:
            return False


def _bears(path: Path, mark: bytes) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return re.search(mark, file.read(_HEAD_BYTES)) is not None


def _check_is_no_file(path: Path) -> None:
    if os.path.lexists(path) and not path.is_dir():
        raise InputError(f"{path} is a file, not a folder.")
