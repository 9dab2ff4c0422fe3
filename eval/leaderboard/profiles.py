"""What a published page tells of one entrant beyond its results: how it bids, and games to watch."""

import dataclasses
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bidzoo.envs.replay import Replay
from bidzoo.eval.arena.audit import as_replay, is_whole, play_again
from bidzoo.eval.arena.contenders import contender_for
from bidzoo.eval.arena.entrants import CODE
from bidzoo.eval.arena.referee import Referee
from bidzoo.eval.arena.schedule import pack_of
from bidzoo.eval.arena.store import Entry, GameRecord, Store

STYLE_GAMES = 600


class Sample(NamedTuple):
    replay: Replay
    seat: int
    """The entrant's."""
    counts: bool
    """Whether it is one of the season's games, or else was played for show."""


def style_of(store: Store, entry: Entry, rivals: list[Entry]) -> dict[str, float | None]:
    """The game's style figures, from games that it finished alone against these rivals."""
    season = store.season()
    if not season.game.parts.style or not rivals:
        return {}
    deals = range(max(STYLE_GAMES // (season.game.players * len(rivals)), 1))
    games = [game for rival in rivals for game in _stored(store, entry, rival, deals)]
    if not games:
        return {}
    seeds, seats, results = zip(*games, strict=True)
    style = season.game.part("style")(season.game)
    play_again(season.game, np.array(seeds, np.uint64), results, style.watch(np.array(seats)))
    return dict(style.figures())


def sample_game(store: Store, entry: Entry, rival: Entry, number: int, closed: bool) -> Sample | None:
    """A game that gives away no deal that is still to be played, unless the season is `closed`.

    A pairing's own deals are never dealt again. The shared ones await each late entrant, so in their place
    the two play on a deal that is not the season's. No program or module is run for that.
    """
    season = store.season()
    seat = number % season.game.players
    if closed or pack_of(season, entry, rival):
        last = min(season.series, season.deals) - 1  # by then a memory has something to show
        found = list(_stored(store, entry, rival, range(last, last + 5)))
        if not found:
            return None
        seed, seat, result = next((game for game in found if game[1] == seat), found[0])
        names = (entry.name, rival.name) if seat == result.seat else (rival.name, entry.name)
        return Sample(as_replay(season.game, seed, result, *names), seat, True)
    entrants = [store.entrant(each.entrant) for each in (entry, rival)]
    if {entry.kind, rival.kind} & CODE or entry.retired or rival.retired:
        return None
    if any(entrant.absence(season.game) for entrant in entrants):
        return None
    show = dataclasses.replace(season.public(), series=1)
    referee, seeds = (
        Referee(show, [contender_for(each, show) for each in entrants]),
        show.seeds([number], "show "),
    )
    referee.play(np.zeros((1, 1), np.int64), seeds[None], np.array([seat]))
    return Sample(
        as_replay(show.game, int(seeds[0]), referee.results[0], entry.name, rival.name), seat, False
    )


def _stored(store: Store, entry: Entry, rival: Entry, deals: range) -> Iterator[tuple[int, int, GameRecord]]:
    """The seed, the entrant's seat and the record of each game without a fault in which it sat alone."""
    season = store.season()
    players = season.game.players
    for one, other in [(entry, rival), (rival, entry)][: 1 + (players == 2)]:
        results = store.results((one.entrant, other.entrant), deals)
        results = [each for each in results if is_whole(each, players) and each.fault is None]
        seeds = season.seeds((each.deal for each in results), pack_of(season, one, other)).tolist()
        for seed, result in zip(seeds, results, strict=True):
            yield seed, result.seat if one is entry else 1 - result.seat, result
