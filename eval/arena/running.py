"""Plays the games that a file lacks, and stores each block of them as it comes in."""

import contextlib
import dataclasses
import functools
from collections.abc import Callable, Iterator

import numpy as np

from bidzoo.eval.arena.kept import KEPT
from bidzoo.eval.arena.referee import Block, play_block
from bidzoo.eval.arena.schedule import blocks, in_playing_order, open_pairings
from bidzoo.eval.arena.store import Pairing, Store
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
    """Why an entrant's games were left out, by name."""


def play_missing(
    store: Store,
    workers: int | Workers = 1,
    ray: str | None = None,
    watcher: Callable[[Summary], None] | None = None,
) -> Summary:
    """On `workers`, or that many, or on the Ray cluster at `ray`. `watcher` is told of each block."""
    season, entries = store.season(), store.entries()
    players, names = season.game.players, {entry.entrant: entry.name for entry in entries}
    programs = {entry.entrant for entry in entries if entry.kind == "program"}
    entrant = functools.lru_cache(maxsize=8)(store.entrant)
    summary, wanted = Summary(), []

    def unplayed(pairing: Pairing, deals: range) -> Array:
        """A series that lacks a game is played again from its start, which its memories need."""
        lacking = np.isnan(store.shares(pairing, deals, players)).reshape(-1, season.series).any(axis=1)
        return deals.start + np.flatnonzero(lacking.repeat(season.series))

    for pairing in in_playing_order(open_pairings(entries, players), entries):
        size = DEALS_A_PROGRAM_BLOCK if programs & {*pairing} else DEALS_A_BLOCK
        for deals in blocks(season.deals, size, season.series):
            if count := len(unplayed(pairing, deals)):
                wanted.append((pairing, deals))
                summary.missing += count * players

    def still_wanted() -> Iterator[Block]:
        for pairing, deals in wanted:
            # Looked up again, since another run on this file may have played them by now.
            if not summary.absences.keys() & map(names.get, pairing) and len(
                left := unplayed(pairing, deals)
            ):
                yield Block(season, pairing, (entrant(pairing[0]), entrant(pairing[1])), left)

    count = workers.count if isinstance(workers, Workers) else workers
    if ray is not None:
        reports = map_on_ray(ray, play_block, still_wanted())
    elif isinstance(workers, Workers) and workers.started:
        reports = workers.map(play_block, still_wanted())
    else:
        count = max(min(count, len(wanted)), 1)
        reports = map_on_cores(count, play_block, still_wanted())
    if ray is not None or count > 1:
        KEPT.close()  # what the trials left running
    if watcher:
        watcher(summary)
    with contextlib.ExitStack() as stack:
        stack.callback(KEPT.close)
        for report in stack.enter_context(contextlib.closing(reports)):
            summary.played += store.add_results(report.pairing, report.results, report.timings)
            summary.faults += sum(result.fault is not None for result in report.results)
            summary.absences |= {names[each]: reason for each, reason in report.absences.items()}
            if watcher:
                watcher(summary)
    return summary
