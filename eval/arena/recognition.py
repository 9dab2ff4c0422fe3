"""Tells whether an applicant is fit, and whether it is an entrant that the file already has."""

import contextlib
import dataclasses
import functools
import os
from collections.abc import Callable, Iterable
from pathlib import Path

from bidzoo.agents.loading import built_in
from bidzoo.agents.outside.program.sandbox import is_shown
from bidzoo.envs import InputError
from bidzoo.eval.arena.applications import Application
from bidzoo.eval.arena.audit import plays_as_stored
from bidzoo.eval.arena.entrants import Entrant, hash_json, identify
from bidzoo.eval.arena.season import Season
from bidzoo.eval.arena.store import Entry, Store
from bidzoo.eval.arena.trial import SPOILT, Trial, differing, try_out
from bidzoo.support.workers import Workers

UNSTEADY = "?"
"""The habits of code that does not play the same way twice, and is known by its files alone."""
_CHANCE_GAMES = 2  # may differ in code that only seldom plays at random


class FailedTrialError(InputError):
    """It loads, but it forfeits."""


def entrant_of(application: Application, season: Season) -> Entrant:
    """Runs none of its code."""
    if application.objection:
        raise InputError(application.objection)
    entrant = identify(application.spec, season.game, application.folder, application.data_files)
    if application.visible is None or not entrant.is_code:
        return entrant
    if season.sandbox and (link := next(filter(os.path.islink, application.visible), None)):
        raise InputError(f"{link} is a link, which could show a sandbox what is not the entry's own.")
    for path in entrant.files if season.sandbox else ():
        if not is_shown(path, application.visible):
            raise InputError(f"It needs {path}, which is not its own, so no sandbox shows it.")
    return dataclasses.replace(entrant, visible=application.visible)


def are_twins(one: Entrant, other: Entrant) -> bool:
    """Whether they are one player, entered from two places: by their trials, or a program's files."""
    shorter, longer = sorted((one.habits, other.habits), key=len)  # a slow trial is cut short
    if shorter not in ("", UNSTEADY) and SPOILT not in shorter and longer.startswith(shorter):
        return True
    if {one.kind, other.kind} != {"program"} or sorted(one.files.values()) != sorted(other.files.values()):
        return False
    words, others = (
        [each.files.get(os.path.abspath(Path(each.folder, word)), word) for word in each.command]
        for each in (one, other)
    )
    return words == others and words[1:] != one.command[1:]  # a mere launcher may run anything


class Examiner:
    """For one request to the arena file at `path`, whose `store` is None while it holds no season."""

    def __init__(self, season: Season, path: Path, store: Store | None, trials: bool) -> None:
        self.season, self.path, self.store, self.trials = season, path, store, trials
        self.known = store.entrants() if store else {}
        self.habits: dict[int, str] = {}
        """What has been learnt of stored entrants, by id."""
        self._identified: dict[int, Entrant] = {}  # by the application's id, as it was before its trial
        self._tried: dict[tuple[str, str], Trial] = {}
        self._built_in: dict[str, Entrant] = {}
        self._verdicts: dict[tuple[int, str], bool] = {}

    def try_newcomers(
        self,
        applications: Iterable[Application],
        workers: Workers,
        watcher: Callable[[int, int], None] | None,
    ) -> None:
        """Side by side, and in the workers, which then have them loaded or running for the season."""
        newcomers = {}
        for application in applications:
            if application.spec in built_in(self.season.game.id):
                continue
            with contextlib.suppress(InputError):  # `entrant` says what is wrong
                entrant = self._identified[id(application)] = entrant_of(application, self.season)
                is_known = any(self._has_files_of(each, entrant) for each in self.known.values())
                if entrant.is_stranger and not is_known and not self._would_see_seed(entrant):
                    newcomers[_place(entrant)] = entrant
        trial = functools.partial(_placed_trial, self.season.public(), not self.trials)
        for count, tried in enumerate(workers.map(trial, newcomers.values()) if newcomers else (), 1):
            self._tried |= tried
            if watcher:
                watcher(count, len(newcomers))

    def entrant(self, application: Application) -> Entrant:
        """A known one, or a new one that is fit. Anything else raises `InputError`."""
        entrant = self._identified.pop(id(application), None) or entrant_of(application, self.season)
        if entrant.kind in ("built-in", "shipped"):
            self._built_in[entrant.spec] = entrant
            return next(
                (self.known[each] for each in self.known if self._is_built_in(each, entrant)), entrant
            )
        if not entrant.is_stranger:
            return entrant
        if self._would_see_seed(entrant):
            raise InputError("Its sandbox would show it the arena file, which holds the seed.")
        namesakes = [number for number, each in self.known.items() if self._has_files_of(each, entrant)]
        for number in reversed(namesakes):
            known = self.known[number]
            # All the files of an entry are hashed, so it needs no trial to be known again.
            is_sure = len(namesakes) == 1 and known.hash == entrant.hash and _is_sealed(entrant, application)
            if is_sure or not entrant.is_code or self._plays_as(number, entrant):
                return (
                    dataclasses.replace(entrant, habits=known.habits) if known.hash == entrant.hash else known
                )
        trial = self._trial(entrant)
        if trial.objection:
            raise (FailedTrialError if trial.games else InputError)(trial.objection)
        if written := {*entrant.changed_files()} & {*application.data_files}:  # its own notes, not its data
            kept = [path for path in application.data_files if path not in written]
            entrant = entrant_of(dataclasses.replace(application, data_files=kept), self.season)
        digest = hash_json([entrant.hash, trial.habits]) if namesakes else entrant.hash
        return dataclasses.replace(entrant, hash=digest, habits=" ".join(trial.habits))

    def absence(self, entry: Entry) -> str | None:
        """Why a stored entrant can no longer play as it did."""
        known = self.known[entry.entrant]
        if reason := known.absence(self.season.game):
            return reason
        if known.kind == "built-in":
            if known.spec not in self._built_in:
                self._built_in[known.spec] = identify(known.spec, self.season.game, Path())
            if not self._is_built_in(entry.entrant, self._built_in[known.spec]):
                return f"the built-in agent {known.spec} is not the same in this bidzoo"
        is_sure = _is_sealed(known, entry) and not entry.retired and _place(known) not in self._tried
        if not known.is_code or is_sure:
            return None
        if not self.trials:
            is_replaced = sum(self._has_files_of(each, known) for each in self.known.values()) > 1
            return "its play has changed" if entry.retired and is_replaced else None
        trial = self._trial(known)
        if not trial.games:
            return f"it no longer loads: {str(trial.objection).rstrip('.')}"
        return (
            None
            if self._plays_as(entry.entrant, known)
            else "it no longer plays as it did when it was entered"
        )

    def is_current(self, entry: Entry) -> bool:
        """Whether a stored level still ships as it is."""
        try:
            return self.entrant(Application(entry.name, self.known[entry.entrant].spec)).hash == entry.hash
        except InputError:
            return False

    def _would_see_seed(self, entrant: Entrant) -> bool:
        return self.season.sandbox and is_shown(str(self.path), entrant.visible)

    def _is_built_in(self, number: int, entrant: Entrant) -> bool:
        """Hashes differ with an old bidzoo's files and a machine's rounding too, so stored games decide."""
        known = self.known[number]
        if known.hash == entrant.hash:
            return True
        if not self.store or known.kind != entrant.kind or known.absence(self.season.game):
            return False
        if known.spec != entrant.spec:  # another name for it, such as `expert`
            if known.kind == "built-in" and known.spec not in self._built_in:
                self._built_in[known.spec] = identify(known.spec, self.season.game, Path())
            if known.spec not in self._built_in or self._built_in[known.spec].hash != entrant.hash:
                return False
        if (number, entrant.hash) not in self._verdicts:
            agent = entrant.agent(self.season.game, self.season.limits)
            self._verdicts[number, entrant.hash] = plays_as_stored(self.store, number, agent)
        return self._verdicts[number, entrant.hash]

    def _has_files_of(self, known: Entrant, entrant: Entrant) -> bool:
        """Code stays itself when it has since made a file, such as a log that its command names."""
        same_place = known.is_code and _place(known) == _place(entrant) and known.kind == entrant.kind
        return known.hash == entrant.hash or (same_place and not known.absence(self.season.game))

    def _plays_as(self, number: int, entrant: Entrant) -> bool:
        """Its files may be the same while the weights that it reads from elsewhere are not."""
        before = self.habits.get(number, self.known[number].habits).split()
        if not self.trials or before == [UNSTEADY]:
            return True
        now = self._trial(entrant).habits
        if not before and SPOILT not in now:
            self.habits[number] = " ".join(now)
        if (changed := differing(before, now)) <= _CHANCE_GAMES:
            return True
        if (number, entrant.hash) not in self._verdicts:
            by_chance = differing(now, try_out(entrant, self.season).habits)
            if 2 * by_chance > len(now):
                self.habits[number] = UNSTEADY
            self._verdicts[number, entrant.hash] = changed <= 2 * by_chance + _CHANCE_GAMES
        return self._verdicts[number, entrant.hash]

    def _trial(self, entrant: Entrant) -> Trial:
        key = _place(entrant)
        if key not in self._tried:
            self._tried[key] = try_out(entrant, self.season, only_load=not self.trials)
        return self._tried[key]


def _placed_trial(season: Season, only_load: bool, entrant: Entrant) -> dict[tuple[str, str], Trial]:
    with contextlib.suppress(InputError):  # it comes again, for this entrant alone, when it is examined
        return {_place(entrant): try_out(entrant, season, only_load)}
    return {}


def _place(entrant: Entrant) -> tuple[str, str]:
    return (entrant.spec, entrant.folder) if entrant.is_code else (entrant.hash, "")


def _is_sealed(entrant: Entrant, found: Application | Entry) -> bool:
    return entrant.kind == "program" and bool(found.origin)
