"""Finds the formula, or the split, that describes some bids most briefly.

A cost is a length of description in nats: that of the formula, plus that of its misses. The bids come as a
sheet, with a column for each bid, and a row for each quantity and for BID, CEILING and FREE.
"""

import math

import numpy as np

from bidzoo.agents.paper_auction.adaptive.habits.forecasts import LEAF, NUDGE, SUBJECT
from bidzoo.agents.paper_auction.adaptive.habits.sales import (
    QUANTITIES,
    TERMS,
    TOKENS,
    quantity,
    richest_rival,
)
from bidzoo.envs.engine.jit import compiled, rule
from bidzoo.support.arrays import Array

BID, CEILING, FREE = range(QUANTITIES, QUANTITIES + 3)
"""A bid is free unless it is 0 or the ceiling. Those say only that the wish was at least as extreme."""

EXTREME_COST, NUMBER_COST = 2.0, 3.0
DENOMINATORS = (1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20, 30, 100)

Line = tuple[float, int, float, float]
"""Cost, term, slope and offset."""

_summing = compiled(SUBJECT, fastmath=True, _nrt=False)  # sums that may be reordered can be vectorised


@compiled(SUBJECT)
def make_sheet(sales: Array, settings: Array) -> Array:
    """The bids of all rivals, but for those without tokens."""
    setting, count = settings[0], 0
    sheet = np.empty((FREE + 1, len(sales) * setting.players))
    for row in range(len(sales)):
        sale = sales[row]
        for seat in range(setting.players):
            bid, ceiling = sale.bids[seat], int(sale.tokens[seat])
            if seat == setting.me or not ceiling:
                continue
            enough = richest_rival(sale, setting, seat) + 1
            if setting.thrifty[seat] and bid <= enough:
                ceiling = min(ceiling, enough)
            for which in range(QUANTITIES):
                sheet[which, count] = quantity(which, sale, setting, seat)
            sheet[BID, count], sheet[CEILING, count], sheet[FREE, count] = bid, ceiling, 0 < bid < ceiling
            count += 1
    return sheet[:, :count]


@rule
def term_cost(term: int) -> float:
    return 0.8 * math.log(2 + term)


@_summing
def miss_cost(
    sheet: Array, count: int, term: int, slope: float, offset: float, second: int, second_slope: float
) -> float:
    """Each bid is hit exactly, or else missed by an amount with a geometric distribution."""
    misses = distance = 0.0
    for at in range(count):
        wish = offset + NUDGE + slope * sheet[term, at] + second_slope * sheet[second, at]
        miss = abs(min(max(np.floor(wish), 0.0), sheet[CEILING, at]) - sheet[BID, at])
        misses += min(miss, 1.0)
        distance += miss
    if not misses:
        return 0.0
    missing, ending = misses / (count + 1), misses / (distance + 1)
    return 0.8 * math.log(count) - (  # the first part pays for those two chances
        (count - misses) * math.log(1 - missing)
        + misses * math.log(missing * ending / 2)
        + (distance - misses) * math.log(1 - ending)
    )


@_summing
def moments(sheet: Array, count: int, first: int, second: int) -> tuple[float, float, float, float, float]:
    """Over the free bids: how many, the means of two rows, the first's variance, and their covariance."""
    free = xs = ys = squares = products = 0.0
    for at in range(count):
        x = sheet[FREE, at] * sheet[first, at]
        free += sheet[FREE, at]
        xs += x
        ys += sheet[FREE, at] * sheet[second, at]
        squares += x * x
        products += x * sheet[second, at]
    scale = 1 / max(free, 1.0)
    x, y = xs * scale, ys * scale
    return free, x, y, squares * scale - x * x, products * scale - x * y


@rule
def better(best: Line, sheet: Array, count: int, cost: float, term: int, slope: float, offset: float) -> Line:
    if cost < best[0]:
        cost += miss_cost(sheet, count, term, slope, offset, term, 0.0)
    return (cost, term, slope, offset) if cost < best[0] else best


@rule
def with_term(best: Line, sheet: Array, count: int, term: int) -> Line:
    """Least squares, through the origin and not."""
    cost = NUMBER_COST + term_cost(term)
    if cost >= best[0]:
        return best
    _, x, y, variance, covariance = moments(sheet, count, term, BID)
    if variance + x * x > 0:
        best = better(best, sheet, count, cost, term, (covariance + x * y) / (variance + x * x), 0.5)
    if variance > 1e-9 * x * x:
        slope = covariance / variance
        best = better(best, sheet, count, cost + NUMBER_COST, term, slope, y + 0.5 - slope * x)
    return best


@rule
def rough_line(sheet: Array, count: int) -> Line:
    best = (1e30, 0, 0.0, 0.0)
    for slope in range(2):  # nothing, and all in
        best = better(best, sheet, count, EXTREME_COST, TOKENS, float(slope), 0.5)
    mean = moments(sheet, count, BID, BID)[1]
    best = better(best, sheet, count, NUMBER_COST, TOKENS, 0.0, np.floor(mean + 0.5) + 0.5)
    for term in range(TERMS):
        best = with_term(best, sheet, count, term)
    return best


@rule
def in_round_numbers(best: Line, sheet: Array, count: int, term: int) -> Line:
    """People use simple fractions, and round up, down or to the nearest. Such a formula can be exact."""
    _, x, y, variance, covariance = moments(sheet, count, term, BID)
    if variance + x * x <= 0:
        return best
    plain = (covariance + x * y) / (variance + x * x)
    for guess in (plain, covariance / variance if variance > 1e-9 * x * x else plain):
        for denominator in DENOMINATORS:
            slope = np.floor(guess * denominator + 0.5) / denominator
            middle = np.floor(2 * (y - slope * x) + 1.5) / 2
            for offset in (middle, middle - 0.5, middle + 0.49, middle + 0.5):
                cost = term_cost(term) + 1.5 + 0.3 * math.log(denominator)
                cost += 0 if 0 <= offset < 1 else NUMBER_COST - 0.5
                best = better(best, sheet, count, cost, term, slope, offset) if slope else best
    return best


@rule
def trim(sheet: Array, count: int, line: Line) -> None:
    """Leave the bids that are farthest from a line out of the least squares."""
    _, term, slope, offset = line
    mean = free = 0.0
    for at in range(count):
        mean += sheet[FREE, at] * abs(offset - 0.5 + slope * sheet[term, at] - sheet[BID, at])
        free += sheet[FREE, at]
    for at in range(count):
        if abs(offset - 0.5 + slope * sheet[term, at] - sheet[BID, at]) * free > 1.5 * mean + 0.5 * free:
            sheet[FREE, at] = 0


@rule
def second_term(sheet: Array, count: int, term: int) -> tuple[float, int, float, float, float]:
    """The best formula with one more term: its cost, that term, both slopes and the offset."""
    best = (1e30, term, 0.0, 0.0, 0.0)
    free, x, y, xx, xy = moments(sheet, count, term, BID)
    for other in range(TERMS if free > 5 else 0):
        _, z, _, zz, zy = moments(sheet, count, other, BID)
        xz = moments(sheet, count, term, other)[4]
        determinant = xx * zz - xz * xz
        if determinant > 1e-4 * xx * zz and xx > 1e-9 * x * x and zz > 1e-9 * z * z:
            slope, other_slope = (xy * zz - zy * xz) / determinant, (zy * xx - xy * xz) / determinant
            offset = y + 0.5 - slope * x - other_slope * z
            cost = 3 * NUMBER_COST + term_cost(term) + term_cost(other)
            cost += miss_cost(sheet, count, term, slope, offset, other, other_slope)
            if cost < best[0]:
                best = (cost, other, slope, other_slope, offset)
    return best


@compiled(SUBJECT)
def fit_formula(habits: Array, at: int, bids: Array) -> float:
    """Make a node the best leaf for a sheet. Returns its cost."""
    habit, sheet, count = habits[at], bids.copy(), bids.shape[1]
    line = rough_line(sheet, count)
    term = line[1] if line[2] else 0
    pair = second_term(sheet, count, term)
    for _ in range(2):
        line = in_round_numbers(line, sheet, count, line[1]) if line[2] else line
        trim(sheet, count, line)
        trimmed = rough_line(sheet, count)
        line = trimmed if trimmed[0] < line[0] else line
    cost, habit.term, habit.slope, habit.offset = line
    habit.asks, habit.second_term, habit.second_slope = LEAF, 0, 0.0
    if pair[0] < cost:
        habit.term = term
        cost, habit.second_term, habit.slope, habit.second_slope, habit.offset = pair
    return cost


@compiled(SUBJECT)
def best_split(sheet: Array, splits: Array) -> tuple[int, float]:
    """Among rows of quantity, threshold and cost: the best, and its rough cost with a leaf each side."""
    side, columns = np.empty(sheet.shape), np.empty(sheet.shape[1], np.int64)
    best, least = -1, 1e30
    for index in range(len(splits)):
        asks, threshold, cost = int(splits[index, 0]), splits[index, 1], splits[index, 2]
        for under in range(2):
            count = 0
            for at in range(sheet.shape[1]):
                columns[count] = at
                count += (sheet[asks, at] < threshold) == under
            if count in (0, sheet.shape[1]) or cost >= least:
                cost = 1e30
                break
            for which in range(FREE + 1):
                for at in range(count if which < TERMS or which >= BID else 0):
                    side[which, at] = sheet[which, columns[at]]
            cost += rough_line(side, count)[0]
        if cost < least:
            best, least = index, cost
    return best, least
