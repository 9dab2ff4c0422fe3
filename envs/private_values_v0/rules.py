"""The rules of Private values."""

from typing import Annotated, Protocol

import numpy as np

from bidzoo.envs.engine import sets
from bidzoo.envs.engine.asking import ask_at_once, end_game
from bidzoo.envs.engine.chance import by_lot, draw, key
from bidzoo.envs.engine.jit import rule
from bidzoo.envs.engine.records import MAX_SEATS, NOBODY, CommonRules, CommonState, PerSeat
from bidzoo.envs.engine.telling import tell, tell_list, tell_too
from bidzoo.support.arrays import Array

MAX_ITEMS = MAX_SEATS - 1
VALUE, TIE_BREAK = range(2)  # what a draw is for
VALUES, SALE, END = range(3)  # the events

PAYMENTS = ("first", "second", "all")
FIRST_PRICE, SECOND_PRICE, ALL_PAY = range(3)


class Rules(CommonRules, Protocol):
    """`stake` is the highest top."""

    top: PerSeat
    items: int
    reserve: int
    payment: int


class State(CommonState, Protocol):
    value: PerSeat
    paid: PerSeat
    owners: int  # the set of seats that have an item, and so have left
    sales: int  # how many have been held
    winner: Annotated[Array, np.int8, MAX_ITEMS]  # by sale; NOBODY if the item stayed unsold
    bids: Annotated[Array, np.int16, MAX_ITEMS, MAX_SEATS]  # by sale; NOTHING for a seat that had left


@rule
def start(game: State, rules: Rules) -> None:
    for seat in range(rules.players):
        game.value[seat] = draw(game.seed, key(VALUE, 0, seat), rules.top[seat] + 1)
        game.paid[seat] = 0
    game.owners = game.sales = 0
    tell(rules, VALUES)
    tell_list(rules, game.value, rules.players)
    offer_item(game, rules)


@rule
def offer_item(game: State, rules: Rules) -> None:
    if game.sales == rules.items:
        tell(rules, END)
        end_game(game)
    else:
        ask_at_once(game, sets.first(rules.players) & ~game.owners, 0)


@rule
def legal(game: State, rules: Rules, seat: int, mask: Array) -> None:
    for bid in range(rules.stake + 1):
        mask[bid] = 1


@rule
def apply(game: State, rules: Rules) -> None:
    """All bids are in. The highest that reaches the reserve takes the item, and a tie goes by lot."""
    highest = rules.reserve
    for seat in range(rules.players):
        game.bids[game.sales, seat] = game.choice[seat]
        highest = max(highest, game.choice[seat])
    leaders = 0
    for seat in range(rules.players):
        leaders |= sets.only(seat) if game.choice[seat] == highest else 0
    sell(game, rules, by_lot(game.seed, key(TIE_BREAK, game.sales), leaders) if leaders else NOBODY)


@rule
def sell(game: State, rules: Rules, winner: int) -> None:
    """Close the sale whose bids are written down."""
    bids = game.bids[game.sales]
    tell(rules, SALE, game.sales, winner)
    tell_list(rules, bids, rules.players)
    for seat in range(rules.players):
        paid = 0
        if seat == winner or rules.payment == ALL_PAY:
            paid = second_price(rules, bids, seat) if rules.payment == SECOND_PRICE else bids[seat]
        game.paid[seat] += paid
        tell_too(rules, paid)
    if winner != NOBODY:
        game.owners |= sets.only(winner)
    game.winner[game.sales] = winner
    game.sales += 1
    offer_item(game, rules)


@rule
def second_price(rules: Rules, bids: Array, winner: int) -> int:
    """The highest other bid, or the reserve if that is more."""
    price = rules.reserve
    for seat in range(rules.players):
        if seat != winner:
            price = max(price, bids[seat])
    return price


@rule
def payoff(game: State, rules: Rules, seat: int) -> int:
    """A seat's value if it has an item, less all that it paid."""
    return int(game.value[seat] * sets.has(game.owners, seat) - game.paid[seat])
