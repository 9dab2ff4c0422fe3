"""The leaderboard as plain data, from which every form of output is written."""

import dataclasses
import math
from typing import Any

import numpy as np

from bidzoo.eval.arena.store import Entry, Store
from bidzoo.eval.leaderboard.rating import Ratings, rate
from bidzoo.eval.leaderboard.tally import Share, Tally

FORMAT = 1


@dataclasses.dataclass(frozen=True)
class Standing:
    """One row. A figure is None until the games that it needs have been played."""

    rank: int | None
    """One more than the number of entrants that are surely better."""
    worst_rank: int | None
    """The number of entrants that are not surely worse, itself included."""
    name: str
    rating: float | None
    rating_low: float | None
    rating_high: float | None
    win_share: float | None
    win_share_low: float | None
    win_share_high: float | None
    worst_rival: str | None
    worst_win_share: float | None
    best_response_win_share: float | None
    best_response_high: float | None
    """What nobody can exceed. It is within 1e-5 of the figure above unless the solver ran out of time."""
    games: int
    faults: int
    seconds_a_move: float | None
    reference: bool
    retired: bool
    kind: str
    hash: str
    tied_with: list[str]
    head_to_head: dict[str, dict[str, float]]
    """By rival: `win_share`, `low` and `high`."""
    fault_kinds: list[dict[str, Any]]


@dataclasses.dataclass(frozen=True)
class Leaderboard:
    """Fit to publish: it holds no seed, and no path that is not in a name or in a fault's message."""

    format: int
    season: str
    game: str
    version: int
    rules: dict[str, Any]
    limits: dict[str, Any]
    deals: int
    games: int
    missing_games: int
    references: list[str]
    entries: list[Standing]

    def as_json(self) -> dict[str, Any]:
        return dataclasses.asdict(self)


def leaderboard(store: Store) -> Leaderboard:
    tally = Tally(store)
    ranking, settings = _Ranking(tally), tally.season.as_json()
    entries = sorted(
        map(ranking.standing, tally.entries),
        key=lambda row: (math.inf if row.rating is None else -row.rating, row.hash, row.name),
    )
    return Leaderboard(
        format=FORMAT,
        season=tally.season.name,
        **{key: settings[key] for key in ("game", "version", "rules", "limits", "deals")},
        games=tally.total_games,
        missing_games=tally.missing_games,
        references=[row.name for row in entries if row.reference],
        entries=entries,
    )


class _Ranking:
    def __init__(self, tally: Tally) -> None:
        self.tally = tally
        # An entrant with several names goes by its reference name, if it has one, or else its first.
        self.names: dict[int, str] = {}
        for entry in tally.entries:
            if entry.reference or entry.entrant not in self.names:
                self.names[entry.entrant] = entry.name
        self.places = {entrant: place for place, entrant in enumerate(self.names)}
        self.references = [*dict.fromkeys(entry.entrant for entry in tally.entries if entry.reference)]
        self.ratings = self._rate()
        self.rated = [
            each for each in tally.entries if np.isfinite(self.ratings.rating[self.places[each.entrant]])
        ]

    def _rate(self) -> Ratings:
        season, shares = self.tally.season, self.tally.shares
        return rate(
            len(self.places),
            np.array([[self.places[each] for each in pairing] for pairing in shares], int).reshape(-1, 2),
            np.array(list(shares.values())).reshape(-1, season.deals),
            season.game.players,
            np.isin(list(self.places), self.references),
        )

    def standing(self, entry: Entry) -> Standing:
        tally, own = self.tally, entry.entrant
        shares = {rival: share for rival in self.names if (share := tally.share(own, [rival]))}
        others = [rival for rival in shares if rival != own]
        overall = tally.share(own, self.references or others or shares)
        worst = min(others, key=lambda rival: shares[rival].mean, default=None)
        response = tally.best_responses.get(own, (None, None))
        return Standing(
            name=entry.name,
            **self._placing(entry),
            win_share=overall and overall.mean,
            win_share_low=overall and overall.low,
            win_share_high=overall and overall.high,
            worst_rival=None if worst is None else self.names[worst],
            worst_win_share=None if worst is None else shares[worst].mean,
            best_response_win_share=response[0],
            best_response_high=response[1],
            games=tally.games[own],
            faults=sum(record.games for record in tally.faults.get(own, [])),
            seconds_a_move=tally.seconds_a_move.get(own),
            reference=entry.reference,
            retired=entry.retired,
            kind=entry.kind,
            hash=entry.hash,
            head_to_head={
                rival.name: _cell(shares[rival.entrant])
                for rival in tally.entries
                if rival.entrant in shares and rival != entry
            },
            fault_kinds=[
                {
                    "kind": kind,
                    "count": count,
                    "first": detail,
                    "game": [*map(self.names.get, pairing), *place],
                }
                for kind, count, detail, pairing, *place in tally.faults.get(own, [])
            ],
        )

    def _placing(self, entry: Entry) -> dict[str, Any]:
        if entry not in self.rated:
            return dict.fromkeys(("rank", "worst_rank", "rating", "rating_low", "rating_high")) | {
                "tied_with": []
            }
        own, all_rated = self.places[entry.entrant], [self.places[each.entrant] for each in self.rated]
        better, worse = self.ratings.above[all_rated, own], self.ratings.above[own, all_rated]
        rating, reach = self.ratings.rating[own], self.ratings.reach[own]
        level = (each for each, apart in zip(self.rated, better | worse, strict=True) if not apart)
        return {
            "rank": 1 + int(better.sum()),
            "worst_rank": len(self.rated) - int(worse.sum()),
            "rating": round(float(rating), 2),
            "rating_low": round(float(rating - reach), 2),
            "rating_high": round(float(rating + reach), 2),
            "tied_with": sorted(each.name for each in level if each != entry),
        }


def _cell(share: Share) -> dict[str, float]:
    return {"win_share": share.mean, "low": share.low, "high": share.high}
