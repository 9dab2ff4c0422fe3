"""Opens a season or goes on with one, and lets the fit entrants in, all in one transaction."""

import contextlib
import dataclasses
import functools
import secrets
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from bidzoo.agents.language import Service
from bidzoo.agents.outside.program import sandbox
from bidzoo.envs import InputError
from bidzoo.eval.arena.arguments import read_argument
from bidzoo.eval.arena.entrant import Entrant, read_name
from bidzoo.eval.arena.entries import entries_in, read_entry
from bidzoo.eval.arena.known import Known
from bidzoo.eval.arena.roster import MAX_NAMES, Roster, earlier_versions
from bidzoo.eval.arena.season import MAX_SEED, Season, overlaid
from bidzoo.eval.arena.store import Store, open_store
from bidzoo.eval.arena.trial import tried
from bidzoo.support.text import joined
from bidzoo.support.workers import Workers

GUESSABLE_SEEDS = 2**48


@dataclasses.dataclass(frozen=True)
class Request:
    """What the host asks for in one run."""

    settings: Mapping[str, Any]
    """Keys of a season. Those left out are as the file has them, or else as usual."""
    opening: Mapping[str, Any] = dataclasses.field(default_factory=dict)
    """Keys of a season that count only if the file has none yet."""
    home: Path = Path()
    """The folder from which the references' paths count."""
    arguments: Sequence[str] = ()
    """Each `SPEC` or `NAME=SPEC`."""
    entries: Path | None = None
    """A folder of entries."""
    withdrawn: Sequence[str] = ()
    owners: Mapping[str, str] = dataclasses.field(default_factory=dict)
    """By name."""
    trials: bool = True
    """Whether a stranger must first play a few games without a fault. It must load in any case."""
    service: Service | None = None
    """For the language models among `arguments`."""


@dataclasses.dataclass
class Admission:
    season: Season
    """For this run, with or without a sandbox."""
    notices: list[str] = dataclasses.field(default_factory=list)
    """Sentences for the host."""
    unfit: dict[str, str] = dataclasses.field(default_factory=dict)
    """Why each was left out, by name."""
    tried: set[str] = dataclasses.field(default_factory=set)
    """The hashes of those that have just passed their trial."""


def admit(
    path: Path, request: Request, workers: Workers, watcher: Callable[[int, int], None] | None = None
) -> Admission:
    """Newcomers play their trials in `workers`, and stay loaded there. `watcher` is told how many have."""
    owners = {name: read_name(owner, "The owner") for name, owner in request.owners.items()}
    with contextlib.ExitStack() as stack:
        has_begun = path.exists() and path.stat().st_size
        stored = stack.enter_context(open_store(path, create=True)) if has_begun else None
        stored = stored if stored and stored.has_season() else None
        first = {"seed": secrets.randbelow(MAX_SEED + 1), **overlaid(request.opening, request.settings)}
        season = stored.season().amended(request.settings, path) if stored else Season.read(first)
        admission = Admission(season)
        known = Known(stored, season.game, admission.notices)
        references = [] if stored else [_reference(each, request.home, season) for each in season.references]
        named = [known.argument(each, season, request.service) for each in request.arguments]
        entries = _entries(path, request, season, known, admission.notices)
        everyone = [*references, *named, *entries]
        _check_secrecy(path, season, everyone, known.roster)
        excluded = _staying_out(entries, known.roster, request.withdrawn)
        trials = _try([each for each in everyone if each not in excluded], request, season, workers, watcher)
    admission.tried = {digest for digest, each in trials.items() if not each.unfit}
    asking = [[_judged(each, trials) for each in some] for some in (references, named, entries)]
    _check_request(asking[0], asking[1], asking[2], is_new=not stored)
    with open_store(path, create=True) as store, store.writing():
        # Another run may have opened the season in the meantime.
        admission.season = store.season().amended(request.settings, path) if store.has_season() else season
        admission.season = admission.season.model_copy(update={"sandbox": season.sandbox})
        store.upgrade()
        store.set_season(admission.season)
        known.keep_files(store)
        known.retry(store)
        roster = Roster(store.roster(), admission.notices)
        references, named, entries = ([_stored(store, each, trials) for each in some] for some in asking)
        roster.enter_named([*references, *named])
        if request.entries:
            roster.enter_folder(entries, request.entries.resolve())
        for name, owner in owners.items():
            roster.set_owner(name, owner)
        for name in request.withdrawn:
            roster.withdraw(name)
        store.set_roster(roster.finish())
        known.renew_built_ins(store)
    admission.unfit = roster.unfit
    if season.seed < GUESSABLE_SEEDS and any(each.is_code for each in everyone):
        admission.notices.append("A program could guess this season's seed; for a competition, give none.")
    return admission


def _reference(argument: str, home: Path, season: Season) -> Entrant:
    return read_argument(argument, home, season).but(reference=True, origin="", stated_owner="")


def _entries(path: Path, request: Request, season: Season, known: Known, notices: list[str]) -> list[Entrant]:
    found, others = entries_in(request.entries) if request.entries else ([], [])
    if others := [name for name in others if not name.startswith(path.name)]:
        notices.append(f"No entry is made of {joined(others)}.")
    if (count := len(request.arguments) + len(found)) > MAX_NAMES:
        raise InputError(f"An arena holds at most {MAX_NAMES} entrants, not {count:,}.")
    read = [known.version_of(read_entry(each, season.sandbox)) for each in found]
    unzipped = {(f"{each.origin}.zip".lower(), each.hash) for each in read if each.hash}
    return [each for each in read if (each.origin.lower(), each.hash) not in unzipped]


def _check_secrecy(path: Path, season: Season, asking: list[Entrant], stored: list[Entrant]) -> None:
    """As one of an entry's files, the arena file would give that entry the seed."""
    place = path.resolve()
    for each in asking:
        origin = Path(each.origin)
        # A link is the entrant's doing and not the host's, and must not stop the others' games.
        if each.origin and not origin.is_symlink():
            origin = origin.resolve()
            if place.is_relative_to(origin) or place.with_suffix("") == origin:
                raise InputError(
                    f"--db cannot write {path}, because it would be a file of the entry {each.name}."
                )
        if any(Path(each.folder, name).resolve() == place for name in each.files if not each.origin):
            raise InputError(
                f"--db cannot write {path}, because it would be a file of the entrant {each.name}."
            )
    if season.sandbox and any(each.is_code and not each.withdrawn for each in (*asking, *stored)):
        sandbox.check_sandbox()
        if sandbox.is_shown(path):
            raise InputError(
                f"Every sandbox would show {path} with the installed software; keep it elsewhere."
            )


def _staying_out(entries: list[Entrant], stored: list[Entrant], withdrawn: Sequence[str]) -> list[Entrant]:
    """The withdrawn, which are not even tried."""
    earlier = earlier_versions(entries, stored)
    pairs = zip(entries, earlier, strict=True)
    return [entry for entry, before in pairs if entry.name in withdrawn or (before and before.withdrawn)]


def _try(
    entrants: list[Entrant],
    request: Request,
    season: Season,
    workers: Workers,
    watcher: Callable[[int, int], None] | None,
) -> dict[str, Entrant]:
    """The newcomers by hash, each with its trial or the reason that it is unfit."""
    newcomers = {each.hash: each for each in entrants if each.hash and not each.id}
    trials = {}
    for each in workers.map(
        functools.partial(tried, season, request.trials),
        [each for each in newcomers.values() if each.is_stranger],
    ):
        trials[each.hash] = each
        if watcher:
            watcher(len(trials), sum(each.is_stranger for each in newcomers.values()))
    return {digest: trials.get(digest) or tried(season, False, each) for digest, each in newcomers.items()}


def _judged(entrant: Entrant, trials: Mapping[str, Entrant]) -> Entrant:
    if trial := trials.get(entrant.hash):
        entrant = entrant.but(trial=trial.trial, unfit=trial.unfit)
    return entrant


def _check_request(
    references: list[Entrant], named: list[Entrant], entries: list[Entrant], *, is_new: bool
) -> None:
    if unfit := next((each for each in references if each.unfit), None):
        raise InputError(f"The reference {unfit.name} is unfit. {unfit.unfit}")
    if (
        named
        and not entries
        and all(each.unfit and not (each.trial or each.id or each.origin) for each in named)
    ):
        raise InputError(named[0].unfit)  # none can even be loaded
    everyone = [*references, *named, *entries]
    if is_new and sum(not each.unfit for each in everyone) < 2:
        reasons = [f"{each.name} is unfit. {each.unfit}" for each in everyone if each.unfit]
        raise InputError(
            " ".join([*reasons, "An arena needs two entrants, or references to play: add --season standard."])
        )


def _stored(store: Store, entrant: Entrant, trials: Mapping[str, Entrant]) -> Entrant:
    """With its id, if it has been let in, now or before."""
    is_in = entrant.id or (entrant.hash in trials and not entrant.unfit)
    return entrant.but(id=store.add_version(entrant)) if is_in else entrant
