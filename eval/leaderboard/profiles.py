"""What a published page tells of one entrant beyond its results: how it bids, and games to watch."""

import contextlib
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from bidzoo.envs.replay import Replay
from bidzoo.eval.arena.audit import as_replay, is_whole, play_again
from bidzoo.eval.arena.entrant import Entrant
from bidzoo.eval.arena.loaded import absence
from bidzoo.eval.arena.referee import KeepsFailingError, Referee
from bidzoo.eval.arena.schedule import is_mirrored, pack_of
from bidzoo.eval.arena.sides import side_for
from bidzoo.eval.arena.store import GameRecord, Store

STYLE_GAMES = 600
_DEALS_SEARCHED, _EXHIBITIONS = 50, 20  # for one that it won


class Sample(NamedTuple):
    replay: Replay
    seat: int
    """The entrant's."""
    payoff: float
    """The entrant's."""
    offender: int | None
    counts: bool
    """Whether it is one of the season's games, or else was played for show."""


class _Played(NamedTuple):
    seed: int
    record: GameRecord
    mirrored: bool = False
    """Whether the record is the rival's, of two seats."""

    @property
    def seat(self) -> int:
        return 1 - self.record.seat if self.mirrored else self.record.seat

    @property
    def payoff(self) -> float:
        return 1 - self.record.payoff if self.mirrored else self.record.payoff


def style_of(store: Store, entrant: Entrant, rivals: list[Entrant]) -> dict[str, float | None]:
    """The game's style figures, from games that it finished alone against these rivals."""
    season = store.season()
    if not season.game.parts.style or not rivals:
        return {}
    deals = range(max(STYLE_GAMES // (season.game.players * len(rivals)), 1))
    games = [
        each for rival in rivals for each in _stored(store, entrant, rival, deals) if not each.record.fault
    ]
    if not games:
        return {}
    style, seeds = season.game.part("style")(season.game), np.array([each.seed for each in games], np.uint64)
    watcher = style.watch(np.array([each.seat for each in games]))
    play_again(season.game, seeds, [each.record for each in games], watcher)
    return dict(style.figures())


def sample_game(
    store: Store, entrant: Entrant, rival: Entrant, number: int, closed: bool, won: bool
) -> Sample | None:
    """A game that gives away no deal that is still to be played, unless the season is `closed`.

    A pairing's own deals are never dealt again. The shared ones await each late entrant, so in their place
    the two play on a deal that is not the season's. No program or module is run for that. With `won`, it is
    a game in which the entrant came out ahead, if one is found.
    """
    season = store.season()
    game, seat = season.game, number % season.game.players
    if counts := closed or bool(pack_of(season, entrant, rival)):
        last = min(season.series, season.deals) - 1  # by then a memory has something to show
        stored = _stored(store, entrant, rival, range(last, last + _DEALS_SEARCHED))
        games = iter(sorted(stored, key=lambda each: (bool(each.record.fault), each.seat != seat)))
    else:
        games = _exhibitions(store, entrant, rival, number, seat)
    if not (chosen := next(games, None)):
        return None
    if won and chosen.payoff <= game.result_kind.zero:
        chosen = next((each for each in games if each.payoff > game.result_kind.zero), chosen)
    replay = as_replay(
        game, chosen.seed, chosen.record, *((rival, entrant) if chosen.mirrored else (entrant, rival))
    )
    return Sample(replay, chosen.seat, chosen.payoff, chosen.record.offender, counts)


def _stored(store: Store, entrant: Entrant, rival: Entrant, deals: range) -> Iterator[_Played]:
    """The games in which it sat alone."""
    season = store.season()
    for one, other in [(entrant, rival), (rival, entrant)][: 1 + is_mirrored(season.game)]:
        results = [
            each for each in store.results((one.id, other.id), deals) if is_whole(each, season.game.players)
        ]
        seeds = season.seeds((each.deal for each in results), pack_of(season, one, other)).tolist()
        yield from (_Played(*each, one is not entrant) for each in zip(seeds, results, strict=True))


def _exhibitions(store: Store, entrant: Entrant, rival: Entrant, number: int, seat: int) -> Iterator[_Played]:
    show, both = (
        store.season().public(longest_series=1),
        [store.with_content(each) for each in (entrant, rival)],
    )
    if any(each.is_code or each.retired or absence(each, show.game) for each in both):
        return
    referee = Referee(show, [side_for(each, show) for each in both], patience=2)
    with contextlib.suppress(KeepsFailingError):
        for seed in show.seeds(range(_EXHIBITIONS), f"show {number} "):
            referee.play(np.zeros((1, 1), np.int64), np.array([[seed]]), np.array([seat]))
            yield _Played(int(seed), referee.results[-1])
