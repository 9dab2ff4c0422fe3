"""What an arena file says of each entrant, counted. Copies are one entrant here."""

import collections
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from bidzoo.eval.arena.schedule import open_pairings, pairings
from bidzoo.eval.arena.store import Pairing, Store
from bidzoo.eval.benchmark import interval
from bidzoo.support.arrays import Array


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
        self.shares = {each: store.shares(each, deals, players) for each in pairings(self.entries, players)}
        """By pairing: the entrant's mean share in each deal, or NaN."""
        self.games: collections.Counter[int] = collections.Counter()
        self.total_games = 0
        for pairing, shares in self.shares.items():
            games = players * int(np.isfinite(shares).sum())
            self.games.update(dict.fromkeys(pairing, games))
            self.total_games += games
        unplayed = (np.isnan(self.shares[each]).sum() for each in open_pairings(self.entries, players))
        self.missing_games = players * int(sum(unplayed))
        self.faults = self._count_faults(store)
        self.seconds_a_move = dict(store.query("SELECT entrant, seconds / moves FROM timings WHERE moves"))
        self.best_responses = {row[0]: row[1:] for row in store.query("SELECT * FROM best_responses")}

    def share(self, entrant: int, rivals: Iterable[int]) -> Share | None:
        """Against these rivals alike, over the deals that it has played against them all."""
        rows = [self._by_deal(entrant, rival) for rival in rivals]
        by_deal = np.mean(rows, axis=0) if rows else np.empty(0)
        if not len(by_deal := by_deal[np.isfinite(by_deal)]):
            return None
        mean = float(by_deal.mean())
        return Share(mean, *interval(mean, float(by_deal.var()), len(by_deal)))

    def _by_deal(self, entrant: int, rival: int) -> Array:
        if (entrant, rival) in self.shares:
            return self.shares[entrant, rival]
        if (rival, entrant) in self.shares:  # with two seats, one pairing serves both
            return 1 - self.shares[rival, entrant]
        return np.full(self.season.deals, np.nan)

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
