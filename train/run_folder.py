"""The folder that holds a run."""

import contextlib
import datetime
import importlib.metadata
import platform
import shutil
from collections.abc import Iterator
from pathlib import Path

import filelock
import tomli_w

from bidzoo.envs import InputError
from bidzoo.support.files import write_atomically
from bidzoo.train.settings import Config

FORMAT = 1  # of launches.toml
_LIBRARIES = ("bidzoo", "numba", "numpy", "onnxruntime", "sb3-contrib", "stable-baselines3", "torch")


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
        self._parts = [part for part in vars(self).values() if part != path]

    @contextlib.contextmanager
    def lock(self) -> Iterator[None]:
        """The system lets go of the lock when the process dies, so a killed run can be resumed at once."""
        if self.path.exists() and not self.path.is_dir():
            raise InputError(f"{self.path} is a file, not a folder.")
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            held = filelock.FileLock(self.path / ".lock").acquire(blocking=False)
        except filelock.Timeout:
            raise InputError(f"Another process is training in {self.path}.") from None
        with held:
            yield

    def check_free(self) -> None:
        if taken := [part.name for part in self._parts if part.exists()]:
            raise InputError(
                f"{self.path} already holds a run ({taken[0]}); choose another folder, "
                "go on with --resume, or replace it with --overwrite."
            )

    def clear(self) -> None:
        """Remove what a run writes, and nothing else. The checkpoint goes first, and the config last."""
        self.checkpoint.unlink(missing_ok=True)
        for part in reversed(self._parts):
            if part.is_dir() and not part.is_symlink():
                shutil.rmtree(part)
            else:
                part.unlink(missing_ok=True)

    def stored_config(self) -> Config:
        if not self.config.exists():
            raise InputError(f"{self.path} holds no run to resume.")
        return Config.load(self.config)

    def record_launch(self, config: Config, command: str | None, from_step: int) -> None:
        write_atomically(self.config, config.as_toml().encode())
        self.checkpoints.mkdir(exist_ok=True)
        for folder in (self.path, self.checkpoints):
            for left_by_a_kill in folder.glob(".*.partial"):
                left_by_a_kill.unlink()
        launch = {
            "time": datetime.datetime.now(datetime.UTC).replace(microsecond=0),
            "command": (command or "bidzoo.train.train()").encode(errors="replace").decode(),
            "from_step": from_step,
            "platform": platform.platform(),
            "versions": {"python": platform.python_version()}
            | {library: importlib.metadata.version(library) for library in _LIBRARIES},
        }
        earlier = self.launches.read_bytes() if self.launches.exists() else f"format = {FORMAT}\n".encode()
        write_atomically(self.launches, earlier + b"\n" + tomli_w.dumps({"launch": [launch]}).encode())
