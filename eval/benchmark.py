"""One agent against a table of another, on shared deals with the seats rotated."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from bidzoo.agents.base import Agent
from bidzoo.agents.heuristics import roster_of
from bidzoo.envs import Game
from bidzoo.envs.engine.chance import SEED_RANGE
from bidzoo.envs.replay import Replay
from bidzoo.eval.match import play
from bidzoo.eval.style import Style
from bidzoo.support import fields
from bidzoo.support.arrays import Array

MAX_GAMES = 10**8
_Z = 1.959964
_VALUES_A_BATCH = 2**21  # observed values and mask entries; bounds the memory whatever the number of games


class Result(NamedTuple):
    win_share: float
    low: float
    high: float
    """With `low`, a 95% interval."""
    games: int


def standard_opponents(game: Game[Any]) -> list[str]:
    """`random`, the heuristics met in training, `expert`, then those held out."""
    roster = roster_of(game)
    return ["random", *roster.trained_against, "expert", *roster.held_out]


def measure(
    game: Game[Any], agent: Agent, opponent: Agent, games: int, seed: int = 0, style: Style | None = None
) -> Result:
    """The agent's share of the wins when `opponent` takes every other seat.

    Args:
        game: The game and its rules.
        agent, opponent: Who plays.
        games: Rounded up to whole deals. Each deal is played once from each seat.
        seed: Decides the deals, which are the same whoever plays.
        style: Is shown how the agent played.
    """
    deals = -(-fields.whole(games, "games", 1, MAX_GAMES) // game.players)
    total = total_of_squares = 0.0
    for seeds in deal_seeds(game, seed, deals):
        seats = np.tile(np.arange(game.players), len(seeds))
        seating = (np.arange(game.players) != seats[:, None]).astype(np.intp)
        watcher = style.watch(seats) if style else None
        shares = play(game, [agent, opponent], seating, seeds.repeat(game.players), watcher)
        by_deal = shares[np.arange(len(seats)), seats].reshape(-1, game.players).mean(axis=1)
        total, total_of_squares = total + by_deal.sum(), total_of_squares + by_deal @ by_deal
    mean = float(total / deals)
    low, high = interval(mean, float(total_of_squares / deals) - mean**2, deals)
    return Result(mean, low, high, deals * game.players)


def first_game(game: Game[Any], agent: Agent, opponent: Agent, seed: int = 0) -> Replay:
    """The first of the games that `measure` plays."""
    seeds, actions = next(deal_seeds(game, seed, 1)), []
    players = [agent, *[opponent] * (game.players - 1)]
    play(game, players, np.arange(game.players)[None], seeds, lambda _, __, moved: actions.append(moved[0]))
    # A file's folders are the user's own business, and replays get shared.
    names = [Path(player.name).name or player.name for player in players]
    return Replay.from_actions(game, int(seeds[0]), names, actions)


def deal_seeds(game: Game[Any], seed: int, deals: int) -> Iterator[Array]:
    """The seeds of the first `deals` deals, a batch at a time."""
    rng = np.random.default_rng(fields.whole(seed, "seed", 0, SEED_RANGE - 1))
    size = max(_VALUES_A_BATCH // (game.players * (game.observation_size + game.action_count)), 1)
    for begin in range(0, deals, size):
        yield rng.integers(SEED_RANGE, size=min(size, deals - begin), dtype=np.uint64)


def interval(mean: float, variance: float, deals: int) -> tuple[float, float]:
    """Wilson's interval, for the number of coin tosses that would vary as much as these deals do.

    The games of one deal are not independent, so deals are what is counted. Unlike mean ± 1.96 errors, this
    stays within 0 and 1, and is not empty when every deal ends alike.
    """
    varied = deals > 1 and variance > 1e-12
    tosses = mean * (1 - mean) / variance * (deals - 1) if varied else deals
    pull = _Z**2 / tosses
    centre = (mean + pull / 2) / (1 + pull)
    reach = (pull * mean * (1 - mean) + pull**2 / 4) ** 0.5 / (1 + pull)
    return min(max(centre - reach, 0.0), mean), max(min(centre + reach, 1.0), mean)
