"""What an arena file says of each entrant, counted. Copies are one entrant here."""

import collections
import itertools
import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from bidzoo.agents.outside.program.bot import Command
from bidzoo.envs.text.transcript import Counts
from bidzoo.eval.arena.entrant import Entrant, Pairing
from bidzoo.eval.arena.models import read_counts
from bidzoo.eval.arena.schedule import owners_of, pairings
from bidzoo.eval.arena.store import Store
from bidzoo.eval.arena.trial import SPOILT
from bidzoo.support.arrays import Array
from bidzoo.support.intervals import Estimate, interval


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
        self.season, self.entrants = store.season(), store.entrants()
        game, deals = self.season.game, range(self.season.deals)
        scheduled = {
            each: store.payoffs(each, deals, game.players).clip(game.result_kind.low, game.result_kind.high)
            for each in pairings(self.entrants, game)
        }
        lacking = {
            pairing: count for pairing, each in scheduled.items() if (count := int(np.isnan(each).sum()))
        }
        self.complete = _complete(self.entrants, lacking)
        """The ids of those that have had all their games with each other. Only they get figures."""
        self.by_game = {
            pairing: payoffs.reshape(-1, self.season.series)
            for pairing, payoffs in scheduled.items()
            if self.complete.issuperset(pairing)
        }
        """By pairing of those, (series, games): the entrant's mean payoff in each deal."""
        self.teams = _teams([each for each in self.entrants if each.id in self.complete])
        """By id, a number that it shares with those of its owner and those that play just like it."""
        played = {each: game.players * (len(deals) - lacking.get(each, 0)) for each in scheduled}
        self.games: collections.Counter[int] = collections.Counter()
        for pairing, count in played.items():
            self.games.update(dict.fromkeys(pairing, count))
        self.total_games = sum(played.values())
        retired = {each.id for each in self.entrants if each.retired}
        self.missing_games = game.players * sum(
            count for each, count in lacking.items() if retired.isdisjoint(each)
        )
        self.faults = self._count_faults(store, scheduled)
        self.models = {each.id: Counts() for each in self.entrants if each.kind == "model"}
        """By id, how each language model has done in its games so far."""
        for pairing in (each for each in scheduled if not self.models.keys().isdisjoint(each)):
            for alone, written in store.counts(pairing, deals):
                for seat, counts in read_counts(written).items():
                    if (own := pairing[seat != alone]) in self.models:
                        self.models[own] += counts
        self.seconds_a_move = dict(store.query("SELECT entrant, seconds / moves FROM timings WHERE moves"))
        self.best_responses = {row[0]: row[1:] for row in store.query("SELECT * FROM best_responses")}

    def payoff(self, entrant: int, rivals: Iterable[int]) -> Estimate | None:
        """Its mean against these rivals alike, if it has met them all."""
        by_series, kind = self.table(entrant, rivals).mean(axis=1), self.season.game.result_kind
        if np.isnan(by_series).any():
            return None
        mean, variance = float(by_series.mean()), float(by_series.var())
        count = len(by_series)
        if variance < 1e-12:  # no spread to go by, so allow for one game that would have gone otherwise
            count *= self.season.game.players
            variance = 0 if kind.has_winners else kind.high**2 / count
        return Estimate(mean, *interval(mean, variance, count, kind.low, kind.high))

    def table(self, entrant: int, rivals: Iterable[int]) -> Array:
        """(series, games): its mean payoff against these rivals, or NaN."""
        mean: Array = np.mean([self._by_deal(entrant, rival) for rival in [*rivals] or [-1]], axis=0)
        return mean

    def _by_deal(self, entrant: int, rival: int) -> Array:
        if (entrant, rival) in self.by_game:
            return self.by_game[entrant, rival]
        if (rival, entrant) in self.by_game:  # a mirrored game's one pairing serves both
            left: Array = 1 - self.by_game[rival, entrant]
            return left
        return np.full((self.season.deals // self.season.series, self.season.series), np.nan)

    def _count_faults(self, store: Store, scheduled: Iterable[Pairing]) -> dict[int, list[FaultRecord]]:
        """Each entrant's, by kind, the commonest first."""
        found: dict[int, dict[str, FaultRecord]] = collections.defaultdict(dict)
        for entrant, rival, alone, kind, count, place, detail in store.query(
            "SELECT entrant, rival, offender = seat, fault, count(*), min(seat * ?1 + deal), detail "
            "FROM games WHERE fault IS NOT NULL AND deal < ?1 GROUP BY 1, 2, 3, 4",
            [self.season.deals],
        ):
            if (entrant, rival) in scheduled:
                kinds, (seat, deal) = found[entrant if alone else rival], divmod(place, self.season.deals)
                first = kinds.get(kind, FaultRecord(str(kind), 0, str(detail), (entrant, rival), deal, seat))
                kinds[kind] = first._replace(games=first.games + count)
        return {
            each: sorted(kinds.values(), key=lambda record: -record.games) for each, kinds in found.items()
        }


def _complete(entrants: Sequence[Entrant], lacking: dict[Pairing, int]) -> set[int]:
    """While games are missing, the ranking is that of the last run that ended, as far as it still holds."""
    by_id, references = {each.id: each for each in entrants}, {each.id for each in entrants if each.reference}
    complete = set(by_id)
    while gaps := [pairing for pairing in lacking if complete.issuperset(pairing)]:
        count = collections.Counter(itertools.chain(*gaps))
        if retired := {each for each in count if by_id[each].retired}:
            complete -= retired
        elif new := {each for each in complete if not by_id[each].finished}:
            complete -= new
        else:
            complete.remove(max(count, key=lambda each: (each not in references, count[each], each)))
    return complete if references <= complete else set()


def _teams(entrants: Sequence[Entrant]) -> dict[int, int]:
    by_id, owners = {each.id: each for each in entrants}, owners_of(entrants)
    teams = {each: each for each in owners}
    for one, other in itertools.combinations(owners, 2):
        if (owners[one] and owners[one] == owners[other]) or _are_twins(by_id[one], by_id[other]):
            teams = {each: teams[one] if team == teams[other] else team for each, team in teams.items()}
    return teams


def _are_twins(one: Entrant, other: Entrant) -> bool:
    """Whether they made the same moves in their trials, or are one program under two file names."""
    shorter, longer = sorted((one.trial, other.trial), key=len)  # a slow trial is cut short
    if len(shorter) > 1 and SPOILT not in shorter and longer.startswith(shorter):
        return True
    if {one.kind, other.kind} != {"program"} or sorted(one.files.values()) != sorted(other.files.values()):
        return False
    words, others = (
        [each.files.get(os.path.normpath(word), word) for word in Command.read(each.spec).words]
        for each in (one, other)
    )
    return words == others
