"""One agent against a table of each member of a game's crowd."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from bidzoo.agents.base import Agent
from bidzoo.agents.loading import crowd_of
from bidzoo.envs import Game
from bidzoo.eval.benchmark import SeriesResult, SeriesTotals, count_series, series_seeds
from bidzoo.eval.lineups import Lineups
from bidzoo.eval.observers import Observer
from bidzoo.eval.record import Recorder
from bidzoo.eval.rotation import play_rotated


class CrowdResult(NamedTuple):
    each: dict[str, SeriesResult]
    mean: SeriesResult
    held_out: list[str]
    """The members that nothing was trained or tuned against."""
    held_out_mean: SeriesResult | None

    def worst(self, held_out: bool = False) -> str:
        """The member against which the agent won least: of all, or of those held out."""
        return min(self.held_out if held_out else self.each, key=lambda name: self.each[name].payoff)


def measure_crowd(
    game: Game[Any],
    agent: Agent,
    games: int,
    series: int = 1,
    seed: int = 0,
    *,
    recorder: Recorder | None = None,
    observers: Callable[[str], Sequence[Observer]] = lambda member: (),
) -> CrowdResult:
    """`measure_series` against each member. All meet the same deals, which the means' intervals allow for."""
    members, held_out = crowd_of(game)
    bounds = game.result_kind.low, game.result_kind.high
    each = {name: SeriesTotals(series, *bounds) for name in members}
    of_all, of_held_out = SeriesTotals(series, *bounds), SeriesTotals(series, *bounds)
    for seeds in series_seeds(game, count_series(game, games, series), series, seed):
        summed, held_out_summed = np.zeros((2, *seeds.shape))
        for name, member in members.items():
            following = [*observers(name), recorder] if recorder else observers(name)
            payoffs = play_rotated(game, Lineups(game, agent, member), seeds, following)
            each[name].add(payoffs)
            summed += payoffs
            held_out_summed += payoffs * (name in held_out)
        of_all.add(summed / len(members))
        of_held_out.add(held_out_summed / max(len(held_out), 1))
    return CrowdResult(
        {name: totals.result(game.players) for name, totals in each.items()},
        of_all.result(game.players * len(members)),
        held_out,
        of_held_out.result(game.players * len(held_out)) if held_out else None,
    )
