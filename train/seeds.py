"""One config run with several seeds, on this machine's cores or on a Ray cluster."""

import dataclasses
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from bidzoo.support.cluster import map_on_ray
from bidzoo.support.files import write_atomically
from bidzoo.support.workers import available_cores, map_on_cores
from bidzoo.train.run_folder import RunFolder
from bidzoo.train.runs import Status, train
from bidzoo.train.settings import Config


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
) -> Iterator[tuple[Job, Status]]:
    """Train each seed into `out`/seed_N, yielding the runs as they finish. `ray` is a cluster's HOST:PORT."""
    jobs = []
    for seed in seeds:
        folder = RunFolder(out / f"seed_{seed}")
        begun = resume and folder.config.exists()
        if not begun and not overwrite:
            folder.check_free()
        jobs.append(Job(dataclasses.replace(config, seed=seed), folder.path, begun, overwrite, command))
    threads = config.settings.threads
    if ray is None:
        yield from map_on_cores(min(len(jobs), max(available_cores() // threads, 1)), _train_here, jobs)
        return
    # Nodes need share no disk: a run's files travel with the task and with its result.
    parcels = ((job, _pack(job.folder) if job.resume else {}) for job in jobs)
    for job, status, files in map_on_ray(ray, _train_away, parcels, cpus=threads):
        folder = RunFolder(job.folder)
        with folder.lock():
            if job.overwrite:
                folder.clear()
            _unpack(files, job.folder)
        yield job, status


def _train_here(job: Job) -> tuple[Job, Status]:
    return job, train(job.config, job.folder, resume=job.resume, overwrite=job.overwrite, command=job.command)


def _train_away(parcel: tuple[Job, dict[str, bytes]]) -> tuple[Job, Status, dict[str, bytes]]:
    job, files = parcel
    with tempfile.TemporaryDirectory() as scratch:
        _unpack(files, Path(scratch))
        _, status = _train_here(job._replace(folder=Path(scratch)))
        return job, status, _pack(Path(scratch))


def _pack(folder: Path) -> dict[str, bytes]:
    files = (path for path in folder.rglob("[!.]*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def _unpack(files: dict[str, bytes], folder: Path) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(folder / name, content)
