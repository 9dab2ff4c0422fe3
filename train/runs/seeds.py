"""One config run with several seeds, on this machine's cores or on a Ray cluster."""

import contextlib
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from bidzoo.support.cluster import check_ray, map_on_ray
from bidzoo.support.workers import available_cores, map_on_cores
from bidzoo.train.league.config import Config
from bidzoo.train.runs.folder import RunFolder
from bidzoo.train.runs.training import Status, check_folder, train


class Job(NamedTuple):
    config: Config
    folder: Path
    resume: bool
    overwrite: bool
    command: str | None


def train_seeds(
    config: Config,
    out: Path,
    seeds: Sequence[int],
    *,
    resume: bool = False,
    overwrite: bool = False,
    command: str | None = None,
    ray: str | None = None,
    keep_lengths: bool = False,
) -> Iterator[tuple[Job, Status]]:
    """Train each seed into `out`/seed_N, yielding the runs as they finish.

    `ray` is a cluster's HOST:PORT. With `keep_lengths`, a run that is resumed has its own length.
    """
    jobs = []
    for seed in seeds:
        folder = RunFolder(out / f"seed_{seed}")
        begun = resume and (folder.config.exists() or folder.checkpoint.exists())
        lasting = folder.stored_config() if begun and keep_lengths else config
        own = config.model_copy(update={"seed": seed, "steps": lasting.steps, "minutes": lasting.minutes})
        job = Job(own, folder.path, begun, overwrite, command)
        check_folder(folder, job.config, job.resume, job.overwrite)
        jobs.append(job)
    threads = config.settings.threads
    if ray is None:
        yield from map_on_cores(min(len(jobs), max(available_cores() // threads, 1)), _train_here, jobs)
        return
    check_ray(ray)
    with contextlib.ExitStack() as locks:
        for job in jobs:
            locks.enter_context(RunFolder(job.folder).lock())
        # Nodes need share no disk: a run's files travel with the task and with its result.
        parcels = ((job, _pack(RunFolder(job.folder)) if job.resume else {}) for job in jobs)
        for job, status, files in map_on_ray(ray, _train_away, parcels, cpus=threads):
            if not job.resume:
                RunFolder(job.folder).clear()
            _unpack(files, RunFolder(job.folder))
            yield job, status


def _train_here(job: Job) -> tuple[Job, Status]:
    return job, train(job.config, job.folder, resume=job.resume, overwrite=job.overwrite, command=job.command)


def _train_away(parcel: tuple[Job, dict[str, bytes]]) -> tuple[Job, Status, dict[str, bytes]]:
    job, files = parcel
    with tempfile.TemporaryDirectory() as scratch:
        folder = RunFolder(Path(scratch))
        _unpack(files, folder)
        _, status = _train_here(job._replace(folder=folder.path))
        return job, status, _pack(folder)


def _pack(folder: RunFolder) -> dict[str, bytes]:
    return {path.relative_to(folder.path).as_posix(): path.read_bytes() for path in folder.files()}


def _unpack(files: dict[str, bytes], folder: RunFolder) -> None:
    for name, content in files.items():
        folder.write(folder.path / name, content)
