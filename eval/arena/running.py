"""Plays the games that a file lacks, and stores each block of them as it comes in."""

import contextlib
import dataclasses
import functools
import itertools
from collections.abc import Callable, Container, Iterator, Sequence

import numpy as np

from bidzoo.agents.language import LanguageModel
from bidzoo.agents.language.estimate import calls_a_seat
from bidzoo.envs import InputError
from bidzoo.eval.arena.entrant import Entrant, Pairing
from bidzoo.eval.arena.loaded import absence
from bidzoo.eval.arena.models import hash_of_model
from bidzoo.eval.arena.referee import PATIENCE, Block, Report, play_block
from bidzoo.eval.arena.schedule import blocks, in_playing_order, pairings
from bidzoo.eval.arena.season import Season
from bidzoo.eval.arena.store import Store
from bidzoo.eval.arena.trial import explained, try_out
from bidzoo.support.arrays import Array
from bidzoo.support.cluster import map_on_ray
from bidzoo.support.workers import Workers, map_on_cores

# Blocks are cut the same way whoever plays them, because a network's last bit can depend on its batch.
DEALS_A_BLOCK = 2000
DEALS_A_PROGRAM_BLOCK = 50


@dataclasses.dataclass
class Summary:
    missing: int = 0
    """Games that the file lacked when the run began."""
    played: int = 0
    """Those that this run has stored."""
    faults: int = 0
    absences: dict[str, str] = dataclasses.field(default_factory=dict)
    """Why an entrant could not play in this run, by name."""
    expected_calls: int = 0
    """Of language models, for the missing games."""
    unfit: dict[str, str] = dataclasses.field(default_factory=dict)
    """Why an entrant has turned out to be unfit, by name."""


def play_missing(
    store: Store,
    season: Season,
    workers: Workers,
    ray: str | None = None,
    watcher: Callable[[Summary], None] | None = None,
    sound: Container[str] | None = None,
    models: Sequence[LanguageModel] = (),
) -> Summary:
    """On `workers`, or on the Ray cluster at `ray`. `watcher` is told of each block.

    Programs and modules must first show that they run here, but for those whose hashes are `sound`. If that
    is None, all are taken to. Of language models, only `models` play: last, and in this process.
    """
    entrants, summary = store.entrants(), Summary()
    by_id = {each.id: each for each in entrants}
    whole = functools.lru_cache(maxsize=8)(lambda number: store.with_content(by_id[number]))
    wanted = list(_lacking(store, season, entrants))
    needed = {number for pairing, *_ in wanted for number in pairing}
    named = {hash_of_model(model): model for model in models}
    called = {each.id for each in entrants if each.kind == "model" and each.hash in named}
    absent = _call_roll((whole(number) for number in needed - called), season, workers, sound)
    if reference := next((each for each in entrants if each.reference and each.id in absent), None):
        raise InputError(
            f"This season cannot go on without its reference {reference.name}, but {absent[reference.id]}."
        )
    store.mark(needed - absent.keys(), retired=False)
    store.mark(absent, retired=True)
    summary.absences = {by_id[number].name: reason for number, reason in absent.items()}
    wanted, out = [each for each in wanted if absent.keys().isdisjoint(each[0])], set[int]()
    summary.missing = season.game.players * sum(count for *_, count in wanted)

    for (lone, table), _, count in wanted if called else ():
        seats = (lone in called) + (table in called) * (season.game.players - 1)
        summary.expected_calls += round(count * season.game.players * seats * calls_a_seat(season.game))

    def still_wanted(with_models: bool = False) -> Iterator[Block]:
        for pairing, deals, _ in (each for each in wanted if called.isdisjoint(each[0]) != with_models):
            # Looked up again, since another run on this file may have played them by now.
            if out.isdisjoint(pairing) and len(left := _unplayed(store, season, pairing, deals)):
                yield Block(season, (whole(pairing[0]), whole(pairing[1])), left)

    def models_reports() -> Iterator[Report]:
        for block in still_wanted(with_models=True):
            yield play_block(block, named)
            for model in models:
                model.service.settle()

    if ray is not None:
        reports = map_on_ray(ray, play_block, still_wanted(), imports_here=False)  # entries may lie here
    elif workers.started:
        reports = workers.map(play_block, still_wanted())
    else:
        reports = map_on_cores(max(min(workers.count, len(wanted)), 1), play_block, still_wanted())
    if watcher:
        watcher(summary)
    with contextlib.closing(reports):
        for report in itertools.chain(reports, models_reports()):
            summary.played += store.add_results(report.pairing, report.results, report.timings)
            summary.faults += sum(result.fault is not None for result in report.results)
            for number, detail in _failing(store, report).items():
                if by_id[number].reference:
                    raise InputError(f"The reference {by_id[number].name} keeps failing: it {detail}.")
                if number not in out and number not in called:  # a model's forfeits are its result
                    rival = by_id[report.pairing[report.pairing[0] == number]].name
                    reason = f"It keeps failing. In its last forfeit, against {rival}, it {detail}."
                    store.mark([number], unfit=reason)
                    summary.unfit |= {each.name: reason for each in entrants if each.id == number}
                    out.add(number)
            if watcher:
                watcher(summary)
    store.mark(by_id.keys() - absent.keys() - out, finished=True)
    return summary


def _lacking(
    store: Store, season: Season, entrants: Sequence[Entrant]
) -> Iterator[tuple[Pairing, range, int]]:
    """Each block that lacks games, and how many of its deals do."""
    programs = {each.id for each in entrants if each.kind in ("program", "model")}
    for pairing in in_playing_order(pairings(entrants, season.game), entrants):
        size = DEALS_A_PROGRAM_BLOCK if programs & {*pairing} else DEALS_A_BLOCK
        for deals in blocks(season.deals, size, season.series):
            if count := len(_unplayed(store, season, pairing, deals)):
                yield pairing, deals, count


def _unplayed(store: Store, season: Season, pairing: Pairing, deals: range) -> Array:
    """A series that lacks a game is played again from its start, which its memories need."""
    lacking = (
        np.isnan(store.payoffs(pairing, deals, season.game.players)).reshape(-1, season.series).any(axis=1)
    )
    return deals.start + np.flatnonzero(lacking.repeat(season.series))


def _call_roll(
    entrants: Iterator[Entrant], season: Season, workers: Workers, sound: Container[str] | None
) -> dict[int, str]:
    """Why some cannot play, by id. What this machine or its sandbox lacks must cost nobody a game."""
    absent, doubtful = {}, []
    for each in entrants:
        if reason := absence(each, season.game):
            absent[each.id] = reason
        elif each.is_code and sound is not None and each.hash not in sound:
            doubtful.append(each)
    for found in workers.map(functools.partial(_failure_to_run, season), doubtful) if doubtful else ():
        absent |= found
    return absent


def _failure_to_run(season: Season, entrant: Entrant) -> dict[int, str]:
    trial = try_out(entrant, season, until_sound=True)
    if not trial.faults:
        return {}
    return {entrant.id: explained(f"it {trial.faults[0].detail}.", entrant, season).rstrip(".")}


def _failing(store: Store, report: Report) -> dict[int, str]:
    """By id, the last fault of each that keeps failing: in this block, or through several short ones."""
    last = {
        report.pairing[each.offender != each.seat]: str(each.detail) for each in report.results if each.fault
    }
    return {
        number: detail for number, detail in last.items() if store.unbroken_forfeits(number) >= PATIENCE
    } | report.failing
