"""One agent against a table of another, on shared deals with the seats rotated."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np

from bidzoo.agents.base import Agent, short_name
from bidzoo.agents.heuristics import roster_of
from bidzoo.agents.playing import play
from bidzoo.agents.seating import MAX_SERIES
from bidzoo.envs import Game
from bidzoo.envs.engine.chance import SEED_RANGE
from bidzoo.envs.replay import Replay
from bidzoo.eval.record import Recorder
from bidzoo.eval.rotation import Rivals, at_table, lineup_around, play_rotated
from bidzoo.eval.style import Style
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


def measure(
    game: Game[Any],
    agent: Agent,
    opponent: Rivals,
    games: int,
    seed: int = 0,
    style: Style | None = None,
    *,
    recorder: Recorder | None = None,
) -> Result:
    """The agent's mean payoff, or share of the wins, when `opponent` takes every other seat.

    Args:
        game: The game and its rules.
        agent: Who is measured.
        opponent: One agent for all the other seats, or a list, clockwise from the agent.
        games: Rounded up to whole deals. Each deal is played once from each seat.
        seed: Decides the deals, which are the same whoever plays.
        style: Is shown how the agent played.
        recorder: Is given every decision.
    """
    return Result(*measure_series(game, agent, opponent, games, 1, seed, style=style, recorder=recorder)[:4])


def measure_series(
    game: Game[Any],
    agent: Agent,
    opponent: Rivals,
    games: int,
    series: int,
    seed: int = 0,
    *,
    style: Style | None = None,
    recorder: Recorder | None = None,
    on_progress: Callable[[int], None] | None = None,
) -> SeriesResult:
    """`measure`, in series of that many games: the same seats and fresh deals, with memories kept.

    `games` still counts games, and is rounded up so that each series is played from each seat.
    `on_progress` is told how many more have ended.
    """
    totals = SeriesTotals(game, series)
    for seeds in series_seeds(game, games, series, seed):
        totals.add(play_rotated(game, agent, opponent, seeds, style, recorder, on_progress))
    return totals.result(game.players)


class SeriesTotals:
    """Adds up payoffs by series, which are independent as the games within one are not."""

    def __init__(self, game: Game[Any], series: int) -> None:
        self.kind = game.result_kind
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
        low, high = interval(mean, variance, self.count, self.kind.low, self.kind.high, few=length > 1)
        games = self.count * length * games_a_payoff
        return SeriesResult(mean, low, high, games, (self.by_game / self.count).tolist())


def first_game(game: Game[Any], agent: Agent, opponent: Rivals, seed: int = 0) -> Replay:
    """The first of the games that `measure` plays."""
    seeds, actions = next(deal_seeds(game, seed, 1)), []
    players = at_table(game, agent, opponent)
    lineup = lineup_around(np.zeros(1, np.intp), game.players, len(players))
    play(game, players, lineup, seeds, lambda _, __, moved: actions.append(moved[0]))
    return Replay.from_actions(game, int(seeds[0]), [short_name(players[at]) for at in lineup[0]], actions)


def count_series(game: Game[Any], games: int, series: int) -> int:
    """How many are needed for `games`, when each is played from each seat."""
    length = fields.whole(series, "series", 1, MAX_SERIES)
    return -(-fields.whole(games, "games", 1, MAX_GAMES) // (game.players * length))


def series_seeds(game: Game[Any], games: int, series: int, seed: int) -> Iterator[Array]:
    """The seeds for that many games, as series × games, a batch at a time."""
    for seeds in deal_seeds(game, seed, count_series(game, games, series), int(series)):
        yield seeds.reshape(-1, int(series))


def deal_seeds(game: Game[Any], seed: int, deals: int, series: int = 1) -> Iterator[Array]:
    """The seeds of the first `deals` × `series` deals, a batch of whole series at a time."""
    rng = np.random.default_rng(fields.whole(seed, "seed", 0, SEED_RANGE - 1))
    size = max(_VALUES_A_BATCH // (game.players * max(game.observation_size + game.action_count, series)), 1)
    for begin in range(0, deals, size):
        yield rng.integers(SEED_RANGE, size=min(size, deals - begin) * series, dtype=np.uint64)
