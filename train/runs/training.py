"""Training into a run folder, with logs and checkpoints."""

import contextlib
import itertools
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from stable_baselines3.common.logger import Logger, TensorBoardOutputFormat

from bidzoo.envs import InputError
from bidzoo.support.errors import shown
from bidzoo.train.league.config import Config
from bidzoo.train.league.trainer import Trainer
from bidzoo.train.runs import curve
from bidzoo.train.runs.checkpoint import read_checkpoint, write_checkpoint
from bidzoo.train.runs.folder import RunFolder
from bidzoo.train.runs.results import FREE_SETTINGS

_POINTS_A_CURVE = 200


class Status(NamedTuple):
    progress: float
    """From 0 to 1."""
    steps: int
    seconds: float
    """Spent in training, over all launches."""


class _Past(NamedTuple):
    points: list[curve.Point]
    rescheduled: bool
    """Whether the run has been resumed with another length."""


def train(
    config: Config,
    out: str | os.PathLike[str],
    *,
    resume: bool = False,
    overwrite: bool = False,
    command: str | None = None,
    on_progress: Callable[[Status], None] | None = None,
) -> Status:
    """Train, and leave the run with its agent.onnx in the folder `out`.

    Args:
        config: The run. To resume, it must be the folder's own, but for its length.
        out: The folder.
        resume: Go on from the folder's last checkpoint.
        overwrite: Replace a run that the folder holds. Files that it did not write stay.
        command: What to record as the command line.
        on_progress: Called after each rollout.
    """
    folder = RunFolder(Path(out))
    check_folder(folder, config, resume, overwrite)
    trainer = None if resume else Trainer(config)  # first, so that a bad opponent leaves no folder behind
    past = _Past([], rescheduled=False)
    with folder.lock(), contextlib.closing(Logger(None, [])) as logger:
        check_folder(folder, config, resume, overwrite)
        if trainer is None:
            trainer, past = _reopen(config, folder)
        trainer.learner.set_logger(logger)
        from_step = trainer.steps

        def move_in() -> None:
            if not resume:
                folder.clear()
            elif trainer.steps > from_step:  # it is of an agent that is about to be replaced
                folder.benchmark.unlink(missing_ok=True)
            folder.record_launch(config, command, from_step, anew=not resume)
            logger.output_formats.append(TensorBoardOutputFormat(str(folder.logs)))

        _run(trainer, past, folder, move_in, on_progress)
    return Status(1, trainer.steps, trainer.seconds)


def check_folder(folder: RunFolder, config: Config, resume: bool, overwrite: bool) -> None:
    """Refuse, before any work, a run that could not use this folder without loss."""
    if resume:
        _check_same(folder.stored_config(), config, folder.path)
        folder.check_resumable()
        if folder.checkpoint.exists():  # config.toml may have been edited
            _check_goes_on(read_checkpoint(folder.checkpoint), config, folder.path)
        folder.check_no_clash()
    elif overwrite:
        folder.check_spared(config)
        folder.check_no_clash()
    else:
        folder.check_free()


def _run(
    trainer: Trainer,
    past: _Past,
    folder: RunFolder,
    move_in: Callable[[], None],
    on_progress: Callable[[Status], None] | None,
) -> None:
    saved_at, milestone, plotted = trainer.seconds, trainer.milestone, int(trainer.progress * _POINTS_A_CURVE)
    logger = trainer.learner.logger
    rollouts = trainer.rollouts()
    first = list(itertools.islice(rollouts, 1))  # an agent that fails at once costs nobody an earlier run
    move_in()
    for progress in itertools.chain(first, rollouts):
        if int(progress * _POINTS_A_CURVE) > plotted:
            plotted = int(progress * _POINTS_A_CURVE)
            past.points.append(curve.Point(trainer.steps, trainer.seconds, trainer.league.record_by_name()))
            for name, payoff in past.points[-1].payoffs.items():
                logger.record(f"{trainer.config.game.result_kind.key}/{name}", payoff)
            logger.record("time/decisions_a_second", trainer.steps / trainer.seconds)
            logger.dump(trainer.steps)
        if trainer.milestone > milestone:
            milestone = trainer.milestone
            folder.write(folder.snapshot(trainer.steps), trainer.agent().content)
        if progress < 1 and trainer.seconds - saved_at >= trainer.config.settings.checkpoint_seconds:
            saved_at = trainer.seconds
            _save(trainer, past, folder)
        if on_progress:
            on_progress(Status(progress, trainer.steps, trainer.seconds))
    _save(trainer, past, folder)


def _save(trainer: Trainer, past: _Past, folder: RunFolder) -> None:
    """The checkpoint comes first, because the other files can be made again from it."""
    run: dict[str, Any] = {
        "config": trainer.config.as_document(),
        "curve": past.points,
        "trainer": trainer.state(),
        "still_imitating": trainer.still_imitating,
        "rescheduled": past.rescheduled,
    }
    folder.checkpoints.mkdir(exist_ok=True)
    write_checkpoint(folder.checkpoint, run)
    folder.write(folder.agent, trainer.agent().content)
    folder.write(folder.curve_table, curve.as_csv(past.points, trainer.config.game))
    folder.write(folder.curve_picture, curve.as_picture(past.points, trainer.config.game))


def _reopen(config: Config, folder: RunFolder) -> tuple[Trainer, _Past]:
    if not folder.checkpoint.exists():  # it was stopped before its first
        return Trainer(config), _Past([], rescheduled=False)
    run = read_checkpoint(folder.checkpoint)
    rescheduled = run.get("rescheduled") or Config.read(run["config"]).length != config.length
    points = [curve.Point(*point) for point in run["curve"]]
    return Trainer(config, checkpoint=run["trainer"]), _Past(points, rescheduled)


def _check_goes_on(run: dict[str, Any], asked: Config, path: Path) -> None:
    """Another length must lie ahead, or else the config would no longer describe the agent."""
    stored = Config.read(run["config"])
    _check_same(stored, asked, path)
    steps, seconds = run["trainer"]["learners"][0]["steps"], run["trainer"]["seconds"]
    if asked.length != stored.length and asked.progress(steps, seconds) == 1:
        ((unit, length),) = asked.length.items()
        raise InputError(
            f"The run in {path} has already made {steps:,} decisions in {seconds:,.0f} s, so it "
            f"cannot end at {unit}={length}; give it a greater length, or none."
        )


def _check_same(stored: Config, asked: Config, path: Path) -> None:
    before, now = (
        {
            "game": config.game.id,
            "seed": config.seed,
            **config.game.options.as_json(),
            **dict(config.settings),
        }
        for config in (stored, asked)
    )
    for name, value in before.items():
        if now[name] != value and name not in FREE_SETTINGS:
            raise InputError(
                f"The run in {path} has {name}={shown(value)}, so it cannot go on with {shown(now[name])}."
            )
