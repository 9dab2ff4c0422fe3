"""Grows the tree of habits from the sales that are remembered.

One tree serves the whole table. It may branch on the seat, so rivals who bid alike teach it together and
others apart. It may branch on the number of the game, which is how it lets go of a style that has changed.
"""

import numpy as np

from bidzoo.agents.paper_auction.adaptive.habits import sales as by
from bidzoo.agents.paper_auction.adaptive.habits.forecasts import HABIT, LEAF
from bidzoo.agents.paper_auction.adaptive.habits.formulas import (
    BID,
    CEILING,
    FREE,
    best_split,
    fit_formula,
    make_sheet,
)
from bidzoo.agents.paper_auction.adaptive.habits.noise import fit_noise
from bidzoo.envs.paper_auction_v0.options import Options
from bidzoo.support.arrays import Array

MAX_DEPTH = 5
HOPE = 4.0
"""A branch that costs up to this many nats more than a leaf is grown, in case further ones repay it."""
BRIEF = 7.0
"""No branch can undercut a leaf that costs this little."""
DOUBT = 0.7
"""How many bids of any size each leaf imagines, so that it is not sure of itself after a few."""
CHANGES_TRIED = 3


def standing_splits(options: Options) -> Array:
    """Where a bidder might draw a line: rows of quantity, threshold and cost."""
    budget, stake, count = max(options.tokens), sum(options.prizes), len(options.prizes)
    prizes = np.unique(np.quantile(options.values[1:] or [0], np.linspace(0, 1, 7), method="lower"))
    places = {1, 2, count // 2, count - 2, count - 1} & set(range(1, count))
    splits = [
        *((by.PRIZE, prize, 2.5) for prize in prizes),
        *((by.SOLD, place, 2 if place == count - 1 else 3) for place in sorted(places)),
        *((by.LEAD, lead, 3) for lead in (0, 1)),
        *((by.TOKEN_LEAD, lead, 3.5) for lead in (0, 1)),
        *((by.TOKENS, budget * part, 4.5) for part in (1 / 3, 2 / 3)),
        *((by.POINTS, points, 3.5) for points in (1, stake / 3)),
        *((by.REACH, stake * part, 4.5) for part in (0.4, 0.501)),
        (by.OVER_BEST, 0, 3.5),
        (by.OVER_MEAN, 0, 3.5),
        (by.WON_LAST, 1, 3.5),
        *((by.SEAT, seat, 1) for seat in range(1, options.players)),
    ]
    return np.array(splits, float)


def learn(sales: Array, setting: Array, splits: Array) -> Array:
    """The habits. Also sets `thrifty` in the setting."""
    setting["thrifty"][0] = _thrifty(sales)
    sheet = make_sheet(sales, setting).copy()
    changes = [(by.GAME, game, 3) for game in _likely_changes(sales)]
    grower = _Grower(np.vstack([splits, *changes]))
    leaves = grower.grow(0, sheet, MAX_DEPTH)[1]
    for leaf, bids in leaves:
        fit_noise(grower.habits, leaf, bids, setting["widths"][0], DOUBT)
    return grower.habits[: grower.count].copy()


class _Grower:
    def __init__(self, splits: Array) -> None:
        self.splits, self.habits, self.count = splits, np.zeros(2 ** (MAX_DEPTH + 1), HABIT), 1

    def grow(self, at: int, sheet: Array, depth: int) -> tuple[float, list[tuple[int, Array]]]:
        """The cost of the subtree, and its leaves with their bids."""
        as_leaf = fit_formula(self.habits, at, sheet), [(at, sheet)]
        index, rough_cost = best_split(sheet, self.splits) if depth and as_leaf[0] > BRIEF else (-1, 0.0)
        if index < 0 or rough_cost > as_leaf[0] + HOPE:
            return as_leaf
        asks, threshold, cost = self.splits[index]
        under, first = sheet[int(asks)] < threshold, self.count
        leaves: list[tuple[int, Array]] = []
        self.count += 2
        for child, side in ((first, under), (first + 1, ~under)):
            child_cost, child_leaves = self.grow(child, sheet.compress(side, axis=1), depth - 1)
            cost, leaves = cost + child_cost, leaves + child_leaves
        if cost >= as_leaf[0]:
            self.count = first
            return as_leaf
        habit = self.habits[at]
        habit.asks, habit.threshold, habit.under, habit.over = asks, threshold, first, first + 1
        return cost, leaves


def _thrifty(sales: Array) -> Array:
    """The seats that have bid exactly 1 over the richest rival's tokens, twice since they last bid more."""
    tokens, bids = sales["tokens"][::-1], sales["bids"][::-1]
    ranked = np.sort(tokens, axis=1)
    enough = np.where(tokens == ranked[:, -1:], ranked[:, -2:-1], ranked[:, -1:]) + 1
    since = ~np.logical_or.accumulate(bids > enough)
    thrifty: Array = (since & (bids == enough) & (bids < tokens)).sum(axis=0) >= 2
    return thrifty


def _likely_changes(sales: Array) -> list[int]:
    """The games whose bids were most surprising, compared with those of the game before."""
    games, places = np.unique(sales["game"], return_inverse=True)
    surprise = np.bincount(places, sales["surprise"].clip(0).sum(axis=1)) / np.bincount(places)
    return list(games[1:][np.argsort(-np.diff(surprise), kind="stable")[:CHANGES_TRIED]])


def rebid_habit(raises: list[int], tied_bid: int, setting: Array) -> Array | None:
    """A leaf for a rival who mostly answers a tie with the same raise. Others are taken to bid afresh."""
    usual = usual_raise(raises)
    if usual is None:
        return None
    habit, sheet = np.zeros(1, HABIT), np.zeros((FREE + 1, len(raises)))
    habit["asks"], habit["offset"] = LEAF, tied_bid + usual + 0.5
    sheet[BID], sheet[CEILING] = np.maximum(np.add(raises, tied_bid), 0), np.inf
    fit_noise(habit, 0, sheet, setting["widths"][0], DOUBT)
    return habit


def usual_raise(raises: list[int]) -> int | None:
    usual = max(raises, key=raises.count, default=0)
    return usual if len(raises) > 1 and raises.count(usual) > 0.7 * len(raises) else None
