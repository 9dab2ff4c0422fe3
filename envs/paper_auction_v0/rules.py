"""The rules of the Paper auction."""

from typing import Annotated, Protocol

import numpy as np

from bidzoo.envs.engine import sets
from bidzoo.envs.engine.asking import ask_at_once, end_game
from bidzoo.envs.engine.chance import by_lot, key, shuffle
from bidzoo.envs.engine.jit import rule
from bidzoo.envs.engine.records import MAX_SEATS, NOBODY, NOTHING, CommonRules, CommonState, PerSeat
from bidzoo.support.arrays import Array

MAX_PRIZES = 20
PRIZE_ORDER, TIE_BREAK = range(2)

PAYMENTS = ("first", "second", "all")
FIRST_PRICE, SECOND_PRICE, ALL_PAY = range(3)


class Rules(CommonRules, Protocol):
    tokens: PerSeat
    most_tokens: int
    max_rebids: int
    payment: int
    history: int
    prize_count: int
    prizes: Annotated[Array, np.int8, MAX_PRIZES]  # each prize's kind; equal prizes are of one kind
    kind_count: int
    worth: Annotated[Array, np.int32, MAX_PRIZES]  # by kind
    copies: Annotated[Array, np.int32, MAX_PRIZES]  # by kind


class State(CommonState, Protocol):
    tokens: PerSeat
    points: PerSeat
    order: Annotated[Array, np.int8, MAX_PRIZES]  # kinds: those sold, then the one that is up, then the bag
    sold: int
    bidders: int  # the set of seats still bidding for this prize
    rebids: int
    shown_prize: int  # what the last round of bids was for, or NOTHING
    shown_winner: int  # NOBODY if it was a tie
    shown_bids: Annotated[Array, np.int16, MAX_SEATS]
    first_bids: Annotated[Array, np.int16, MAX_PRIZES, MAX_SEATS]  # by place in `order`


@rule
def start(game: State, rules: Rules) -> None:
    for seat in range(rules.players):
        game.tokens[seat] = rules.tokens[seat]
        game.points[seat] = 0
    for place in range(rules.prize_count):
        game.order[place] = rules.prizes[place]
    shuffle(game.seed, PRIZE_ORDER, game.order, rules.prize_count)
    game.sold = 0
    game.shown_prize = NOTHING
    draw_prize(game, rules)


@rule
def draw_prize(game: State, rules: Rules) -> None:
    game.rebids = 0
    if game.sold == rules.prize_count:
        game.bidders = 0
        end_game(game)
    else:
        call_for_bids(game, sets.first(rules.players))


@rule
def call_for_bids(game: State, bidders: int) -> None:
    game.bidders = bidders
    ask_at_once(game, bidders, 0)


@rule
def legal(game: State, rules: Rules, seat: int, mask: Array) -> None:
    for bid in range(game.tokens[seat] + 1):
        mask[bid] = 1


@rule
def apply(game: State, rules: Rules) -> None:
    """All bids are in. The highest takes the prize; those who tie for highest bid again."""
    show_bids(game, rules)
    highest = 0
    for seat in range(rules.players):
        highest = max(highest, game.choice[seat])
    leaders = 0
    for seat in range(rules.players):
        leaders |= sets.only(seat) if game.choice[seat] == highest else 0

    if sets.size(leaders) > 1 and game.rebids < rules.max_rebids:
        charge_losers(game, rules, leaders)
        game.rebids += 1
        call_for_bids(game, leaders)
    else:
        winner = by_lot(game.seed, key(TIE_BREAK, game.sold), leaders)
        charge_losers(game, rules, sets.only(winner))
        game.tokens[winner] -= price(game, rules, winner)
        game.points[winner] += game.shown_prize
        game.shown_winner = winner
        game.sold += 1
        draw_prize(game, rules)


@rule
def price(game: State, rules: Rules, winner: int) -> int:
    """The winner's own bid or, at second price, the highest other bid of this round."""
    if rules.payment != SECOND_PRICE:
        return int(game.choice[winner])
    second = 0
    for seat in range(rules.players):
        if seat != winner:
            second = max(second, game.choice[seat])
    return second


@rule
def charge_losers(game: State, rules: Rules, going_on: int) -> None:
    """Where all pay, a bidder pays its last bid as soon as it is out."""
    if rules.payment == ALL_PAY:
        for seat in range(rules.players):
            if sets.has(game.bidders & ~going_on, seat):
                game.tokens[seat] -= game.choice[seat]


@rule
def show_bids(game: State, rules: Rules) -> None:
    game.shown_prize = rules.worth[game.order[game.sold]]
    game.shown_winner = NOBODY
    for seat in range(rules.players):
        game.shown_bids[seat] = game.choice[seat]
        if game.rebids == 0:
            game.first_bids[game.sold, seat] = game.choice[seat]


@rule
def standing(game: State, rules: Rules, seat: int) -> tuple[int, int]:
    """The largest sum of prizes wins; if that ties, the most tokens left."""
    return game.points[seat], game.tokens[seat]
