"""Opens a season or goes on with one, and lets the fit entrants in, all in one transaction."""

import contextlib
import dataclasses
import itertools
import os
import secrets
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from bidzoo.agents.loading import built_in
from bidzoo.agents.outside.program.sandbox import check_sandbox, is_shown
from bidzoo.agents.specs import COMMAND
from bidzoo.envs import InputError
from bidzoo.eval.arena.applications import Application, from_argument, from_entries
from bidzoo.eval.arena.entrants import Entrant, read_name
from bidzoo.eval.arena.kept import KEPT
from bidzoo.eval.arena.recognition import Examiner, FailedTrialError
from bidzoo.eval.arena.season import MAX_SEED, Season, overlaid
from bidzoo.eval.arena.store import Entry, Store, open_store
from bidzoo.support.text import joined
from bidzoo.support.workers import Workers

MAX_NAMES = 500
GUESSABLE_SEEDS = 2**48

Admitted = dict[str, tuple[Application, Entrant]]


class Notices(list[str]):
    """Sentences for the host."""

    def __init__(self) -> None:
        super().__init__()
        self.unfit: dict[str, str] = {}
        """Why each applicant was left out, by name."""


def admit(
    path: Path,
    settings: Mapping[str, Any],
    arguments: Sequence[str],
    withdrawn: Sequence[str] = (),
    home: Path = Path(),
    *,
    opening: Mapping[str, Any] | None = None,
    entries: Path | None = None,
    owners: Mapping[str, str] | None = None,
    trials: bool = True,
    workers: Workers | None = None,
    watcher: Callable[[int, int], None] | None = None,
) -> Notices:
    """Some entrants' processes are left running for `play_missing`.

    Args:
        path: The arena file, which is made if need be.
        settings: Keys of a season. Those left out are as the file has them, or else as usual.
        arguments: Each `SPEC` or `NAME=SPEC`.
        withdrawn: Names to take off the leaderboard.
        home: The folder from which the references' paths count.
        opening: Keys of a season that count only if the file has none yet.
        entries: A folder of entries.
        owners: By name.
        trials: Whether strangers must first play a few games without a fault.
        workers: Where newcomers play those games. By default, in this process.
        watcher: Is told how many newcomers have played them, and their number.
    """
    notices = Notices()
    found: list[Application] = []
    if entries is not None:
        found, others = from_entries(entries)
        if others := [name for name in others if not name.startswith(path.name)]:
            notices.append(f"No entry is made of {joined(others)}.")
    if (count := len(arguments) + len(found)) > MAX_NAMES:
        raise InputError(f"An arena holds at most {MAX_NAMES} entrants, not {count:,}.")
    _check_apart(path, found)
    owners = {name: read_name(owner, "The owner") for name, owner in (owners or {}).items()}
    with contextlib.ExitStack() as on_refusal, contextlib.ExitStack() as stack:
        on_refusal.callback(KEPT.close)
        stored = stack.enter_context(open_store(path, create=True)) if path.exists() else None
        stored = stored if stored and stored.has_season() else None
        first = {"seed": secrets.randbelow(MAX_SEED + 1), **overlaid(opening or {}, settings)}
        season = stored.season().amended(settings, path) if stored else Season.read(first)
        _check_secrecy(season, path)
        _check_apart(path, given := _from_arguments(arguments, Path(), season))
        applications = given + found
        examiner, named = Examiner(season, path, stored, trials), stored.entries() if stored else []
        references = {} if stored else _references(examiner, home)
        examiner.try_newcomers(applications, workers or Workers(1), watcher)
        admitted = _examine(examiner, applications, named, references, notices)
        absences = {entry.entrant: examiner.absence(entry) for entry in named if entry.name not in withdrawn}
        if not stored and len(references | admitted) < 2:
            raise InputError(
                " ".join(
                    [*notices, "An arena needs two entrants, or references to play: add --season standard."]
                )
            )
        with open_store(path, create=True) as store, store.writing():
            # Another run may have opened the season in the meantime.
            store.set_season(store.season().amended(settings, path) if store.has_season() else season)
            store.upgrade()
            for name in withdrawn:
                store.withdraw(name)
            for name, (application, entrant) in (references | admitted).items():
                if moved := store.enter(
                    name, entrant, name in references, application.owner, application.origin
                ):
                    notices.append(f"{name} has changed; the earlier one is now {moved}.")
            for name, owner in owners.items():
                store.set_owner(name, owner)
            for number, habits in examiner.habits.items():
                store.set_habits(number, habits)
            notices += _call_roll(store, season, absences)
        on_refusal.pop_all()
    if season.seed < GUESSABLE_SEEDS and any(entrant.is_code for _, entrant in admitted.values()):
        notices.append("A program could guess this season's seed; for a competition, give none.")
    return notices


def _check_apart(path: Path, applications: Sequence[Application]) -> None:
    """As one of an entry's files, the arena file would change that entry with every game."""
    place = path.resolve()
    for application in applications:
        # A link is the entrant's doing and not the host's, and must not stop the others' games.
        own = [Path(each).resolve() for each in application.visible or () if not os.path.islink(each)]
        stems = {each.with_suffix("") for each in own if each.is_file()}
        if any(map(place.is_relative_to, own)) or place.with_suffix("") in stems:
            raise InputError(
                f"--db cannot write {path}, because it would be a file of the entry {application.name}."
            )


def _check_secrecy(season: Season, path: Path) -> None:
    if season.sandbox:
        check_sandbox()
        if is_shown(str(path), []):
            raise InputError(f"Every sandbox would show {path} with the system's files; keep it elsewhere.")


def _from_arguments(arguments: Sequence[str], folder: Path, season: Season) -> list[Application]:
    return [from_argument(argument, folder, built_in(season.game.id)) for argument in arguments]


def _references(examiner: Examiner, home: Path) -> Admitted:
    found: Admitted = {}
    for application in _from_arguments(examiner.season.references, home, examiner.season):
        try:
            _add(found, dataclasses.replace(application, owner=None), examiner.entrant(application))
        except FailedTrialError as error:
            raise InputError(f"The reference {application.name} is unfit. {error}") from None
    return found


def _examine(
    examiner: Examiner,
    applications: list[Application],
    named: list[Entry],
    references: Admitted,
    notices: Notices,
) -> Admitted:
    """The host's own mistakes are refused, and so is a request of which nothing can even be loaded."""
    holders = {entry.name: entry for entry in named}
    reserved = {name: entrant.hash for name, (_, entrant) in references.items()}
    reserved |= {entry.name: entry.hash for entry in named if entry.reference}
    admitted: Admitted = {}
    unloaded: list[InputError] = []
    for application in sorted(applications, key=_precedence):
        name, holder = application.name, holders.get(application.name)
        if holder and holder.kind == "shipped" and examiner.known[holder.entrant].spec == application.spec:
            if not examiner.is_current(holder):
                notices.append(
                    f"{name} plays on as this file keeps it, which is not as this bidzoo ships it."
                )
            continue
        try:
            if application.origin:
                _check_claim(application, admitted, holder, reserved)
            entrant = examiner.entrant(application)
            if application.origin and holder and not holder.origin and holder.hash != entrant.hash:
                raise InputError(f"The name {name} is taken by an entrant that the host entered.")
        except InputError as error:
            if not application.origin and not application.objection and _is_bare_name(application):
                raise
            label = name if name not in (*notices.unfit, *admitted, *reserved) else application.origin or name
            notices.unfit[label] = str(error)
            notices.append(f"{label} is unfit, and is left out. {error}")
            if not application.origin and not isinstance(error, FailedTrialError):
                unloaded.append(error)
            continue
        if name not in reserved:
            _add(admitted, application, entrant)
        elif reserved[name] != entrant.hash and not (holder and examiner.absence(holder)):
            raise InputError(f"The name {name} is taken by a reference; enter this one as NAME=SPEC.")
    if unloaded and len(unloaded) == len(applications):
        raise unloaded[0]
    return admitted


def _precedence(application: Application) -> bool:
    """A name goes to the entry whose file is called so."""
    return bool(application.origin) and application.name != Path(application.origin).name


def _is_bare_name(application: Application) -> bool:
    spec = application.spec
    return not spec.startswith(COMMAND) and not {*spec} & {".", ":", os.sep} and not os.path.exists(spec)


def _check_claim(
    application: Application, admitted: Admitted, holder: Entry | None, reserved: Mapping[str, str]
) -> None:
    """An entry's name comes from a stranger, so it may not displace anybody else."""
    name, origin = application.name, Path(application.origin)
    elsewhere = Path(holder.origin) if holder and holder.origin else origin
    is_held = (
        elsewhere != origin
        and elsewhere.parent.is_dir()
        and any(elsewhere.name in (path.name, path.stem) for path in elsewhere.parent.iterdir())
    )
    if name in reserved or name in admitted or is_held:
        raise InputError(
            f"The name {name} is taken by {'a reference' if name in reserved else 'another entry'}."
        )


def _add(found: Admitted, application: Application, entrant: Entrant) -> None:
    name = application.name
    if name in found and found[name][1].hash != entrant.hash:
        raise InputError(f"The name {name} is given to two different entrants.")
    if name in found:
        name = next(copy for number in itertools.count(2) if (copy := f"{name}#{number}") not in found)
    found[name] = application, entrant


def _call_roll(store: Store, season: Season, absences: Mapping[int, str | None]) -> list[str]:
    """Retire those who can no longer play, and bring back those who can again."""
    entries, notices = store.entries(), []
    if len(entries) > MAX_NAMES:
        raise InputError(f"An arena holds at most {MAX_NAMES} entrants, not {len(entries):,}.")
    for entry in entries:
        reason = absences.get(entry.entrant) or store.entrant(entry.entrant, False).absence(season.game)
        if reason and entry.reference:
            raise InputError(f"This season cannot go on without its reference {entry.name}, but {reason}.")
        if reason and not entry.retired:
            notices.append(f"{entry.name} is retired, because {reason}.")
        store.set_retired(entry.entrant, bool(reason))
    return notices
