"""Certified bounds on a best response, for games too large to ask the agent about every position.

Every cell starts with bounds that hold whatever the agent does. Each sweep then asks the agent where the
chance of getting there, times the gap between the bounds, passes a threshold, and the threshold falls
from sweep to sweep. The choice of cells only affects how close the bounds are, never whether they hold.
"""

import contextlib
import functools
import time
from collections.abc import Callable, Generator, Iterator

import numpy as np

from bidzoo.solve.equilibrium.observations import Positions
from bidzoo.solve.equilibrium.stages import Ints
from bidzoo.solve.responses.limits import HIGH, LOW
from bidzoo.solve.responses.nodes import Follow
from bidzoo.solve.responses.numbering import DECIDED
from bidzoo.solve.responses.values import Values, runs
from bidzoo.solve.workers import OnProgress, in_threads, part_of
from bidzoo.support.arrays import Array

FIRST_THRESHOLD = 1e-4
LAST_THRESHOLD = 1e-16
THRESHOLD_STEP = 4
NODE_SHARE = 0.03  # a cell's threshold is shared among its prizes and ties
SIDE_GAP = 1e-3
LIMITS_BATCH = 1 << 14
SCAN = 1 << 20
FIRST_PASS = 0.1  # its part of the progress bar


def tighten(values: Values, gap: float, seconds: float, on_progress: OnProgress) -> None:
    """Narrow the openings' bounds until they are within `gap`, or for `seconds` after the first pass."""
    first_pass = part_of(on_progress, 0, FIRST_PASS)
    values.fill(values.limits, lambda _, cells: runs(cells, LIMITS_BATCH), first_pass)
    openings = np.unique(values.numbering.openings)
    _narrow(values, openings, np.ones(len(openings)), gap, seconds, part_of(on_progress, FIRST_PASS, 1))


def tighten_at(
    values: Values, positions: Positions, weights: Array, seconds: float, on_progress: OnProgress
) -> None:
    """After `tighten`, narrow the bounds at other positions, each as far as its weight deserves."""
    blocks = values.numbering.locate(positions)
    rows = blocks != DECIDED
    cells = values.numbering.cells_of(blocks[rows], positions.tokens[rows])
    _narrow(values, cells, weights[rows], SIDE_GAP, seconds, on_progress)


def _narrow(
    values: Values, roots: Ints, weights: Array, gap: float, seconds: float, on_progress: OnProgress
) -> None:
    """Sweep until the weighted sum of the gaps at `roots` is at most `gap`, or time is up."""
    start = time.monotonic()

    def seconds_left() -> float:
        spent = time.monotonic() - start
        on_progress(min(spent / seconds, 1))
        return seconds - spent

    # Following the favourite bid raises the lower bound fastest, but only following every contender brings
    # the upper one down. They take turns, each with a threshold of its own and half of the time.
    thresholds = dict.fromkeys((Follow.CONTENDERS, Follow.FAVOURITE), FIRST_THRESHOLD)
    used = dict.fromkeys(thresholds, 0.0)
    while used and weights @ np.ptp(values.shares[roots], axis=1) > gap:
        follow, began = min(used, key=used.__getitem__), time.monotonic()
        if not _Sweep(values, roots, weights, thresholds[follow], follow).run(seconds_left):
            break
        used[follow] += time.monotonic() - began
        thresholds[follow] /= THRESHOLD_STEP
        if thresholds[follow] < LAST_THRESHOLD:
            del used[follow]


class _Sweep:
    """Goes forward to find the cells that matter, then back to carry what was learnt to the roots."""

    def __init__(self, values: Values, roots: Ints, weights: Array, threshold: float, follow: Follow) -> None:
        self.values, self.threshold, self.follow = values, threshold, follow
        # Threads may lose each other's additions to this, which at worst delays a cell by a sweep.
        self.reach = np.zeros(values.numbering.cells, np.float32)
        np.add.at(self.reach, roots, weights)

    def run(self, seconds_left: Callable[[], float]) -> bool:
        """Returns False if it had to turn back early."""
        began = seconds_left()
        visited: list[list[Ints]] = [[] for _ in self.values.numbering.layers[:-1]]
        way_back, in_time = 0.0, True  # going back takes about as long as coming did
        with contextlib.closing(self._forward()) as forward:
            for sold, cells in forward:
                if sold < len(visited):
                    visited[sold].append(cells)
                    way_back = began - seconds_left()
                if not (in_time := seconds_left() > way_back):
                    break
        for batches in reversed(visited):
            for _ in in_threads(self._improve, batches, self.values.threads):
                seconds_left()
        return in_time

    def _forward(self) -> Generator[tuple[int, Ints], None, None]:
        layers = self.values.numbering.layers
        for sold, layer in enumerate(layers):
            improve = functools.partial(self._improve, onward=sold + 1 < len(layers))
            for cells in in_threads(improve, self._at_stake(sold, layer), self.values.threads):
                yield sold, cells

    def _at_stake(self, sold: int, layer: range) -> Iterator[Ints]:
        for first in layer[::SCAN]:
            cells = first + np.flatnonzero(self.reach[first : min(first + SCAN, layer.stop)] > self.threshold)
            low, high = self.values.shares[cells].T
            yield from self.values.batches(sold, cells[self.reach[cells] * (high - low) > self.threshold])

    def _improve(self, cells: Ints, onward: bool = False) -> Ints:
        shares, threshold = self.values.shares, self.threshold * NODE_SHARE
        reach = self.reach if onward else None
        found = self.values.appraise(cells, self.reach[cells], threshold, self.follow, reach)
        shares[cells, LOW] = np.maximum(shares[cells, LOW], found[:, LOW])
        shares[cells, HIGH] = np.minimum(shares[cells, HIGH], found[:, HIGH])
        return cells
