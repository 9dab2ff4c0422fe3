"""What an arena file says of each entrant, counted. Copies are one entrant here."""

import collections
import itertools
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from bidzoo.eval.arena.entrants import Entrant
from bidzoo.eval.arena.recognition import are_twins
from bidzoo.eval.arena.schedule import open_pairings, owner_key, pairings
from bidzoo.eval.arena.store import Entry, Pairing, Store
from bidzoo.support.arrays import Array
from bidzoo.support.intervals import interval


class Share(NamedTuple):
    """A share of the wins, with its 95% interval."""

    mean: float
    low: float
    high: float


class FaultRecord(NamedTuple):
    kind: str
    games: int
    detail: str
    """Of the first one, which was in the game that the other fields name."""
    pairing: Pairing
    deal: int
    seat: int


class Tally:
    def __init__(self, store: Store) -> None:
        self.season, self.entries = store.season(), store.entries()
        players, deals = self.season.game.players, range(self.season.deals)
        self.by_game = {
            each: store.shares(each, deals, players).reshape(-1, self.season.series)
            for each in pairings(self.entries, players)
        }
        """By pairing, series × games: the entrant's mean share in each deal, or NaN."""
        self.shares = {pairing: shares.mean(axis=1) for pairing, shares in self.by_game.items()}
        """The same, for each series. Without series, each deal is one."""
        self.teams = _teams(self.entries, store.entrants())
        """By entrant, a number that it shares with those of its owner and those that play just like it."""
        games_a_series = players * self.season.series
        self.games: collections.Counter[int] = collections.Counter()
        self.total_games = 0
        for pairing, shares in self.shares.items():
            games = games_a_series * int(np.isfinite(shares).sum())
            self.games.update(dict.fromkeys(pairing, games))
            self.total_games += games
        unplayed = (np.isnan(self.shares[each]).sum() for each in open_pairings(self.entries, players))
        self.missing_games = games_a_series * int(sum(unplayed))
        self.faults = self._count_faults(store)
        self.seconds_a_move = dict(store.query("SELECT entrant, seconds / moves FROM timings WHERE moves"))
        self.best_responses = {row[0]: row[1:] for row in store.query("SELECT * FROM best_responses")}

    def share(self, entrant: int, rivals: Iterable[int]) -> Share | None:
        """Against these rivals alike, over the series that it has played against them all."""
        by_series = self.table(entrant, rivals).mean(axis=1)
        if not len(by_series := by_series[np.isfinite(by_series)]):
            return None
        mean = float(by_series.mean())
        return Share(mean, *interval(mean, float(by_series.var()), len(by_series)))

    def table(self, entrant: int, rivals: Iterable[int]) -> Array:
        """Series × games: its mean share against these rivals, or NaN."""
        mean: Array = np.mean([self._by_deal(entrant, rival) for rival in [*rivals] or [-1]], axis=0)
        return mean

    def _by_deal(self, entrant: int, rival: int) -> Array:
        if (entrant, rival) in self.shares:
            return self.by_game[entrant, rival]
        if (rival, entrant) in self.shares:  # with two seats, one pairing serves both
            return 1 - self.by_game[rival, entrant]
        return np.full(self.season.deals, np.nan).reshape(-1, self.season.series)

    def _count_faults(self, store: Store) -> dict[int, list[FaultRecord]]:
        """Each entrant's, by kind, the commonest first."""
        found: dict[int, dict[str, FaultRecord]] = collections.defaultdict(dict)
        for entrant, rival, alone, kind, count, place, detail in store.query(
            "SELECT entrant, rival, offender = seat, fault, count(*), min(seat * ?1 + deal), detail "
            "FROM games WHERE fault IS NOT NULL AND deal < ?1 GROUP BY 1, 2, 3, 4",
            [self.season.deals],
        ):
            if (entrant, rival) in self.shares:
                kinds, (seat, deal) = found[entrant if alone else rival], divmod(place, self.season.deals)
                first = kinds.get(kind, FaultRecord(str(kind), 0, str(detail), (entrant, rival), deal, seat))
                kinds[kind] = first._replace(games=first.games + count)
        return {
            each: sorted(kinds.values(), key=lambda record: -record.games) for each, kinds in found.items()
        }


def _teams(entries: Sequence[Entry], entrants: Mapping[int, Entrant]) -> dict[int, int]:
    owners = {entry.entrant: owner_key(entry.owner) for entry in entries}
    teams = {each: each for each in owners}
    for one, other in itertools.combinations(owners, 2):
        if (owners[one] and owners[one] == owners[other]) or are_twins(entrants[one], entrants[other]):
            teams = {each: teams[one] if team == teams[other] else team for each, team in teams.items()}
    return teams
