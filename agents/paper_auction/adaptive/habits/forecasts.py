"""What a tree of habits says that a rival will bid."""

import math
from typing import Annotated, Protocol

import numpy as np

from bidzoo.agents.paper_auction.adaptive.habits.sales import WIDTHS, OnSale, Setting, quantity, richest_rival
from bidzoo.envs.engine.jit import compiled, rule
from bidzoo.envs.engine.records import record_type
from bidzoo.support.arrays import Array

SUBJECT = "the adaptive agent"
NUDGE = 1e-6  # so that a third of 30 rounds down to 10
LEAF = -1
LISTED = -3
"""In place of a leaf, for a rival whose bids come as a list of chances."""
MOST_LISTED = 5

Real = Annotated[float, np.float64]


class Habit(Protocol):
    """A node of the tree. A leaf bids `offset + slope × term + second_slope × second_term + noise`,
    rounded down, as far as the bidder's tokens go."""

    asks: int  # the quantity that a branch compares, or LEAF
    threshold: Real
    under: int  # the node for a quantity under the threshold
    over: int
    term: int
    second_term: int
    slope: Real
    second_slope: Real
    offset: Real
    growth: Real  # 0 for noise of one size; else the noise is multiplied by this times the wish
    tails: Annotated[Array, np.float64, 2, WIDTHS]  # the chance of noise past each width, down and up
    spread: Real  # the noise is under this nine times in ten


class Forecast(Protocol):
    """One rival's next bid."""

    habit: int  # or LISTED
    wish: Real
    unit: Real  # of the noise
    ceiling: int  # negative for a seat that does not bid
    usual: int
    high: int  # it bids more only one time in ten
    bids: Annotated[Array, np.int32, MOST_LISTED]  # if LISTED, the likeliest
    chances: Annotated[Array, np.float64, MOST_LISTED]


HABIT, FORECAST = record_type(Habit), record_type(Forecast)


@rule
def leaf_for(habits: Array, sale: OnSale, setting: Setting, seat: int) -> int:
    at = 0
    while habits[at].asks != LEAF:
        habit = habits[at]
        at = habit.under if quantity(habit.asks, sale, setting, seat) < habit.threshold else habit.over
    return at


@rule
def noise_unit(growth: float, wish: float) -> float:
    return max(growth * wish, 0.1) if growth else 1.0


@rule
def foresee(forecast: Forecast, habits: Array, leaf: int, sale: OnSale, setting: Setting, seat: int) -> None:
    habit = habits[leaf]
    wish = habit.offset + NUDGE + habit.slope * quantity(habit.term, sale, setting, seat)
    if habit.second_slope:
        wish += habit.second_slope * quantity(habit.second_term, sale, setting, seat)
    forecast.habit, forecast.wish, forecast.unit = leaf, wish, noise_unit(habit.growth, wish)
    forecast.ceiling = sale.tokens[seat]
    if setting.thrifty[seat]:
        forecast.ceiling = min(forecast.ceiling, richest_rival(sale, setting, seat) + 1)
    forecast.usual = math.floor(min(max(wish, 0), forecast.ceiling))
    forecast.high = math.floor(min(max(wish + habit.spread * forecast.unit, 0), forecast.ceiling))


@rule
def foresee_listed(forecast: Forecast, odds: Array, tokens: int) -> None:
    """Keeps the likeliest of `odds`, which has a chance for each bid."""
    forecast.habit, forecast.ceiling, total = LISTED, tokens, 0.0
    least = min(0.005, 0.5 / (tokens + 1))  # rarer bids would only add branches to the search
    for place in range(MOST_LISTED):
        forecast.bids[place], forecast.chances[place] = 0, 0.0
    for bid in range(tokens + 1):
        place = MOST_LISTED
        while place and odds[bid] > max(forecast.chances[place - 1], least):
            place -= 1
            if place + 1 < MOST_LISTED:
                forecast.bids[place + 1] = forecast.bids[place]
                forecast.chances[place + 1] = forecast.chances[place]
            forecast.bids[place], forecast.chances[place] = bid, odds[bid]
    for place in range(MOST_LISTED):
        total += forecast.chances[place]
    forecast.usual = forecast.high = forecast.bids[0]
    for place in range(MOST_LISTED):
        forecast.chances[place] /= total
        if forecast.chances[place] >= 0.1:
            forecast.high = max(forecast.high, forecast.bids[place])


@rule
def chance_under(forecast: Forecast, habits: Array, setting: Setting, bid: int) -> float:
    if bid > forecast.ceiling:
        return 1.0
    if bid <= 0:
        return 0.0
    if forecast.habit == LISTED:
        under = 0.0
        for place in range(MOST_LISTED):
            under += forecast.chances[place] * (forecast.bids[place] < bid)
        return under
    gap = (bid - forecast.wish) / forecast.unit
    habit, side, size = habits[forecast.habit], int(gap > 0), abs(gap)
    tail: float = habit.tails[side, WIDTHS - 1]
    for step in range(1, WIDTHS):
        if size < setting.widths[step]:
            part = (setting.widths[step] - size) / (setting.widths[step] - setting.widths[step - 1])
            tail = habit.tails[side, step] + part * (habit.tails[side, step - 1] - habit.tails[side, step])
            break
    return 1 - tail if side else tail


@compiled(SUBJECT)
def check_forecasts(habits: Array, sales: Array, settings: Array, seat: int) -> Array:
    """For each sale: the leaf for the seat, its usual bid, and the chance of the bid that came."""
    checks, forecasts, setting = np.empty((len(sales), 3)), np.empty(1, FORECAST), settings[0]
    for row in range(len(sales)):
        sale, forecast = sales[row], forecasts[0]
        foresee(forecast, habits, leaf_for(habits, sale, setting, seat), sale, setting, seat)
        bid = int(sale.bids[seat])
        checks[row, 0], checks[row, 1] = forecast.habit, forecast.usual
        checks[row, 2] = chance_under(forecast, habits, setting, bid + 1)
        checks[row, 2] -= chance_under(forecast, habits, setting, bid)
    return checks
