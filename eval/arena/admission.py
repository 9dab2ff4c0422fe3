"""Opens a season or goes on with one, and lets entrants in. Either all of a request is stored, or none."""

import itertools
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from bidzoo.envs import InputError
from bidzoo.eval.arena.entrants import Entrant, examine, identify, split_name
from bidzoo.eval.arena.season import MAX_SEED, Season
from bidzoo.eval.arena.store import Store, open_store

MAX_NAMES = 500
GUESSABLE_SEEDS = 2**48


def admit(
    path: Path,
    settings: Mapping[str, Any],
    arguments: Sequence[str],
    withdrawn: Sequence[str] = (),
    home: Path = Path(),
) -> list[str]:
    """Returns notices for the host.

    Args:
        path: The arena file, which is made if need be.
        settings: Keys of a season. Those left out are as the file has them, or else as usual.
        arguments: Each `SPEC` or `NAME=SPEC`.
        withdrawn: Names to take off the leaderboard.
        home: The folder from which the references' paths count.
    """
    season, known = None, []
    if path.exists():
        with open_store(path, create=True) as store:
            if store.has_season():
                season = store.season().amended(settings, path)
                known = [replace(store.entrant(entry.entrant), content=b"") for entry in store.entries()]
    is_new = season is None
    season = season or Season.read({"seed": secrets.randbelow(MAX_SEED + 1), **settings})
    references = _identify_all(season.references if is_new else (), season, home, known)
    entrants = _identify_all(arguments, season, Path(), known)
    if is_new and len(references | entrants) < 2:
        raise InputError("An arena needs two entrants, or references to play: add --season standard.")
    with open_store(path, create=True) as store, store.writing():
        # Another run may have opened the season in the meantime.
        season = store.season().amended(settings, path) if store.has_season() else season
        store.set_season(season)
        for name in withdrawn:
            store.withdraw(name)
        for name, entrant in references.items():
            store.enter(name, entrant, reference=True)
        moves = {name: store.enter(name, entrant) for name, entrant in entrants.items()}
        notices = [f"{name} has changed; the earlier one is now {to}." for name, to in moves.items() if to]
        notices += _call_roll(store, season)
    if season.seed < GUESSABLE_SEEDS and any(entrant.is_code for entrant in entrants.values()):
        notices.append("A program could guess this season's seed; for a competition, give none.")
    return notices


def _identify_all(
    arguments: Sequence[str], season: Season, folder: Path, known: Sequence[Entrant]
) -> dict[str, Entrant]:
    found: dict[str, Entrant] = {}
    for argument in arguments:
        name, spec = split_name(argument, folder)
        entrant = _unchanged_program(spec, season, folder, known) or identify(spec, season.game, folder)
        if name in found and found[name].hash != entrant.hash:
            raise InputError(f"The name {name} is given to two different entrants.")
        if name in found:
            name = next(copy for number in itertools.count(2) if (copy := f"{name}#{number}") not in found)
        if all(entrant.hash != other.hash for other in (*known, *found.values())):
            examine(entrant, season.game, season.limits)
        found[name] = entrant
    return found


def _unchanged_program(spec: str, season: Season, folder: Path, known: Sequence[Entrant]) -> Entrant | None:
    """So that a program stays itself when it has since made a file that its command names, such as a log."""
    same = (
        each
        for each in known
        if (each.kind, each.spec, each.folder) == ("program", spec, str(folder.resolve()))
    )
    return next((each for each in same if not each.absence(season.game)), None)


def _call_roll(store: Store, season: Season) -> list[str]:
    """Retire those who can no longer play, and bring back those who can again."""
    entries, notices = store.entries(), []
    if len(entries) > MAX_NAMES:
        raise InputError(f"An arena holds at most {MAX_NAMES} entrants, not {len(entries):,}.")
    for entry in entries:
        reason = store.entrant(entry.entrant).absence(season.game)
        if reason and entry.reference:
            raise InputError(f"This season cannot go on without its reference {entry.name}, but {reason}.")
        if reason and not entry.retired:
            notices.append(f"{entry.name} is retired, because {reason}.")
        store.set_retired(entry.entrant, bool(reason))
    return notices
