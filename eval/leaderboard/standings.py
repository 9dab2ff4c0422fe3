"""The leaderboard as plain data, from which every form of output is written."""

import dataclasses
import math
from pathlib import Path
from typing import Any

import numpy as np

from bidzoo.envs import Game
from bidzoo.envs.results import ResultKind
from bidzoo.eval.arena.entrant import Entrant
from bidzoo.eval.arena.privacy import redacted, with_public_names
from bidzoo.eval.arena.season import RATING
from bidzoo.eval.arena.store import Store
from bidzoo.eval.leaderboard.imitation import imitated_share
from bidzoo.eval.leaderboard.rating import Ratings, rate, surely_above
from bidzoo.eval.leaderboard.surprises import surprises
from bidzoo.eval.leaderboard.tally import FaultRecord, Tally
from bidzoo.support.arrays import Array
from bidzoo.support.intervals import Estimate
from bidzoo.support.text import printable

FORMAT = 1


@dataclasses.dataclass(frozen=True)
class Standing:
    """One row. It has no rank and no figures while games of its schedule are missing.

    A payoff is in the game's units: in a game that is won, a share of the wins.
    """

    rank: int | None
    """One more than the number of entrants that are surely better."""
    worst_rank: int | None
    """The number of entrants that are not surely worse, itself included."""
    name: str
    rating: float | None
    """Only a game that is won has ratings."""
    rating_low: float | None
    rating_high: float | None
    payoff: float | None
    payoff_low: float | None
    payoff_high: float | None
    worst_rival: str | None
    worst_payoff: float | None
    best_response_payoff: float | None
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
    head_to_head: dict[str, Estimate]
    """Its payoff, by rival."""
    fault_kinds: list[dict[str, Any]]
    owner: str
    counted_as: str | None
    """The entrant, of the same owner or the same play, whose games stand for both in the others' ratings."""
    by_game: list[float] | None
    """In a season of series, its payoff in each game of a series."""
    owner_is_a_claim: bool
    """Whether only its entry says so, and not the host."""
    model: dict[str, Any] | None = None
    """Of a language model: its replies, tokens and answers, over each seat that it has played."""

    def as_json(self, kind: ResultKind) -> dict[str, Any]:
        cells = {
            rival: {kind.key: cell.mean, "low": cell.low, "high": cell.high}
            for rival, cell in self.head_to_head.items()
        }
        return {key.replace("payoff", kind.key): value for key, value in vars(self).items()} | {
            "head_to_head": cells
        }


@dataclasses.dataclass(frozen=True)
class Leaderboard:
    """Fit to publish: it holds no seed, none of the host's folders, and no command."""

    season: str
    game: Game[Any]
    limits: dict[str, Any]
    deals: int
    series: int
    games: int
    missing_games: int
    references: list[str]
    rows: list[Standing]
    rank_by: str
    marked: list[dict[str, Any]]
    """Pairs in which `entrant` took a `share` from `rival` that is far above the `expected` one."""
    unfit: dict[str, str]
    """Why each is left out, by name."""

    def as_json(self) -> dict[str, Any]:
        game, rows = self.game, [row.as_json(self.game.result_kind) for row in self.rows]
        named = {"game": game.name, "version": game.version, "rules": game.options.as_json(), "entries": rows}
        return {"format": FORMAT} | {key: value for key, value in vars(self).items() if key != "rows"} | named


def leaderboard(store: Store, rank_by: str | None = None) -> Leaderboard:
    """By default it is ranked as the season says."""
    tally = Tally(store)
    season = tally.season
    season.check_ranking(rank_by := rank_by or season.rank_by)
    ranking, figure = _Ranking(tally, rank_by), RATING if rank_by == RATING else "payoff"
    rows = sorted(
        map(ranking.standing, tally.entrants),
        key=lambda row: (math.inf if row.rank is None else -getattr(row, figure), row.hash, row.name),
    )
    left_out = (each for each in with_public_names(store.roster()) if each.unfit and not each.withdrawn)
    return Leaderboard(
        season=season.name,
        game=season.game,
        limits=season.limits.model_dump(),
        deals=season.deals,
        series=season.series,
        games=tally.total_games,
        missing_games=tally.missing_games,
        references=[row.name for row in rows if row.reference],
        rows=rows,
        rank_by=rank_by,
        marked=ranking.marked(store),
        unfit=dict(sorted((each.name, redacted(each.unfit, each)) for each in left_out)),
    )


class _Ranking:
    def __init__(self, tally: Tally, by: str) -> None:
        self.tally, self.game = tally, tally.season.game
        # An entrant with several names goes by its reference name, if it has one, or else its first.
        self.names: dict[int, str] = {}
        for each in tally.entrants:
            if each.reference or each.id not in self.names:
                self.names[each.id] = each.name
        self.places = {
            each: place for place, each in enumerate(filter(tally.complete.__contains__, self.names))
        }
        self.references = [*dict.fromkeys(each.id for each in tally.entrants if each.reference)]
        self.leaders = self._leaders()
        pairings = [[self.places[each] for each in pairing] for pairing in tally.by_game]
        self.pairings = np.array(pairings, int).reshape(-1, 2)
        shape = -1, tally.season.deals // tally.season.series
        self.shares = np.array([each.mean(axis=1) for each in tally.by_game.values()]).reshape(shape)
        self.ratings = self._rate() if self.game.result_kind.has_winners and self.places else None
        self.above, is_ranked = self._compare(by)
        self.ranked = [
            each for each in tally.entrants if each.id in self.places and is_ranked[self.places[each.id]]
        ]

    def _leaders(self) -> dict[int, int]:
        """By entrant, the best of its team, whose games alone count for others: a second sways nothing."""
        teams = self.tally.teams

        def merit(entrant: int) -> float:
            outsiders = [rival for rival in teams if teams[rival] != teams[entrant]]
            payoffs = [self.tally.payoff(entrant, [rival]) for rival in self.references or outsiders]
            return float(np.mean([each.mean if each else 0 for each in payoffs] or [0]))

        leaders: dict[int, int] = {}
        for team in {*teams.values()} if self.game.result_kind.has_winners else ():
            members = [each for each in teams if teams[each] == team]
            chosen = [each for each in members if each in self.references] or members
            leaders |= dict.fromkeys(members, max(chosen, key=merit) if chosen[1:] else chosen[0])
        return {each: each for each in self.names} | leaders | {each: each for each in self.references}

    def _rate(self) -> Ratings:
        anchors = np.isin(list(self.places), self.references)
        guests = np.array([self.leaders[each] != each for each in self.places], np.bool_)
        return rate(len(self.places), self.pairings, self.shares, self.game.players, anchors, guests=guests)

    def _yardsticks(self, own: int) -> list[int]:
        """Whom its payoff is measured against."""
        met = [rival for rival in self.places if {(own, rival), (rival, own)} & self.tally.by_game.keys()]
        return self.references or [rival for rival in met if rival != own] or met

    def _compare(self, by: str) -> tuple[Array, Array]:
        """Who is surely above whom, and who has a rank."""
        if self.ratings and by == RATING:
            return self.ratings.above, np.isfinite(self.ratings.rating)
        tables = [self.tally.table(each, self._yardsticks(each)).mean(axis=1) for each in self.places]
        payoffs = np.array(tables).reshape(-1, self.shares.shape[1]) / self.game.result_kind.high
        games = self.game.players * self.tally.season.series * max(len(self.references), 1)
        return surely_above(payoffs, games), np.isfinite(payoffs).any(axis=1)

    def marked(self, store: Store) -> list[dict[str, Any]]:
        ids = list(self.places)

        def imitated(one: int, other: int) -> float:
            return imitated_share(store, self.tally.by_game, (ids[one], ids[other]))

        if not self.ratings:
            return []
        found = surprises(self.pairings, self.shares, self.game.players, imitated, self.tally.season.series)
        names = [self.names[each] for each in ids]
        return [
            each._asdict() | {"entrant": names[each.entrant], "rival": names[each.rival]} for each in found
        ]

    def standing(self, entrant: Entrant) -> Standing:
        tally, own = self.tally, entrant.id
        cells = {rival: cell for rival in self.places if (cell := tally.payoff(own, [rival]))}
        overall, by_game = tally.payoff(own, self._yardsticks(own)), tally.table(own, self._yardsticks(own))
        worst = min(
            cells.keys() - {own}, key=lambda rival: (cells[rival].mean, self.places[rival]), default=None
        )
        response = tally.best_responses.get(own, (None, None))
        return Standing(
            name=entrant.name,
            **self._placing(entrant),
            **self._rating(own),
            payoff=overall and overall.mean,
            payoff_low=overall and overall.low,
            payoff_high=overall and overall.high,
            worst_rival=None if worst is None else self.names[worst],
            worst_payoff=None if worst is None else cells[worst].mean,
            best_response_payoff=response[0],
            best_response_high=response[1],
            games=tally.games[own],
            faults=sum(record.games for record in tally.faults.get(own, [])),
            seconds_a_move=tally.seconds_a_move.get(own),
            reference=entrant.reference,
            retired=entrant.retired,
            kind=entrant.kind,
            hash=entrant.hash,
            head_to_head={
                each.name: cells[each.id] for each in tally.entrants if each.id in cells and each != entrant
            },
            fault_kinds=[self._fault(entrant, record) for record in tally.faults.get(own, [])],
            owner=entrant.owner or entrant.stated_owner or printable(Path(entrant.origin).name),
            counted_as=None if self.leaders[own] == own else self.names[self.leaders[own]],
            by_game=by_game.mean(axis=0).tolist() if overall and tally.season.series > 1 else None,
            owner_is_a_claim=bool(entrant.stated_owner) and not entrant.owner,
            model=tally.models[own].as_json() if own in tally.models else None,
        )

    def _fault(self, offender: Entrant, record: FaultRecord) -> dict[str, Any]:
        names = [self.names[each] for each in record.pairing]
        return {
            "kind": record.kind,
            "count": record.games,
            "first": redacted(record.detail, offender),
            "rival": names[record.pairing[0] == offender.id],
            "game": [*names, record.deal, record.seat],
        }

    def _placing(self, entrant: Entrant) -> dict[str, Any]:
        if entrant not in self.ranked:
            return {"rank": None, "worst_rank": None, "tied_with": []}
        own, all_ranked = self.places[entrant.id], [self.places[each.id] for each in self.ranked]
        better, worse = self.above[all_ranked, own], self.above[own, all_ranked]
        level = (each for each, apart in zip(self.ranked, better | worse, strict=True) if not apart)
        return {
            "rank": 1 + int(better.sum()),
            "worst_rank": len(self.ranked) - int(worse.sum()),
            "tied_with": sorted(each.name for each in level if each != entrant),
        }

    def _rating(self, own: int) -> dict[str, Any]:
        rating = reach = math.nan
        if self.ratings and own in self.places:
            rating, reach = (float(each[self.places[own]]) for each in self.ratings[:2])
        figures = {"rating": rating, "rating_low": rating - reach, "rating_high": rating + reach}
        return {key: round(value, 2) if math.isfinite(value) else None for key, value in figures.items()}
