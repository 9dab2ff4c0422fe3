"""Predicts a pairing by letting imitations of its two sides play, each learnt from that side's other games.

Ratings cannot tell a thrown match from one style that trumps another. Imitations repeat only the second.
"""

import itertools
import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from bidzoo.agents.base import Agent
from bidzoo.agents.playing import Ply, play
from bidzoo.envs import Game
from bidzoo.envs.engine.jit import compiled
from bidzoo.envs.engine.kernels import FORFEIT
from bidzoo.eval.arena.audit import is_whole, play_again
from bidzoo.eval.arena.entrant import Pairing
from bidzoo.eval.arena.schedule import blocks, pack_of
from bidzoo.eval.arena.store import Store
from bidzoo.support.arrays import Array

MOVES = 10_000
"""Of each side, to learn from."""
DEALS = 60
TREES = 4
_GAMES_A_BATCH = 300
_LEVELS = 64  # of each element of the observation
_SMALLEST_SPLIT = 6


class Moves(NamedTuple):
    """One side's decisions."""

    observations: Array
    actions: Array


def imitated_share(store: Store, pairings: Iterable[Pairing], pair: Pairing) -> float:
    """The first side's share of the games between the two, alone or as the table. A half is even.

    Only the stored games of `pairings` are learnt from, and no entrant is run. NaN if they hold no moves.
    """
    game, others = store.season().game, [each for each in pairings if len({*each} & {*pair}) == 1]
    one, other = (_stored_moves(store, side, [each for each in others if side in each]) for side in pair)
    if one is None or other is None:
        return math.nan
    seats = np.tile(np.eye(game.players, dtype=np.intp), (DEALS, 1))
    lineup, seeds = np.concatenate([seats, 1 - seats]), np.tile(np.arange(DEALS).repeat(game.players), 2)
    shares = play(game, [Imitation(game, one), Imitation(game, other)], lineup, seeds)
    return float(shares[lineup == 0].sum() / len(lineup))


def _stored_moves(store: Store, entrant: int, pairings: list[Pairing]) -> Moves | None:
    season, everyone = store.season(), store.versions()
    players = season.game.players
    seen: list[Array] = []
    made: list[Array] = []

    def note(ply: Ply, actions: Array) -> None:
        own = np.flatnonzero(is_own[ply.rows, ply.seats] & (actions != FORFEIT))
        seen.append(ply.seen(own)[0])
        made.append(actions[own])

    # A few deals of some pairings at a time, since a game may have ten moves or a thousand.
    a_deal = players * max(len(pairings), 1)
    parts = -(-a_deal // _GAMES_A_BATCH) | 1  # odd, as it is alone in every second pairing
    for deals, part in itertools.product(blocks(season.deals, -(-_GAMES_A_BATCH // a_deal)), range(parts)):
        games, seeds, seats = [], [], []
        for pairing in pairings[part::parts]:
            found = [each for each in store.results(pairing, deals) if is_whole(each, players)]
            pack = pack_of(season, *(everyone[each] for each in pairing))
            games += found
            seeds += season.seeds((each.deal for each in found), pack).tolist()
            seats += [[pairing[seat != each.seat] == entrant for seat in range(players)] for each in found]
        if games:
            is_own = np.array(seats)
            play_again(season.game, np.array(seeds, np.uint64), games, onlooker=note)
        if sum(map(len, made)) >= MOVES or deals.stop >= MOVES:
            break
    return Moves(np.concatenate(seen), np.concatenate(made)) if sum(map(len, made)) else None


class Imitation(Agent):
    """A few regression trees over the action's id. It repeats a move from the leaves that it arrives at."""

    def __init__(self, game: Game[Any], moves: Moves) -> None:
        super().__init__(game, "imitation")
        self._low = moves.observations.min(axis=0)
        self._span = np.maximum(moves.observations.max(axis=0) - self._low, 1e-6)
        levels, rng = self._levels(moves.observations), np.random.default_rng(0)
        self._trees = []
        for _ in range(TREES):
            rows = rng.integers(len(levels), size=min(len(levels), MOVES))
            self._trees.append((_grow(levels, moves.actions.astype(np.float64), rows), moves.actions[rows]))

    def probabilities(self, observations: Array, masks: Array) -> Array:
        levels, chances = self._levels(observations), np.zeros(masks.shape, np.float32)
        for nodes, actions in self._trees:
            _vote(nodes, actions.astype(np.int64), levels, np.ascontiguousarray(masks, np.int8), chances)
        return chances / TREES

    def _levels(self, observations: Array) -> Array:
        shares = ((observations - self._low) / self._span).clip(0, 1)
        return np.ascontiguousarray(np.rint(shares * (_LEVELS - 1)), np.uint8)


@compiled("the leaderboard")
def _grow(levels: Array, actions: Array, rows: Array) -> Array:
    """Nodes of (begin, end, element, highest level on the left, left child). Sorts `rows` by leaf."""
    nodes, count = np.zeros((2 * len(rows), 5), np.int64), 1
    nodes[0, 1] = len(rows)
    sizes, sums = np.zeros((levels.shape[1], _LEVELS)), np.zeros((levels.shape[1], _LEVELS))
    for node in range(len(nodes)):
        begin, end, total, best = nodes[node, 0], nodes[node, 1], 0.0, 1e-9
        if end - begin < _SMALLEST_SPLIT:
            continue
        sizes.fill(0)
        sums.fill(0)
        for row in rows[begin:end]:
            total += actions[row]
            for element in range(levels.shape[1]):
                sizes[element, levels[row, element]] += 1
                sums[element, levels[row, element]] += actions[row]
        for element in range(levels.shape[1]):
            size, part, below = 0.0, 0.0, 0
            for level in range(_LEVELS):
                if not sizes[element, level]:
                    continue
                if size:
                    gain = (part - size * total / (end - begin)) ** 2 / (size * (end - begin - size))
                    if gain > best:
                        best, nodes[node, 2], nodes[node, 3] = gain, element, (below + level) // 2
                        nodes[node, 4] = count
                size, part, below = size + sizes[element, level], part + sums[element, level], level
        if nodes[node, 4]:
            middle = begin
            for place in range(begin, end):
                if levels[rows[place], nodes[node, 2]] <= nodes[node, 3]:
                    rows[middle], rows[place] = rows[place], rows[middle]
                    middle += 1
            nodes[count, 0], nodes[count, 1] = begin, middle
            nodes[count + 1, 0], nodes[count + 1, 1] = middle, end
            count += 2
    return nodes[:count]


@compiled("the leaderboard")
def _vote(nodes: Array, actions: Array, levels: Array, masks: Array, chances: Array) -> None:
    """Adds the moves of each row's leaf to `chances`, each as the nearest one that is legal."""
    for row in range(len(levels)):
        node = 0
        while nodes[node, 4]:
            node = nodes[node, 4] + (levels[row, nodes[node, 2]] > nodes[node, 3])
        begin, end = nodes[node, 0], min(nodes[node, 1], nodes[node, 0] + _LEVELS)
        for action in actions[begin:end]:
            for step in range(2 * masks.shape[1]):
                near = action + (-(step + 1) // 2 if step % 2 else step // 2)
                if 0 <= near < masks.shape[1] and masks[row, near]:
                    chances[row, near] += 1 / (end - begin)
                    break
