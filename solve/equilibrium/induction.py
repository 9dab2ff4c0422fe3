"""Backward induction: solve the last prize everywhere, then the one before it, and so on."""

from typing import NamedTuple

import numpy as np

from bidzoo.solve.equilibrium.one_prize import MIXES, Solved, solve_cells
from bidzoo.solve.equilibrium.rounds import Floats
from bidzoo.solve.equilibrium.stage_game import Effort, Round
from bidzoo.solve.equilibrium.stages import Ints, Stage, Successors, count_positions, number_cells
from bidzoo.solve.equilibrium.table import Plan, StrategyTable, filed
from bidzoo.solve.workers import OnProgress, count_threads, in_threads, part_of

BATCH = 1 << 20  # bids that one call of the kernel may have to record
MAX_BOOST = 300  # the most times the usual iterations that an early prize gets
USUAL_EFFORT = Effort(tolerance=1e-4, iterations=1_000)


class Induction(NamedTuple):
    table: StrategyTable
    win_shares: list[float]
    rounds: int
    unsolved: int  # rounds that were given up


class _Job(NamedTuple):
    stage: Stage
    prize: int
    chance: float
    cells: Ints
    after: Successors
    effort: Effort | None


def induct(
    opening: Stage,
    max_rebids: int,
    effort: Effort = USUAL_EFFORT,
    threads: int | None = None,
    on_progress: OnProgress | None = None,
) -> Induction:
    """Solve the game that starts at `opening`. The result does not depend on the number of threads."""
    plan = Plan(opening, max_rebids)
    solver, report = _Solver(plan), part_of(on_progress)
    done, positions = 0, len(solver.rows)
    for layer in reversed(plan.layers):
        # Early prizes have few positions and every game passes through them, so they get more tries.
        boost = min(MAX_BOOST, positions // count_positions([layer]))
        boosted = Effort(effort.tolerance, effort.iterations * boost) if plan.seats > 2 else None
        jobs = [job for stage in layer for job in solver.jobs(stage, boosted)]
        for job, solved in zip(jobs, in_threads(solver.solve, jobs, count_threads(threads)), strict=True):
            solver.keep(job, solved)
            done += len(job.cells)
            report(done / positions)
        for stage in layer:
            _fill_unsorted(solver.values[solver.offsets[stage] :][: stage.size], stage)
    _, rounds, unsolved = solver.counts.tolist()
    return Induction(solver.table(), solver.values[0, filed(opening)[1]].tolist(), rounds, unsolved)


class _Solver:
    """Each seat's win share in every cell, and the table so far."""

    def __init__(self, plan: Plan) -> None:
        self.plan, self.seats, self.bids = plan, plan.seats, plan.width
        self.offsets, cells = number_cells(plan.layers)
        self.values = np.zeros((cells, self.seats))
        self.rows = np.zeros(plan.shape, np.uint32)
        pure = np.arange(self.bids, dtype=np.uint16)
        self.mixes = [(np.ones(self.bids, np.int64), pure, np.ones(self.bids, np.float32))]
        self.counts = np.zeros(3, np.int64)

    def jobs(self, stage: Stage, effort: Effort | None) -> list[_Job]:
        batch = max(1, BATCH // (self.rows.shape[1] * self.bids))
        batches = np.split(np.arange(stage.size), range(batch, stage.size, batch))
        draws = [(prize, chance, self._successors(stage, prize)) for prize, chance in stage.draws()]
        return [
            _Job(stage, prize, chance, cells, after, effort)
            for prize, chance, after in draws
            for cells in batches
        ]

    def solve(self, job: _Job) -> Solved:
        solved = Solved.blank(len(job.cells), self.seats, self.rows.shape[1], self.bids)
        game, points = Round.blank(self.seats, self.bids), np.array(job.stage.points)
        seed = self.plan.start_of[job.stage, job.prize] + int(job.cells[0])
        tokens = job.stage.tokens(job.cells)
        solve_cells(
            game, points, tokens, self.values.ravel(), job.after, self.plan.slots, job.effort, seed, solved
        )
        return solved

    def keep(self, job: _Job, solved: Solved) -> None:
        self.values[self.offsets[job.stage] + job.cells] += job.chance * solved.shares
        solved.rows[solved.rows >= self.bids] += int(self.counts[MIXES])
        self.rows[self.plan.start_of[job.stage, job.prize] + job.cells] = solved.rows
        ends = solved.ends[: solved.counts[MIXES] + 1]
        self.mixes.append((np.diff(ends), solved.bids[: ends[-1]].copy(), solved.weights[: ends[-1]].copy()))
        self.counts += solved.counts

    def table(self) -> StrategyTable:
        lengths, bids, weights = (np.concatenate(part) for part in zip(*self.mixes, strict=True))
        ends = np.concatenate(([0], lengths.cumsum())).astype(np.uint32)
        return StrategyTable(self.bids, self.plan.keys, self.plan.starts, self.rows, ends, bids, weights)

    def _successors(self, stage: Stage, prize: int) -> Successors:
        after = Successors.blank(self.seats, self.seats)
        for buyer in range(self.seats):
            sold = stage.after(prize, buyer)
            after.leaders[buyer] = sold.leaders()
            if not after.leaders[buyer]:
                kept, places = filed(sold)
                after.offsets[buyer] = self.offsets[kept] * self.seats + np.array(places)
                after.strides[buyer] = np.array(kept.strides)[places] * self.seats
        return after


def _fill_unsorted(values: Floats, stage: Stage) -> None:
    """Give the cells that are out of filing order the values of their sorted equals."""
    scores = [won for won in stage.points if won]
    if len(set(scores)) < len(scores):
        tokens = stage.tokens(np.arange(stage.size))
        order = np.lexsort((tokens, np.broadcast_to(stage.points, tokens.shape)))
        np.put_along_axis(values, order, values[np.take_along_axis(tokens, order, 1) @ stage.strides], 1)
