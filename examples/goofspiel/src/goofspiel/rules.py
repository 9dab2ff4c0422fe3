"""The rules of Goofspiel. A card is known by its rank less 1, and cards are held as the bits of a set."""

from typing import Annotated, Protocol

import numpy as np

from bidzoo.envs.engine import sets
from bidzoo.envs.engine.asking import ask_at_once, end_game
from bidzoo.envs.engine.chance import shuffle
from bidzoo.envs.engine.jit import rule
from bidzoo.envs.engine.records import NOBODY, NOTHING, CommonRules, CommonState, PerSeat
from bidzoo.support.arrays import Array

MAX_CARDS = 30
PRIZE_ORDER = 0  # what a draw is for


class Rules(CommonRules, Protocol):
    cards: int


class State(CommonState, Protocol):
    hand: PerSeat
    points: PerSeat
    prize: int  # NOTHING after the end
    deck: int  # the prizes to come
    order: Annotated[Array, np.int8, MAX_CARDS]


@rule
def start(game: State, rules: Rules) -> None:
    for seat in range(rules.players):
        game.hand[seat] = sets.first(rules.cards)
        game.points[seat] = 0
    for card in range(rules.cards):
        game.order[card] = card
    shuffle(game.seed, PRIZE_ORDER, game.order, rules.cards)
    game.deck = sets.first(rules.cards)
    turn_up(game, rules, next_prize(game, rules))


@rule
def next_prize(game: State, rules: Rules) -> int:
    """The first in the seed's order that is still in the deck."""
    for place in range(rules.cards):
        if sets.has(game.deck, game.order[place]):
            return int(game.order[place])
    return NOTHING


@rule
def turn_up(game: State, rules: Rules, prize: int) -> None:
    game.prize = prize
    if prize == NOTHING:
        end_game(game)
    else:
        game.deck &= ~sets.only(prize)
        ask_at_once(game, sets.first(rules.players), 0)


@rule
def legal(game: State, rules: Rules, seat: int, mask: Array) -> None:
    for card in range(rules.cards):
        mask[card] = sets.has(game.hand[seat], card)


@rule
def apply(game: State, rules: Rules) -> None:
    """All bids are in, and all are spent. The highest takes the prize; if it is tied, nobody does."""
    highest, winner = NOTHING, NOBODY
    for seat in range(rules.players):
        bid = game.choice[seat]
        game.hand[seat] &= ~sets.only(bid)
        if bid >= highest:
            highest, winner = bid, seat if bid > highest else NOBODY
    if winner != NOBODY:
        game.points[winner] += game.prize + 1
    turn_up(game, rules, next_prize(game, rules))


@rule
def standing(game: State, rules: Rules, seat: int) -> tuple[int, int]:
    """The most points wins, and nothing breaks a tie."""
    return game.points[seat], 0
