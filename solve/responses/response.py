"""The best response to a table of one agent: how much it wins, and the agent that plays it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from bidzoo.agents.base import Agent
from bidzoo.agents.outside.checks import repeatable
from bidzoo.envs import Game, InputError
from bidzoo.envs.paper_auction_v0 import PaperAuction
from bidzoo.solve.equilibrium.stages import check_size
from bidzoo.solve.responses.bounds import tighten
from bidzoo.solve.responses.leaks import COMMONEST, Leak, find_leaks
from bidzoo.solve.responses.limits import LOW
from bidzoo.solve.responses.nodes import Follow, most_answers
from bidzoo.solve.responses.numbering import Numbering
from bidzoo.solve.responses.values import Values
from bidzoo.solve.strategy import paper_auction
from bidzoo.solve.workers import OnProgress, count_threads, part_of
from bidzoo.support import fields
from bidzoo.support.arrays import Array

ROUNDING = 1e-6  # covers what storing each layer as float32 can lose
USUAL_GAP = 1e-4
USUAL_MINUTES = 5.0
TRIAL_SECONDS = 10  # for bounds to meet, before every position is visited instead
TRIAL = 0.1  # its part of the progress bar
MAX_MINUTES = 100_000
MAX_EXACT_WORK = 1.5e10  # the agent's probabilities, if every tie had to be followed
MAX_BOUNDS_WORK = 4e10  # the sales that the first pass of the bounds may have to look at
_BYTES_A_CELL = 12  # two bounds and a reach
_CHEAPEST_ANSWER = 32  # a network takes as long over a few bids as over this many


class Responder(Agent):
    """Plays a best response from any seat. It asks the agent that it responds to about each position."""

    def __init__(self, values: Values) -> None:
        super().__init__(values.numbering.game, f"best response to {values.agent.name}")
        self.solved = values

    def bid_values(self, observations: Array, masks: Array) -> Array:
        """The win share after each bid, with best play from then on; at least that, under bounds.

        It is 0 for an illegal bid, and for every bid once points have decided the seat's fate.
        """
        return self._worth(observations, masks, Follow.EVERY_BID)

    def probabilities(self, observations: Array, masks: Array) -> Array:
        best = self._worth(observations, masks, Follow.CONTENDERS).argmax(axis=1)
        chances = np.zeros(np.shape(masks), np.float32)
        chances[np.arange(len(chances)), best] = 1
        return chances

    def _worth(self, observations: Array, masks: Array, follow: Follow) -> Array:
        self._check_shapes(observations, masks)
        return self.solved.bid_values(self.solved.numbering.codec.read(observations, masks), follow)[:, LOW]


@dataclass(frozen=True)
class BestResponse:
    """The most that one player can win against copies of an agent, as a mean over the seats."""

    win_share: float
    """What `responder` wins: exactly if `exact`, and else at least."""
    high: float
    """Nobody can win more than this."""
    exact: bool
    by_seat: list[float]
    """The win share from each seat. These differ only if the budgets do."""
    positions: int
    responder: Responder

    @property
    def fair_share(self) -> float:
        return 1 / len(self.by_seat)

    def leaks(self, count: int = 5, on_progress: OnProgress | None = None) -> list[Leak]:
        """The positions in which the agent gives away the most, worst first."""
        count = fields.whole(count, "count", 0, COMMONEST)
        return find_leaks(self.responder.solved, count, part_of(on_progress)) if count else []


def read_minutes(minutes: float) -> float:
    return fields.number(minutes, "minutes", 0.001, MAX_MINUTES)


def has_exact_answer(game: Game[Any]) -> bool:
    """Whether all that an agent can see is the present state, and all of that. The size is another matter."""
    return isinstance(game, PaperAuction) and not _history_options(game) and game.options.payment == "first"


def _history_options(game: Game[Any]) -> list[str]:
    return [name for name in game.options.observation_only if getattr(game.options, name)]


def map_game(game: Game[Any]) -> Numbering:
    """The positions of a game. Refuses one that has no exact answer, or is too large even for bounds."""
    auction = paper_auction(game, "An exact best response")
    if shown := _history_options(game):
        raise InputError(f"An exact best response needs {shown[0]}=False, or the agent could see the past.")
    numbering = Numbering(auction)
    work = numbering.positions * game.players * game.action_count
    check_size("exploit", numbering.positions, numbering.cells * _BYTES_A_CELL, work, MAX_BOUNDS_WORK)
    return numbering


def best_response(
    agent: Agent,
    *,
    gap: float | None = None,
    minutes: float | None = None,
    threads: int | None = None,
    on_progress: OnProgress | None = None,
) -> BestResponse:
    """The best response to copies of `agent` in the Paper auction: exact if that fits, and else bounded.

    Args:
        agent: Its probabilities must depend on the observation alone, or it is refused.
        gap: Settle for bounds this close, which is often much quicker. Games that need bounds use 1e-4.
            With 0 and no `minutes`, the answer is exact wherever that fits, by the quicker route.
        minutes: How long bounds may be narrowed, 5 by default. An exact answer is never cut short.
        threads: By default one a core. An agent that is not `thread_safe` is called from the caller's alone.
        on_progress: Gets the part of the work that is done.
    """
    if not isinstance(agent, Agent):
        raise fields.wrong("agent", "an Agent, as bidzoo.agents.load returns", agent)
    agent = repeatable(agent)
    wanted_gap = USUAL_GAP if gap is None else fields.number(gap, "gap", 0, 1)
    seconds = 60 * (USUAL_MINUTES if minutes is None else read_minutes(minutes))
    numbering, report, workers = map_game(agent.game), part_of(on_progress), count_threads(threads)

    def bounded(seconds: float, report: OnProgress) -> Values:
        values = Values(numbering, agent, 2, workers)
        tighten(values, max(wanted_gap - 2 * ROUNDING, ROUNDING / 2), seconds, report)
        return values

    def exhaustive(report: OnProgress) -> Values:
        values = Values(numbering, agent, 1, workers)
        values.solve(report)
        return values

    if gap is None and _fits_exactly(numbering):
        values = exhaustive(report)
    elif gap == 0 and minutes is None and _fits_exactly(numbering):
        values = bounded(TRIAL_SECONDS, part_of(report, 0, TRIAL))
        values = values if _is_exact(values) else exhaustive(part_of(report, TRIAL, 1))
    else:
        values = bounded(seconds, report)
    report(1.0)

    low, high = values.at_openings().T
    exact = _is_exact(values)
    low, high = (low, high) if exact else ((low - ROUNDING).clip(0, 1), (high + ROUNDING).clip(0, 1))
    return BestResponse(
        float(low.mean()), float(high.mean()), exact, low.tolist(), numbering.positions, Responder(values)
    )


def _is_exact(values: Values) -> bool:
    return bool(np.ptp(values.at_openings(), axis=1).max() <= ROUNDING)


def _fits_exactly(numbering: Numbering) -> bool:
    game = numbering.game
    answers = numbering.positions * most_answers(game.players, game.options.max_rebids)
    return answers * max(game.action_count, _CHEAPEST_ANSWER) <= MAX_EXACT_WORK
