"""Whether the model has earned the right to overrule the champion."""

import math

import numpy as np

from bidzoo.agents.base import Agent
from bidzoo.agents.paper_auction.adaptive.memory import MOST_SALES, MOST_SURPRISE, Memory
from bidzoo.envs.engine import sets
from bidzoo.envs.engine.records import NOTHING
from bidzoo.support.arrays import Array

EDGES_OVER_CHAMPION = {0.97: 0.0, 0.85: 1.0, 0.55: -2.0}
"""By how much the past fades with each sale: the edge that it needs on every rival.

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
    game, places, seen = champion.game, [], []
    states, kinds = game.deal(0), game.rules["prizes"][0, : len(game.options.prizes)].tolist()
    state = states[0]
    state.bidders = sets.first(game.players)
    for memory in memories:
        unasked = (memory.sales["champion_surprise"] == NOTHING) & (memory.sales["surprise"] != NOTHING)
        for row, seat in np.argwhere(unasked).tolist():
            sale = memory.sales[row]
            order = [
                game.options.values.index(sale.prize),
                *(kinds[place] for place in sets.listed(sale.bag)),
            ]
            state.tokens, state.points, state.sold = sale.tokens, sale.points, len(kinds) - len(order)
            state.order[state.sold : len(kinds)] = order
            seen.append(game.observe(states, seat, asked=True))
            places.append((sale, seat))
    if not places:
        return
    batch = (np.array([one[name] for one in seen]) for name in ("observation", "action_mask"))
    for (sale, seat), chances in zip(places, champion.probabilities(*batch), strict=True):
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


def trusts(memory: Memory) -> bool:
    if not len(memory.sales) or shortfall(memory) > MOST_SHORTFALL:
        return False
    players = len(memory.raises)
    has_bid = (memory.sales["surprise"][:, :players] != NOTHING).any(axis=0)
    return bool((edges(memory)[:, :players] > _LEAST_EDGES)[:, has_bid].all())
