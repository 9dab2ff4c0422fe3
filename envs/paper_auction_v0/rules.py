"""The rules of the Paper auction."""

from typing import Annotated, Protocol

import numpy as np

from bidzoo.envs.engine import sets
from bidzoo.envs.engine.asking import ask_at_once, end_game
from bidzoo.envs.engine.chance import by_lot, key, shuffle
from bidzoo.envs.engine.jit import rule
from bidzoo.envs.engine.records import MAX_SEATS, NOBODY, NOTHING, CommonRules, CommonState, PerSeat
from bidzoo.envs.engine.telling import tell, tell_list, tell_too
from bidzoo.support.arrays import Array

MAX_PRIZES = 20
MAX_REBIDS = 100
PRIZE_ORDER, TIE_BREAK = range(2)  # what a draw is for
PRIZE, BIDS, TIE, SALE, END = range(5)  # the events

PAYMENTS = ("first", "second", "all")
FIRST_PRICE, SECOND_PRICE, ALL_PAY = range(3)


class Rules(CommonRules, Protocol):
    tokens: PerSeat
    most_tokens: int
    max_rebids: int
    payment: int
    history: int
    tie_history: int
    prize_count: int
    prizes: Annotated[Array, np.int8, MAX_PRIZES]  # each prize's kind; equal prizes are of one kind
    kind_count: int
    worth: Annotated[Array, np.int32, MAX_PRIZES]  # by kind
    copies: Annotated[Array, np.int32, MAX_PRIZES]  # by kind


class State(CommonState, Protocol):
    tokens: PerSeat
    points: PerSeat
    order: Annotated[Array, np.uint8, MAX_PRIZES]  # kinds: those sold, then the one that is up, then the bag
    sold: int
    bidders: int  # the set of seats still bidding for this prize
    rebids: int
    shown_prize: int  # what the last round of bids was for, or NOTHING
    shown_winner: int  # NOBODY if it was a tie
    shown_bids: Annotated[Array, np.int16, MAX_SEATS]
    first_bids: Annotated[Array, np.int16, MAX_PRIZES, MAX_SEATS]  # by place in `order`
    # The rebids of the present tie, under `tie_history`. A seat bid the highest in each round until its last.
    highest_rebids: Annotated[Array, np.int16, MAX_REBIDS]  # by round
    last_round: Annotated[Array, np.int8, MAX_SEATS]
    last_rebid: Annotated[Array, np.int16, MAX_SEATS]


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
        tell(rules, END)
        end_game(game)
    else:
        tell(rules, PRIZE, game.sold)
        tell_list(rules, game.tokens, rules.players)
        tell_list(rules, game.points, rules.players)
        tell_list(rules, game.order, rules.prize_count)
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
    tell(rules, BIDS, game.shown_prize, game.rebids, leaders)
    tell_list(rules, game.choice, rules.players)

    if sets.size(leaders) > 1 and game.rebids < rules.max_rebids:
        if rules.tie_history:
            note_tie(game, rules, highest)
        tell(rules, TIE, leaders, highest)
        charge(game, rules, NOBODY, game.bidders & ~leaders)
        game.rebids += 1
        call_for_bids(game, leaders)
    else:
        winner = by_lot(game.seed, key(TIE_BREAK, game.sold), leaders)
        tell(rules, SALE, winner, game.shown_prize, highest, leaders)
        charge(game, rules, winner, game.bidders & ~sets.only(winner))
        game.points[winner] += game.shown_prize
        game.shown_winner = winner
        game.sold += 1
        draw_prize(game, rules)


@rule
def charge(game: State, rules: Rules, winner: int, losers: int) -> None:
    """The winner pays its price. Where all pay, a loser pays its last bid as soon as it is out."""
    price = 0
    if winner != NOBODY:
        price = second_price(game, rules, winner) if rules.payment == SECOND_PRICE else game.choice[winner]
    paying_losers = losers if rules.payment == ALL_PAY else 0
    for seat in range(rules.players):  # with no branch on who won, which the processor could not predict
        losing_bid = game.choice[seat] if sets.has(paying_losers, seat) else 0
        paid = price if seat == winner else losing_bid
        game.tokens[seat] -= paid
        tell_too(rules, paid)


@rule
def second_price(game: State, rules: Rules, winner: int) -> int:
    """The highest other bid of this round."""
    second = 0
    for seat in range(rules.players):
        if seat != winner:
            second = max(second, game.choice[seat])
    return second


@rule
def note_tie(game: State, rules: Rules, highest: int) -> None:
    game.highest_rebids[game.rebids] = highest
    for seat in range(rules.players):
        if game.choice[seat] != NOTHING:
            game.last_round[seat], game.last_rebid[seat] = game.rebids, game.choice[seat]


@rule
def tied_bid(game: State, seat: int, number: int) -> int:
    """A seat's bid in a past round of the present tie, or NOTHING if it sat out or the bid is not known."""
    if number == 0:
        return int(game.first_bids[game.sold, seat])
    if game.highest_rebids[1] == NOTHING:  # the tie began before a position that left its rebids out
        return NOTHING
    if number == game.last_round[seat]:
        return int(game.last_rebid[seat])
    return int(game.highest_rebids[number]) if number < game.last_round[seat] else NOTHING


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
