"""One agent against a table of each member of a game's crowd."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from bidzoo.agents.base import Agent
from bidzoo.agents.loading import crowd_of
from bidzoo.envs import Game
from bidzoo.eval.benchmark import SeriesResult, SeriesTotals, series_seeds
from bidzoo.eval.record import Recorder
from bidzoo.eval.rotation import play_rotated
from bidzoo.eval.style import Style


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
    style: Style | None = None,
    recorder: Recorder | None = None,
    on_progress: Callable[[int], None] | None = None,
) -> CrowdResult:
    """`measure_series` against each member. All meet the same deals, which the means' intervals allow for."""
    members, held_out = crowd_of(game)
    each = {name: SeriesTotals(game, series) for name in members}
    of_all, of_held_out = SeriesTotals(game, series), SeriesTotals(game, series)
    for seeds in series_seeds(game, games, series, seed):
        summed, held_out_summed = np.zeros((2, *seeds.shape))
        for name, member in members.items():
            payoffs = play_rotated(game, agent, member, seeds, style, recorder, on_progress)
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
