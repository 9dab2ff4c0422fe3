"""How far a leaf's bids stray from its formula.

The noise is a mixture of none at all, even draws from 0 to each width on either side, and going all the way
(to nothing, or all in). That can take any shape with one peak, and is fitted by expectation maximisation.
"""

import math

import numpy as np

from bidzoo.agents.paper_auction.adaptive.habits.forecasts import NUDGE, SUBJECT, Habit, noise_unit
from bidzoo.agents.paper_auction.adaptive.habits.formulas import BID, CEILING
from bidzoo.agents.paper_auction.adaptive.habits.sales import WIDTHS
from bidzoo.envs.engine.jit import allocating_rule, compiled, rule
from bidzoo.support.arrays import Array

PARTS = 2 * WIDTHS + 1  # each width down, each width up, and last none
_ALL_THE_WAY, _ROUNDS, _SYMMETRY = 1e9, 10, 0.25


@rule
def _wish(habit: Habit, sheet: Array, at: int) -> float:
    terms: float = habit.slope * sheet[habit.term, at] + habit.second_slope * sheet[habit.second_term, at]
    return habit.offset + NUDGE + terms


@allocating_rule
def _likelihoods(habit: Habit, sheet: Array, widths: Array, growth: float) -> Array:
    chances = np.empty((sheet.shape[1], PARTS))
    for at in range(sheet.shape[1]):
        wish, bid = _wish(habit, sheet, at), sheet[BID, at]
        unit = noise_unit(growth, wish)
        low = (bid - wish) / unit if bid > 0 else -_ALL_THE_WAY
        high = (bid + 1 - wish) / unit if bid < sheet[CEILING, at] else _ALL_THE_WAY
        chances[at, PARTS - 1] = low <= 0 < high
        for step in range(WIDTHS):
            width = widths[step + 1] if step + 1 < WIDTHS else _ALL_THE_WAY
            chances[at, step] = max(min(high, 0.0) - max(low, -width), 0.0) / width
            chances[at, WIDTHS + step] = max(min(high, width) - max(low, 0.0), 0.0) / width
    return chances


@rule
def _weigh(weights: Array, counts: Array, chances: Array, doubt: float) -> float:
    """Fit the weights of the parts. Returns the log-likelihood."""
    likelihood = 0.0
    for part in range(PARTS):
        weights[part] = 0.3 if part == PARTS - 1 else 0.7 / (PARTS - 1)
    for turn in range(_ROUNDS):
        for part in range(PARTS):
            counts[part] = 0
        for at in range(len(chances)):
            total = 1e-9
            for part in range(PARTS):
                total += weights[part] * chances[at, part]
            for part in range(PARTS):
                counts[part] += chances[at, part] / total
            if turn == _ROUNDS - 1:
                likelihood += math.log(total)
        total = 0.0
        for part in range(PARTS):
            weights[part] = weights[part] * counts[part] + doubt / PARTS
            total += weights[part]
        for part in range(PARTS):
            weights[part] /= total
    return likelihood


@compiled(SUBJECT, fastmath=True)
def fit_noise(habits: Array, at: int, sheet: Array, widths: Array, doubt: float) -> None:
    """Complete a leaf. `doubt` is how many bids of any size it imagines, beside those in the sheet."""
    habit, mean = habits[at], 0.0
    for column in range(sheet.shape[1]):
        mean += max(_wish(habit, sheet, column), 1.0) / sheet.shape[1]
    weights, counts, best = np.empty(PARTS), np.empty(PARTS), -1e30
    for growth in (0.0, 1 / max(mean, 1.0)):
        likelihood = _weigh(weights, counts, _likelihoods(habit, sheet, widths, growth), doubt)
        if likelihood > best + 2:
            best, habit.growth = likelihood, growth
            _write_tails(habit, weights, widths)
    habit.spread = 0.0
    for step in range(1, WIDTHS):
        inner, outer = habit.tails[1, step - 1], habit.tails[1, step]
        if inner > 0.1:
            habit.spread += (widths[step] - widths[step - 1]) * min((inner - 0.1) / (inner - outer), 1.0)


@rule
def _write_tails(habit: Habit, weights: Array, widths: Array) -> None:
    for side in range(2):
        for knot in range(WIDTHS):
            habit.tails[side, knot] = 0
            for step in range(knot, WIDTHS):
                own, mirrored = weights[side * WIDTHS + step], weights[(1 - side) * WIDTHS + step]
                beyond = 1 - widths[knot] / widths[step + 1] if step + 1 < WIDTHS else 1.0
                habit.tails[side, knot] += (own + _SYMMETRY * (mirrored - own)) * beyond
