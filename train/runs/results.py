"""What a run's folder says of how the run went."""

import json
import os
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from bidzoo.envs import InputError
from bidzoo.train.league.config import Config
from bidzoo.train.runs import curve
from bidzoo.train.runs.folder import RunFolder

FREE_SETTINGS = ("threads", "checkpoint_seconds")  # runs that differ only in these are one experiment
STILL_IMITATING = "was too short to finish imitating its start; train for longer, or raise warm_up"


class RunResult(NamedTuple):
    folder: RunFolder
    config: Config
    """The one that its agent was trained by: config.toml may have been edited since."""
    points: list[curve.Point]
    still_imitating: bool
    rescheduled: bool
    """Whether it was resumed with another length."""

    @classmethod
    def read(cls, path: str | os.PathLike[str]) -> Self:
        folder = RunFolder(Path(path))
        points = curve.read_csv(folder.curve_table) if folder.curve_table.exists() else []
        run = _outline(folder)
        config = Config.read(run["config"]) if run else Config.load(folder.config)
        # With format 2, --resume could store a length that the run had passed.
        if run.get("format") == 2 and config.steps and points:
            config = config.model_copy(update={"steps": max(config.steps, points[-1].steps)})
        return cls(folder, config, points, run.get("still_imitating", False), run.get("rescheduled", False))

    @property
    def steps(self) -> int | None:
        return self.points[-1].steps if self.points else None

    @property
    def finished(self) -> bool:
        """A run whose curve is gone is taken at its word."""
        if not self.points:
            return not self.folder.curve_table.exists()
        if self.config.minutes is not None:
            return self.points[-1].seconds + 0.05 >= 60 * self.config.minutes  # the curve rounds them
        return self.points[-1].steps >= (self.config.steps or 0)


def find_runs(paths: Iterable[str | os.PathLike[str]]) -> list[Path]:
    """Each path is a run's folder, one of its files, or a folder with runs at any depth."""
    found: dict[Path, Path] = {}
    for path in map(Path, paths):
        if not path.exists():
            raise InputError(f"There is no run at {path}.")
        if path.is_file() and path.name in ("agent.onnx", "config.toml"):
            path = path.parent
        configs = [path / "config.toml"] if (path / "config.toml").is_file() and _is_run(path) else []
        runs = [config.parent for config in configs or path.rglob("config.toml") if _is_run(config.parent)]
        if not runs:
            raise InputError(f"{path} holds no run of `bidzoo train`; `bidzoo eval` measures other agents.")
        for run in sorted(runs, key=lambda run: (run.parent, len(run.name), run.name)):  # seed_9, seed_10
            found.setdefault(run.resolve(), run)
    return list(found.values())


def _is_run(path: Path) -> bool:
    folder = RunFolder(path)
    return folder.holds_run() or folder.agent.exists()


def _outline(folder: RunFolder) -> dict[str, Any]:
    """The checkpoint without its arrays, which needs no torch. Empty if there is none that can be read."""
    try:
        with np.load(folder.checkpoint, allow_pickle=False) as arrays:
            return dict(json.loads(arrays["outline"].tobytes()))
    except (OSError, EOFError, KeyError, ValueError, zipfile.BadZipFile):
        return {}
