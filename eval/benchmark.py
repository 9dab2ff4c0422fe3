"""One agent against a table of rivals, on shared deals with the seats rotated."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from bidzoo.agents.base import Agent, short_name
from bidzoo.agents.heuristics import resolve_expert, roster_of
from bidzoo.agents.playing import play_seated
from bidzoo.agents.seating import MAX_SERIES, Seating
from bidzoo.agents.shipped import shipped_file
from bidzoo.envs import Game
from bidzoo.envs.engine.chance import SEED_RANGE
from bidzoo.envs.replay import Replay
from bidzoo.envs.text.transcript import Transcript
from bidzoo.eval.lineups import Lineups, Rivals
from bidzoo.eval.observers import Observer
from bidzoo.eval.record import Recorder
from bidzoo.eval.rotation import play_rotated
from bidzoo.support import fields
from bidzoo.support.arrays import Array
from bidzoo.support.intervals import interval

MAX_GAMES = 10**8
_VALUES_A_BATCH = 2**21  # observed values and mask entries; bounds the memory whatever the number of games


class Result(NamedTuple):
    payoff: float
    """The mean, in the game's units."""
    low: float
    high: float
    """With `low`, a 95% interval."""
    games: int

    @property
    def win_share(self) -> float:
        """What the payoff is called in a game that is won."""
        return self.payoff


class SeriesResult(NamedTuple):
    """A `Result` whose interval is over series."""

    payoff: float
    low: float
    high: float
    games: int
    by_game: list[float]
    """The payoff in the first game of a series, in the second, and so on."""

    @property
    def win_share(self) -> float:
        return self.payoff


def standard_opponents(game: Game[Any]) -> list[str]:
    """`random`, the heuristics met in training, `expert`, then those held out."""
    roster = roster_of(game)
    return ["random", *roster.trained_against, "expert", *roster.held_out]


def graded_opponents(game: Game[Any]) -> list[str]:
    """Few and in rising order, for a player whose games cost money: the shipped levels, if there are any."""
    levels = ["easy", "medium", "hard"]
    if all(shipped_file(level, game) for level in levels):
        return ["random", *levels]
    return ["random", "expert"][: 1 + (resolve_expert("expert", game) != "random")]


def measure(
    game: Game[Any],
    agent: Agent,
    opponent: Rivals,
    games: int,
    seed: int = 0,
    *,
    recorder: Recorder | None = None,
) -> Result:
    """The agent's mean payoff, or share of the wins, against `opponent`.

    Args:
        game: The game and its rules.
        agent: Who is measured.
        opponent: One agent for all the other seats; a list, clockwise from the agent; or a pool, which maps
            agents, or tuples that fill the table, to weights, and is drawn from for each deal.
        games: Rounded up to whole deals. Each deal is played once from each seat.
        seed: Decides the deals, which are the same whoever plays.
        recorder: Is given every decision.
    """
    return Result(*measure_series(game, agent, opponent, games, 1, seed, recorder=recorder)[:4])


def measure_series(
    game: Game[Any],
    agent: Agent,
    opponent: Rivals,
    games: int,
    series: int,
    seed: int = 0,
    *,
    recorder: Recorder | None = None,
    observers: Sequence[Observer] = (),
) -> SeriesResult:
    """`measure`, in series of that many games: the same seats and fresh deals, with memories kept.

    `games` still counts games, and is rounded up so that each series is played from each seat.
    """
    totals = SeriesTotals(series, game.result_kind.low, game.result_kind.high)
    lineups = Lineups(game, agent, opponent, read_seed(seed))
    for seeds in series_seeds(game, count_series(game, games, series, len(lineups.orders)), series, seed):
        totals.add(play_rotated(game, lineups, seeds, [*observers, recorder] if recorder else observers))
    return totals.result(game.players)


def measure_gain(game: Game[Any], responder: Agent, agent: Agent, games: int, seed: int = 0) -> Result:
    """What `responder` gets at a table of `agent`, less what `agent` gets in its seat on the same deals."""
    kind, tables = game.result_kind, [Lineups(game, player, agent) for player in (responder, agent)]
    totals = SeriesTotals(1, kind.low - kind.high, kind.high - kind.low)
    for seeds in series_seeds(game, count_series(game, games, 1), 1, seed):
        theirs, own = (play_rotated(game, lineups, seeds, []) for lineups in tables)
        totals.add(theirs - own)
    return Result(*totals.result(game.players)[:4])


class SeriesTotals:
    """Adds up payoffs by series, which are independent as the games within one are not."""

    def __init__(self, series: int, low: float, high: float) -> None:
        self.bounds = low, high
        self.by_game = np.zeros(fields.whole(series, "series", 1, MAX_SERIES))
        self.count, self.total, self.total_of_squares = 0, 0.0, 0.0

    def add(self, payoffs: Array) -> None:
        """Series × games."""
        means = payoffs.mean(axis=1)
        self.by_game += payoffs.sum(axis=0)
        self.count += len(means)
        self.total += float(means.sum())
        self.total_of_squares += float(means @ means)

    def result(self, games_a_payoff: int) -> SeriesResult:
        mean, length = self.total / self.count, len(self.by_game)
        variance = self.total_of_squares / self.count - mean**2
        low, high = interval(mean, variance, self.count, *self.bounds, few=length > 1)
        games = self.count * length * games_a_payoff
        return SeriesResult(mean, low, high, games, (self.by_game / self.count).tolist())


def first_game(game: Game[Any], agent: Agent, opponent: Rivals, seed: int = 0) -> Replay:
    """The first of the games that `measure` plays."""
    seeds, actions, told = next(deal_seeds(game, seed, 1)), list[int](), dict[int, Transcript]()
    lineups = Lineups(game, agent, opponent, seed)
    with Seating(game, lineups.agents, lineups.take(1)) as seating:
        play_seated(seating, seeds, lambda _, __, moved: actions.extend(moved), reader=told.update)
    names = [short_name(lineups.agents[at]) for at in seating.lineup[0]]
    replay = Replay.from_actions(game, int(seeds[0]), names, [] if told else actions)
    return dataclasses.replace(replay, moves=tuple(told[0].moves), labels=told[0].labels) if told else replay


def count_series(game: Game[Any], games: int, series: int, orders: int = 1) -> int:
    """How many are needed for `games`, when each is played from each seat and all orders come up alike."""
    length = fields.whole(series, "series", 1, MAX_SERIES)
    return -(-fields.whole(games, "games", 1, MAX_GAMES) // (game.players * length * orders)) * orders


def read_seed(seed: int) -> int:
    return fields.whole(seed, "seed", 0, SEED_RANGE - 1)


def series_seeds(game: Game[Any], count: int, series: int, seed: int) -> Iterator[Array]:
    """The seeds for that many series, as series × games, a batch at a time."""
    for seeds in deal_seeds(game, seed, count, int(series)):
        yield seeds.reshape(-1, int(series))


def deal_seeds(game: Game[Any], seed: int, deals: int, series: int = 1) -> Iterator[Array]:
    """The seeds of the first `deals` × `series` deals, a batch of whole series at a time."""
    rng = np.random.default_rng(read_seed(seed))
    size = max(_VALUES_A_BATCH // (game.players * max(game.observation_size + game.action_count, series)), 1)
    for begin in range(0, deals, size):
        yield rng.integers(SEED_RANGE, size=min(size, deals - begin) * series, dtype=np.uint64)
