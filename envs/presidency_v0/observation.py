"""What a seat sees of Presidency. Each `_describe_x` names what `_see_x` writes, in the same order."""

import numpy as np

from bidzoo.envs.engine import sets
from bidzoo.envs.engine.asking import clockwise, steps_between
from bidzoo.envs.engine.jit import rule
from bidzoo.envs.engine.owners import see_owners
from bidzoo.envs.engine.records import NOBODY, NOTHING
from bidzoo.envs.game import Element
from bidzoo.envs.presidency_v0.bidding import border_credit, credits, lowest_bid
from bidzoo.envs.presidency_v0.history import MOST_PAID
from bidzoo.envs.presidency_v0.money import STEP
from bidzoo.envs.presidency_v0.options import MAX_CARD, MAX_HAND, Options
from bidzoo.envs.presidency_v0.payment import smallest_cover
from bidzoo.envs.presidency_v0.state import (
    BID,
    BLIND,
    CALL,
    CATEGORIES,
    EVENTS,
    OVER,
    PHASES,
    QUESTION_COUNT,
    QUESTIONS,
    Rules,
    State,
)
from bidzoo.envs.presidency_v0.trivia import difficulty, trivia_credit
from bidzoo.envs.seats import relative_names
from bidzoo.support.arrays import Array

# Scales that put everyday values near 1.
MONEY, CREDIT, CARDS, LOT_VOTES, NEIGHBOURS, FRONTIER, TURNS = 100, 15, 10, 54, 8, 25, 10
_PER_MONEY, _PER_CREDIT = np.float32(STEP / MONEY), np.float32(STEP / CREDIT)
_PER_CARD, _PER_VOTE, _PER_CENT = np.float32(1 / CARDS), np.float32(1 / LOT_VOTES), np.float32(0.01)


def describe(options: Options) -> list[Element]:
    seats = relative_names(options.players)
    # A position may fill every hand, and one seat may then collect them all.
    most_cards = (options.players + 1) * MAX_HAND
    most_money = (most_cards * max(options.cash_cards) + options.most_credits + CREDIT) / MONEY
    return [
        *_describe_turn(options),
        *_describe_purse(options, most_money, most_cards / CARDS),
        *(
            element
            for seat in seats
            for element in _describe_seat(options, seat, most_money, most_cards / CARDS)
        ),
        *(
            element
            for offer in range(options.most_offers)
            for element in _describe_offer(options, f"offer_{offer}", seats)
        ),
        *(Element(f"map.{code}.{seat}") for code in options.states for seat in seats),
        *(
            element
            for seat in seats
            if options.history
            for element in _describe_past(options, seat, most_money, most_cards / CARDS)
        ),
    ]


@rule
def observe(game: State, rules: Rules, seat: int, seen: Array) -> None:
    at = _see_turn(game, rules, seen)
    at += _see_purse(game, rules, seat, seen[at:])
    for steps in range(rules.players):
        at += _see_seat(game, rules, clockwise(rules, seat, steps), seen[at:])
    width = 3 + 2 * rules.players
    for offer in range(game.offer_count):
        _see_offer(game, rules, seat, game.offers[offer], seen[at + offer * width :])
    at += max(rules.row_size, rules.players - 1) * width
    see_owners(game.owner, rules.board_size, seat, rules.players, seen[at:])
    if rules.history:
        at += rules.board_size * rules.players
        for steps in range(rules.players):
            at += _see_past(game, rules, clockwise(rules, seat, steps), seen[at:])


def _credit(name: str, most: float) -> Element:
    return Element(name, CREDIT, max(float(np.float32(most // STEP) * _PER_CREDIT), 1.0))


def _describe_turn(options: Options) -> list[Element]:
    return [
        Element("turns_left", options.max_turns),
        Element("unowned.votes", options.total_votes),
        Element("unowned.states", len(options.states)),
        Element("lot.votes", LOT_VOTES, 10),
        Element("lot.unowned_neighbours", NEIGHBOURS),
        Element("question.hard"),
        Element("question.binary"),
        *(Element(f"question.{category}") for category in CATEGORIES),
        *(Element(f"phase.{phase}") for phase in PHASES),
        *(Element(f"event.{event}") for event in EVENTS),
    ]


@rule
def _see_turn(game: State, rules: Rules, seen: Array) -> int:
    unowned_votes = rules.stake
    for seat in range(rules.players):
        unowned_votes -= game.votes[seat]
    seen[0] = (rules.max_turns - game.turn) / rules.max_turns
    seen[1] = unowned_votes / rules.stake
    seen[2] = sets.size(game.unowned) / rules.board_size
    if game.phase == BLIND:
        for place in range(game.row_length):
            seen[3] += np.float32(rules.votes[game.row[place]]) * _PER_VOTE
    elif game.now.state != NOTHING:
        seen[3] = np.float32(rules.votes[game.now.state]) * _PER_VOTE
        seen[4] = sets.size(rules.borders[game.now.state] & game.unowned) / NEIGHBOURS
    if game.now.question != NOTHING:
        seen[5] = difficulty(game.now.question)
        seen[6] = game.now.binary == 1
        seen[7 + game.now.question // 2] = 1
    if game.phase != OVER:
        seen[10 + game.phase] = 1
        seen[15 + game.now.event] = 1
    return 20


def _describe_purse(options: Options, most_money: float, most_cards: float) -> list[Element]:
    return [
        Element("me.cash", MONEY, most_money),
        Element("me.power", MONEY, most_money),
        Element("me.confidence", 100),
        Element("lowest_bid", MONEY, most_money),
        Element("lowest_bid.owed", MONEY, most_money),
        Element("lowest_bid.change_lost", CREDIT, max(options.cash_cards) / CREDIT),
        *(Element(f"me.hand.{value}", CARDS, most_cards) for value in options.cash_cards),
    ]


@rule
def _see_purse(game: State, rules: Rules, seat: int, seen: Array) -> int:
    """The seat's secrets, and what follows from them."""
    credit = credits(game, rules, seat)
    seen[0] = np.float32(game.cash[seat]) * _PER_MONEY
    seen[1] = np.float32(game.cash[seat] + credit) * _PER_MONEY
    if game.phase == CALL:
        seen[2] = np.float32(game.confidence[seat]) * _PER_CENT
    if game.phase in (BID, BLIND):
        owed = max(lowest_bid(game) - credit, 0)
        seen[3] = np.float32(lowest_bid(game)) * _PER_MONEY
        seen[4] = np.float32(owed) * _PER_MONEY
        if 0 < owed <= game.cash[seat]:
            seen[5] = np.float32(smallest_cover(game.hand[seat], rules, owed) - owed) * _PER_CREDIT
    for card in range(rules.denominations):
        seen[6 + card] = np.float32(game.hand[seat, card]) * _PER_CARD
    return 6 + rules.denominations


def _describe_seat(options: Options, seat: str, most_money: float, most_cards: float) -> list[Element]:
    return [
        Element(f"{seat}.votes", options.majority, 2),
        Element(f"{seat}.cards", CARDS, most_cards),
        Element(f"{seat}.unowned_neighbours", FRONTIER, 2),
        Element(f"{seat}.initiator"),
        Element(f"{seat}.leading"),
        Element(f"{seat}.passed"),
        Element(f"{seat}.bid", MONEY, most_money),
        _credit(f"{seat}.trivia_credit", max(options.trivia_credit)),
        _credit(f"{seat}.border_credit", options.most_border_credit),
        Element(f"{seat}.owns_lot"),
        *(Element(f"{seat}.accuracy.{question.replace(' ', '.')}", 100) for question in QUESTIONS),
    ]


@rule
def _see_seat(game: State, rules: Rules, seat: int, seen: Array) -> int:
    """What is public about one seat."""
    seen[0] = np.float32(game.votes[seat]) / np.float32(rules.majority)
    seen[1] = np.float32(game.cards[seat]) * _PER_CARD
    seen[2] = np.float32(sets.size(game.bordered[seat] & game.unowned)) / np.float32(FRONTIER)
    seen[3] = game.now.initiator == seat
    seen[4] = game.now.leader == seat
    seen[5] = sets.has(game.now.passed, seat)
    seen[6] = np.float32(game.now.bids[seat]) * _PER_MONEY
    if game.now.state != NOTHING:
        seen[7] = np.float32(trivia_credit(game, rules, seat)) * _PER_CREDIT
        seen[8] = np.float32(border_credit(game, rules, seat, game.now.state)) * _PER_CREDIT
        seen[9] = game.owner[game.now.state] == seat
    for question in range(QUESTION_COUNT):
        seen[10 + question] = np.float32(game.accuracy[seat, question]) * _PER_CENT
    return 10 + QUESTION_COUNT


def _describe_offer(options: Options, offer: str, seats: list[str]) -> list[Element]:
    return [
        Element(f"{offer}.votes", LOT_VOTES),
        Element(f"{offer}.unowned_neighbours", NEIGHBOURS),
        Element(f"{offer}.unowned"),
        *(_credit(f"{offer}.{seat}.border_credit", options.most_border_credit) for seat in seats),
        *(Element(f"{offer}.{seat}.owns") for seat in seats),
    ]


@rule
def _see_offer(game: State, rules: Rules, seat: int, state: int, seen: Array) -> None:
    seen[0] = np.float32(rules.votes[state]) * _PER_VOTE
    seen[1] = sets.size(rules.borders[state] & game.unowned) / NEIGHBOURS
    for steps in range(rules.players):
        other = clockwise(rules, seat, steps)
        seen[3 + steps] = np.float32(border_credit(game, rules, other, state)) * _PER_CREDIT
    if game.owner[state] == NOBODY:
        seen[2] = 1
    else:
        seen[3 + rules.players + steps_between(rules, seat, game.owner[state])] = 1


def _describe_past(options: Options, seat: str, most_money: float, most_cards: float) -> list[Element]:
    return [
        Element(f"{seat}.paid", MONEY, MOST_PAID),
        Element(f"{seat}.dropped.bid", MONEY, max(most_money, MAX_HAND * MAX_CARD / MONEY + 1)),
        _credit(f"{seat}.dropped.credits", options.most_credits),
        Element(f"{seat}.dropped.votes", LOT_VOTES),
        Element(f"{seat}.dropped.turns_ago", TURNS, options.max_turns / TURNS + 1),
        *(Element(f"{seat}.known.{value}", CARDS, most_cards) for value in options.cash_cards),
    ]


@rule
def _see_past(game: State, rules: Rules, seat: int, seen: Array) -> int:
    past = game.past
    seen[0] = np.float32(past.paid[seat]) * _PER_MONEY
    if past.dropped_turn[seat] != NOTHING:
        seen[1] = np.float32(past.dropped_bid[seat]) * _PER_MONEY
        seen[2] = np.float32(past.dropped_credits[seat]) * _PER_CREDIT
        seen[3] = np.float32(rules.votes[past.dropped_state[seat]]) * _PER_VOTE
        seen[4] = (game.turn - past.dropped_turn[seat]) / TURNS
    for card in range(rules.denominations):
        seen[5 + card] = np.float32(past.known[seat, card]) * _PER_CARD
    return 5 + rules.denominations
