"""An equilibrium of the Paper auction: exact for two players, and certified by a best response for more."""

import dataclasses
import os
from time import monotonic
from typing import Any

from bidzoo.envs import Game
from bidzoo.envs.paper_auction_v0 import PaperAuction
from bidzoo.solve.equilibrium.induction import USUAL_EFFORT, induct
from bidzoo.solve.equilibrium.stage_game import Effort
from bidzoo.solve.equilibrium.stages import Stage, TooLargeError
from bidzoo.solve.responses.response import best_response, read_minutes
from bidzoo.solve.strategy import Strategy, paper_auction, strategy_path
from bidzoo.solve.wording import as_mix, tell_bids
from bidzoo.solve.workers import OnProgress, part_of
from bidzoo.support import fields

EFFORTS = (USUAL_EFFORT, Effort(1e-5, 10_000), Effort(1e-6, 100_000))
USUAL_TOLERANCE = 1e-3
USUAL_MINUTES = 30.0
INDUCTION = 0.9  # its part of an attempt; the certificate takes the rest


@dataclasses.dataclass(frozen=True)
class Solution:
    agent: Strategy
    win_share: list[float]
    """Of each seat, when all play `agent`."""
    exact: bool
    """True for two players, whose equilibrium needs no certificate."""
    best_response_win_share: float | None
    """The certificate: no player can win more than this against copies of `agent`, as a mean over seats."""
    rounds: int
    """Rounds of bids that were solved."""
    unsolved: int
    """Those in which a bidder was left with more to gain than the stage solver aims for."""
    shortfall: str | None = None
    """If the certificate misses the tolerance, a sentence on why."""

    def as_json(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "agent"}

    def details(self) -> dict[str, Any]:
        """What `bidzoo solve --json` adds: for each first prize, each seat's mix of bids."""
        openings = self.agent.opening_bids().items()
        return {"opening_bids": {prize: list(map(as_mix, mixes)) for prize, mixes in openings}}

    def table(self) -> list[list[str]]:
        """The same in words, with a row of headings first."""
        budgets = self.agent.game.options.tokens
        seats = (
            ["Each seat"] if len(set(budgets)) == 1 else [f"player_{seat}" for seat in range(len(budgets))]
        )
        openings = self.details()["opening_bids"].items()
        rows = [[str(prize), *map(tell_bids, mixes[: len(seats)])] for prize, mixes in openings]
        return [["First prize", *seats], *rows]


class _OutOfTimeError(Exception):
    pass


def solve(
    game: Game[Any],
    *,
    out: str | os.PathLike[str] | None = None,
    tolerance: float = USUAL_TOLERANCE,
    minutes: float = USUAL_MINUTES,
    threads: int | None = None,
    on_progress: OnProgress | None = None,
) -> Solution:
    """Solve the Paper auction by backward induction.

    With three or more players it tries again, harder, while the certificate misses `tolerance`.

    Args:
        game: As `bidzoo.envs.make_game("paper_auction", ...)` returns.
        out: An .npz file, which always holds the best strategy so far.
        tolerance: How far beyond the fair share a best response may be.
        minutes: No further attempt goes on past this. The first is always finished.
        threads: By default one a core. The result does not depend on it.
        on_progress: Gets the part of the present attempt that is done.
    """
    if not isinstance(game, Game):
        raise fields.wrong("game", "a Game, as bidzoo.envs.make_game returns", game)
    auction, path = paper_auction(game, "Solving"), None if out is None else strategy_path(out)
    target = 1 / game.players + fields.number(tolerance, "tolerance", 0, 1)
    deadline, report = monotonic() + 60 * read_minutes(minutes), part_of(on_progress)

    def keep(solution: Solution) -> Solution:
        if path:
            solution.agent.save(path, solution.as_json())
        return solution

    def report_in_time(done: float) -> None:
        if monotonic() > deadline:
            raise _OutOfTimeError
        report(done)

    best, stopped = keep(_attempt(auction, EFFORTS[0], threads, report)), "the hardest attempt did no better"
    for effort in EFFORTS[1:]:
        if _ceiling(best) <= target:
            break
        try:
            again = _attempt(auction, effort, threads, report_in_time)
        except _OutOfTimeError:
            stopped = "time ran out before a harder attempt was done"
            break
        if _ceiling(again) < _ceiling(best):
            best = keep(again)
        del again  # or three tables could be in memory at once
    if _ceiling(best) <= target:
        return best
    shortfall = f"The tolerance of {tolerance:g} was missed: {_cause(best)}, and {stopped}."
    return dataclasses.replace(best, shortfall=shortfall)


def _attempt(game: PaperAuction, effort: Effort, threads: int | None, report: OnProgress) -> Solution:
    exact = game.players == 2
    inducting = report if exact else part_of(report, 0, INDUCTION)
    table, shares, rounds, unsolved = induct(
        Stage.opening(game), game.options.max_rebids, effort, threads, inducting
    )
    solution = Solution(Strategy(game, "solved", table), shares, exact, None, rounds, unsolved)
    if exact:
        return solution
    # The strategy ignores the past, so nobody gains by seeing it.
    rules = game.options.as_json() | dict.fromkeys(game.options.observation_only, False)
    forgetful = Strategy(PaperAuction(**rules), "solved", table)
    try:
        found = best_response(forgetful, gap=0, threads=threads, on_progress=part_of(report, INDUCTION, 1))
    except TooLargeError as error:
        return dataclasses.replace(solution, shortfall=f"There is no certificate, because {error.reason}.")
    return dataclasses.replace(solution, best_response_win_share=found.high)


def _ceiling(solution: Solution) -> float:
    """Without a certificate, there is nothing for another attempt to improve."""
    return solution.best_response_win_share or 0.0


def _cause(solution: Solution) -> str:
    if solution.unsolved:
        return f"the stage solver did not converge in {solution.unsolved:,} of {solution.rounds:,} rounds"
    return "every round is solved, but the small gains that each leaves add up"
