"""Which rivals the model foresees better than the champion does."""

import math

import numpy as np

from bidzoo.agents.base import Agent
from bidzoo.agents.paper_auction.adaptive.champion import champion_bids
from bidzoo.agents.paper_auction.adaptive.habits.sales import SALE
from bidzoo.agents.paper_auction.adaptive.memory import MOST_SALES, MOST_SURPRISE, Memory
from bidzoo.envs.engine.records import NOTHING
from bidzoo.support.arrays import Array

EDGES_OVER_CHAMPION = {0.97: 0.0, 0.85: 1.0, 0.55: -2.0}
"""By how much the past fades with each sale: the edge that it needs on a rival.

The slow one remembers having been baited. The quick one notices within a game that a pattern has ended.
"""
EDGE_OVER_DICE = -3.0
MOST_SHORTFALL = 0.85
"""About two lost games in a row, with no wins before them."""

_WEIGHTS = np.array([*EDGES_OVER_CHAMPION, 0.9])[:, None] ** np.arange(MOST_SALES + 1)[::-1]
_LEAST_EDGES = np.array([*EDGES_OVER_CHAMPION.values(), EDGE_OVER_DICE])[:, None]
_GAME_FADING = 0.8
_MOST_NATS = 3  # no single bid settles anything


def surprise_at(chance: float) -> int:
    """In hundredths of a nat."""
    return min(round(-100 * math.log(min(max(chance, 1e-9), 1))), MOST_SURPRISE)


def ask_champion(champion: Agent, memories: list[Memory]) -> None:
    """Note how surprised the champion would be, in each rival's seat, by the bids that are new."""
    places = [
        (memory.sales[row], seat)
        for memory in memories
        for row, seat in np.argwhere(
            (memory.sales["champion_surprise"] == NOTHING) & (memory.sales["surprise"] != NOTHING)
        ).tolist()
    ]
    if not places:
        return
    sales, seats = np.array([sale for sale, _ in places], SALE), np.array([seat for _, seat in places])
    for (sale, seat), chances in zip(places, champion_bids(champion, sales, seats), strict=True):
        bid, choices = sale.bids[seat], sale.tokens[seat] + 1
        near = chances[max(bid - 2, 0) : bid + 3].sum() / 5
        sale.champion_surprise[seat] = surprise_at(0.6 * chances[bid] + 0.3 * near + 0.1 / choices)


def edges(memory: Memory) -> Array:
    """By how many nats the model has lately foreseen each seat's bids better than other accounts of it.

    A row for each fading against "it bids as the champion", and a last one against "it bids at random".
    """
    sales = memory.sales
    own, weights = sales["surprise"], _WEIGHTS[:, _WEIGHTS.shape[1] - len(sales) :]
    most = _MOST_NATS * (own != NOTHING)
    over_champion = np.minimum(np.maximum((sales["champion_surprise"] - own) / 100, -most), most)
    over_dice = np.minimum(np.maximum(np.log(sales["tokens"] + 1) - own / 100, -most), most)
    return np.concatenate([weights[:-1] @ over_champion, weights[-1:] @ over_dice])


def shortfall(memory: Memory) -> float:
    """By how many wins its plans have lately fallen short of their promise, or else of a good share."""
    total, good = 0.0, 1.5 / len(memory.raises)
    for note in memory.games:
        total = total * _GAME_FADING + (min(note.hope, good) - note.share if note.planned else 0)
    return total


def known_rivals(memory: Memory) -> Array:
    """For each seat, whether to take it to bid by the model, and not as the champion."""
    players = len(memory.raises)
    if not len(memory.sales) or shortfall(memory) > MOST_SHORTFALL:
        return np.zeros(players, bool)
    return np.asarray((edges(memory)[:, :players] > _LEAST_EDGES).all(axis=0))
