"""The leaderboard as plain data, from which every form of output is written."""

import dataclasses
import math
from typing import Any

import numpy as np

from bidzoo.envs import InputError
from bidzoo.eval.arena.store import Entry, Store
from bidzoo.eval.leaderboard.imitation import imitated_share
from bidzoo.eval.leaderboard.rating import Ratings, rate, surely_above
from bidzoo.eval.leaderboard.surprises import surprises
from bidzoo.eval.leaderboard.tally import Share, Tally
from bidzoo.support.arrays import Array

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
    owner: str = ""
    counted_as: str | None = None
    """The entrant, of the same owner or the same play, whose games stand for both in the others' ratings."""
    by_game: list[float] | None = None
    """In a season of series, its win share in each game of a series."""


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
    series: int = 1
    rank_by: str = "rating"
    marked: list[dict[str, Any]] = dataclasses.field(default_factory=list)
    """Pairs in which `entrant` took a `share` from `rival` that is far above the `expected` one."""

    def as_json(self) -> dict[str, Any]:
        return dataclasses.asdict(self)


def leaderboard(store: Store, rank_by: str | None = None) -> Leaderboard:
    """`rank_by` is "rating" or "win_share", and by default as the season says."""
    tally = Tally(store)
    ranking, settings = _Ranking(tally, rank_by or tally.season.rank_by), tally.season.as_json()
    entries = sorted(
        map(ranking.standing, tally.entries),
        key=lambda row: (math.inf if row.rank is None else -getattr(row, ranking.by), row.hash, row.name),
    )
    return Leaderboard(
        format=FORMAT,
        season=tally.season.name,
        **{key: settings[key] for key in ("game", "version", "rules", "limits", "deals", "series")},
        games=tally.total_games,
        missing_games=tally.missing_games,
        references=[row.name for row in entries if row.reference],
        entries=entries,
        rank_by=ranking.by,
        marked=ranking.marked(store),
    )


class _Ranking:
    def __init__(self, tally: Tally, by: str) -> None:
        self.tally, self.by = tally, by
        # An entrant with several names goes by its reference name, if it has one, or else its first.
        self.names: dict[int, str] = {}
        for entry in tally.entries:
            if entry.reference or entry.entrant not in self.names:
                self.names[entry.entrant] = entry.name
        self.places = {entrant: place for place, entrant in enumerate(self.names)}
        self.references = [*dict.fromkeys(entry.entrant for entry in tally.entries if entry.reference)]
        self.leaders = self._leaders()
        pairings = [[self.places[each] for each in pairing] for pairing in tally.shares]
        self.pairings = np.array(pairings, int).reshape(-1, 2)
        self.shares = np.array([*tally.shares.values()]).reshape(
            -1, tally.season.deals // tally.season.series
        )
        self.ratings = self._rate()
        self.above, is_ranked = self._compare()
        self.ranked = [each for each in tally.entries if is_ranked[self.places[each.entrant]]]

    def _leaders(self) -> dict[int, int]:
        """By entrant, the best of its team, whose games alone count for others: a second sways nothing."""
        teams = self.tally.teams

        def merit(entrant: int) -> float:
            outsiders = [rival for rival in self.names if teams[rival] != teams[entrant]]
            shares = [self.tally.share(entrant, [rival]) for rival in self.references or outsiders]
            return float(np.mean([share.mean if share else 0 for share in shares] or [0]))

        leaders: dict[int, int] = {}
        for team in {*teams.values()}:
            members = [each for each in self.names if teams[each] == team]
            chosen = [each for each in members if each in self.references] or members
            leaders |= dict.fromkeys(members, max(chosen, key=merit) if chosen[1:] else chosen[0])
        return leaders | {each: each for each in self.references}

    def _rate(self) -> Ratings:
        anchors = np.isin(list(self.places), self.references)
        guests = np.array([self.leaders[each] != each for each in self.places], np.bool_)
        return rate(
            len(self.places),
            self.pairings,
            self.shares,
            self.tally.season.game.players,
            anchors,
            guests=guests,
        )

    def _compare(self) -> tuple[Array, Array]:
        """Who is surely above whom, and who has a rank."""
        if self.by == "rating":
            return self.ratings.above, np.isfinite(self.ratings.rating)
        if not self.references:
            raise InputError("Ranking by win share needs references, and this season has none.")
        season = self.tally.season
        shares = np.array([self.tally.table(each, self.references).mean(axis=1) for each in self.places])
        games = season.game.players * season.series * len(self.references)
        return surely_above(shares, games), np.isfinite(shares).any(axis=1)

    def marked(self, store: Store) -> list[dict[str, Any]]:
        entrants, names, season = list(self.names), list(self.names.values()), self.tally.season

        def imitated(one: int, other: int) -> float:
            return imitated_share(store, self.tally.shares, (entrants[one], entrants[other]))

        found = surprises(self.pairings, self.shares, season.game.players, imitated, season.series)
        return [
            each._asdict() | {"entrant": names[each.entrant], "rival": names[each.rival]} for each in found
        ]

    def standing(self, entry: Entry) -> Standing:
        tally, own = self.tally, entry.entrant
        shares = {rival: share for rival in self.names if (share := tally.share(own, [rival]))}
        others = [rival for rival in shares if rival != own]
        leaders = [rival for rival in others if self.leaders[rival] == rival != self.leaders[own]]
        yardsticks = self.references or leaders or others or [*shares]
        overall, by_game = tally.share(own, yardsticks), tally.table(own, yardsticks)
        by_game = by_game[np.isfinite(by_game).all(axis=1)]
        worst = min(others, key=lambda rival: shares[rival].mean, default=None)
        response = tally.best_responses.get(own, (None, None))
        return Standing(
            name=entry.name,
            **self._placing(entry),
            **self._rating(entry),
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
            owner=entry.owner,
            counted_as=None if self.leaders[own] == own else self.names[self.leaders[own]],
            by_game=by_game.mean(axis=0).tolist() if overall and tally.season.series > 1 else None,
        )

    def _placing(self, entry: Entry) -> dict[str, Any]:
        if entry not in self.ranked:
            return {"rank": None, "worst_rank": None, "tied_with": []}
        own, all_ranked = self.places[entry.entrant], [self.places[each.entrant] for each in self.ranked]
        better, worse = self.above[all_ranked, own], self.above[own, all_ranked]
        level = (each for each, apart in zip(self.ranked, better | worse, strict=True) if not apart)
        return {
            "rank": 1 + int(better.sum()),
            "worst_rank": len(self.ranked) - int(worse.sum()),
            "tied_with": sorted(each.name for each in level if each != entry),
        }

    def _rating(self, entry: Entry) -> dict[str, Any]:
        own = self.places[entry.entrant]
        rating, reach = float(self.ratings.rating[own]), float(self.ratings.reach[own])
        figures = {"rating": rating, "rating_low": rating - reach, "rating_high": rating + reach}
        return {key: round(value, 2) if math.isfinite(value) else None for key, value in figures.items()}


def _cell(share: Share) -> dict[str, float]:
    return {"win_share": share.mean, "low": share.low, "high": share.high}
