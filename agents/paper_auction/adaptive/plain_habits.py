"""The habits that a person would recognise as their own, and how well some bids bear one out.

The model's formulas only have to foresee. These have one quantity and round numbers, and count only the bids
that the bidder's tokens left free.
"""

import statistics
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from bidzoo.agents.paper_auction.adaptive.habits import sales as by
from bidzoo.agents.paper_auction.adaptive.habits.forecasts import NUDGE
from bidzoo.agents.paper_auction.adaptive.habits.formulas import BID
from bidzoo.support.arrays import Array

LEAST_BIDS, LEAST_HITS = 4, 0.75

_KEPT_TO = 0.85  # how often a bidder with a habit is taken to follow it
_OFFSET_COST = 2.0
_PARTS = {
    1 / 10: "a tenth of",
    1 / 6: "a sixth of",
    1 / 5: "a fifth of",
    1 / 4: "a quarter of",
    1 / 3: "a third of",
    2 / 5: "40% of",
    1 / 2: "half of",
    3 / 5: "60% of",
    2 / 3: "two thirds of",
    3 / 4: "three quarters of",
}
_MULTIPLES = (*np.arange(1, 6, 0.5).tolist(), *range(6, 11), 12, 15, 20, 25, 30, 40, 50, 100)
_TERMS: dict[int, tuple[str, tuple[float, ...]]] = {
    by.PRIZE: ("the prize", (1 / 2, *_MULTIPLES)),
    by.TOKENS: ("{own} tokens", tuple(_PARTS)),
    by.TOKENS_A_PRIZE: ("{own} tokens divided by the prizes left", (1, 1.5, 2)),
    by.SHARE: ("the prize's share of {own} tokens (by the points left)", (1, 1.5, 2, 3)),
    by.PRIZE_SQUARED: ("the square of the prize", (1,)),
    by.RICHEST: ("{own} richest rival's tokens", (1,)),
    by.LAST_PRICE: ("the last winning bid", (1,)),
    by.PRICE_BEFORE: ("the highest first bid on that prize in the game before", (1,)),
}
_ROUNDINGS: dict[str, Callable[[Array], Array]] = {
    "rounded down": lambda amounts: np.floor(amounts + NUDGE),
    "rounded up": lambda amounts: np.ceil(amounts - NUDGE),
    "rounded": lambda amounts: np.floor(amounts + 0.5 + NUDGE),
}
_STEPS = (1, 2, 3, 4, 5, 10, 20)


class PlainHabit(NamedTuple):
    words: str
    """With {own} for "your" or "their"."""
    evidence: float
    """In nats: how much better than bidding at random it explains the bids, less the cost of stating it."""
    hits: int
    free: int
    """How many of the bids count, since the tokens left them free."""
    reach: int
    """How far from the words a hit may be."""


def plain_habit(bids: Array, every_bid: Array, budget: int) -> PlainHabit | None:
    """The best for a sheet of `bids`, which are some of a sheet of `every_bid` of that bidder."""
    if bids.shape[1] < LEAST_BIDS:
        return None
    made, tokens = bids[BID], bids[by.TOKENS]
    choices = np.minimum(tokens, max(every_bid[BID].max(), budget / 3)) + 1
    words, amounts, costs = zip(*_formulas(bids, budget), strict=True)
    wishes, found = np.array(amounts), [_all_in(bids, every_bid, budget)]
    for reach in sorted({0, 1, max(budget // 15, 1)}):
        near, free = np.abs(made - wishes) <= reach + NUDGE, (wishes >= 0) & (wishes + reach < tokens)
        found.append(_best(words, costs, near, free, (2 * reach + 1) / choices, reach))
    return max(filter(None, found), key=lambda each: each.evidence, default=None)


def _formulas(bids: Array, budget: int) -> Iterator[tuple[str, Array, float]]:
    """Each one's words, what they come to for each bid, and its cost."""
    usual = _offset(bids, np.zeros(1))
    yield f"about {usual}" if usual else "nothing", np.full(bids.shape[1], usual), np.log(budget / 2 + 1)
    for term, (name, slopes) in _TERMS.items():
        for slope in slopes:
            words = f"about {'' if slope == 1 else _PARTS.get(slope, f'{slope:g} times') + ' '}{name}"
            amounts, cost = slope * bids[term], 2 + np.log(len(slopes))
            yield words, amounts, cost
            for way, rounding in _ROUNDINGS.items() if (amounts % 1).any() else ():
                yield f"{words}, {way}", rounding(amounts), cost + 1
            if 0 < abs(offset := _offset(bids, amounts)) <= max(budget / 10, 1):
                more = f"{words}, {'plus' if offset > 0 else 'less'} {abs(offset)}"
                yield more, amounts + offset, cost + _OFFSET_COST
    for step in (*_STEPS, *(-step for step in _STEPS)):
        if 0 <= (start := _offset(bids, amounts := step * bids[by.SOLD])) <= budget:
            change = f"{abs(step)} {'more' if step > 0 else 'less'}"
            words = f"about {start} at first, and {change} on each later prize"
            yield words, start + amounts, 2 + np.log(len(_STEPS) * (budget + 1))


def _offset(bids: Array, amounts: Array) -> int:
    free = bids[BID] < bids[by.TOKENS]
    gaps: list[float] = (bids[BID] - amounts)[free].tolist()
    return round(statistics.median(gaps or [0]))


def _all_in(bids: Array, every_bid: Array, budget: int) -> PlainHabit | None:
    """A bid of all one's tokens says little if the bidder, when richer, bids as much as that anyway."""
    tokens = bids[by.TOKENS]
    richer = every_bid[by.TOKENS] > tokens[:, None]
    as_much = (richer & (every_bid[BID] >= tokens[:, None])).sum(axis=1)
    anyway = (as_much + 2 * (1 - tokens / (budget + 1))) / (richer.sum(axis=1) + 2)
    return _best(["all {own} tokens"], [2.0], (bids[BID] == tokens)[None], anyway[None] < 0.5, anyway, 0)


def _best(
    words: Sequence[str], costs: Sequence[float], near: Array, free: Array, by_chance: Array, reach: int
) -> PlainHabit | None:
    """`near` and `free` are habits × bids, and `by_chance` is each bid's chance of a hit without a habit."""
    by_chance = np.minimum(by_chance, _KEPT_TO)
    nats = np.where(near, np.log(_KEPT_TO / by_chance), np.log((1 - _KEPT_TO) / (1 - by_chance)))
    hits, counts = (near & free).sum(axis=1), free.sum(axis=1)
    borne_out = (counts >= LEAST_BIDS) & (hits >= LEAST_HITS * counts)
    evidence = np.where(borne_out, (nats * free).sum(axis=1) - costs, -np.inf)
    at = int(evidence.argmax())
    return PlainHabit(words[at], evidence[at], hits[at], counts[at], reach) if borne_out[at] else None
