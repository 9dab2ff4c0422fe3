"""Presidency's state and compiled options.

Money is counted in steps of 2.5 million. A state of the union is its place in the board's alphabetical
order, a cash card its place among the rising denominations, and a question 2 × category + hard.
"""

from typing import Annotated, Protocol

import numpy as np

from bidzoo.envs.engine.records import MAX_SEATS, CommonRules, CommonState, PerSeat, record_type
from bidzoo.support.arrays import Array

MAX_STATES = 51
MAX_BORDERS = 8  # of Missouri and Tennessee
MAX_DENOMINATIONS = 12
DEBATE_ROUNDS = 3

EVENTS = ("standard", "october_surprise", "recount", "super_tuesday", "debate")
STANDARD, OCTOBER_SURPRISE, RECOUNT, SUPER_TUESDAY, DEBATE = range(5)

PHASES = ("pick", "ask", "call", "bid", "blind")
PICK, ASK, CALL, BID, BLIND, OVER = range(6)

ENDINGS = ("majority", "board", "turns")
MAJORITY, BOARD_OWNED, TURNS_PLAYED = range(3)

CATEGORIES = ("geography", "history", "government")
DIFFICULTIES = ("easy", "hard")
QUESTIONS = tuple(f"{category} {difficulty}" for category in CATEGORIES for difficulty in DIFFICULTIES)
QUESTION_COUNT = len(QUESTIONS)

PASS, CHALLENGE, FIRST_PICK = range(3)

# What a draw is for.
STATE_ORDER, SKILLS, FIRST_INITIATOR, OPENING_CARD, TURN_CARD, CONSOLATION_CARD = range(6)
EVENT, BINARY, CONFIDENCE, ANSWER, LOT = range(6, 11)

StateSet = Annotated[int, np.int64]
StateList = Annotated[Array, np.int8, MAX_STATES]
PerDenomination = Annotated[Array, np.int32, MAX_DENOMINATIONS]
Accuracies = Annotated[Array, np.int8, MAX_SEATS, QUESTION_COUNT]
PerAnswer = Annotated[Array, np.int8, MAX_SEATS, DEBATE_ROUNDS]  # 1 right, 0 wrong, or NOTHING


class Rules(CommonRules, Protocol):
    board_size: int
    votes: Annotated[Array, np.int32, MAX_STATES]
    borders: Annotated[Array, np.int64, MAX_STATES]  # sets of states
    majority: int
    denominations: int
    card_value: PerDenomination
    card_weight: PerDenomination
    cards_divide: int  # 1 if each card is a multiple of the one below, as the published ones are
    starting_cards: int
    event_weight: Annotated[Array, np.int32, len(EVENTS)]
    accuracy: Accuracies  # NOTHING where it is dealt
    binary_percent: int
    trivia_credit: Annotated[Array, np.int32, len(DIFFICULTIES)]
    challenge_penalty: Annotated[Array, np.int32, len(DIFFICULTIES)]
    border_credit: Annotated[Array, np.int32, MAX_BORDERS + 1]  # by the number of bordering states held
    history: int
    row_size: int
    max_turns: int
    bid_steps: int
    first_ask: int  # action ids
    first_bid: int


class Turn(Protocol):
    """What the whole table has seen of one turn."""

    lot: StateSet
    initiator: int
    event: int
    state: int  # the one that was picked, or NOTHING
    question: int
    binary: int  # 1, 0, or NOTHING before it is drawn
    answers: PerAnswer
    callers: int  # a set of seats
    challenger: int
    bids: PerSeat  # each seat's highest, or 0
    leader: int
    passed: int  # a set of seats
    winner: int
    credits: int  # the winner's
    payer: int
    payee: int  # NOBODY is the bank
    paid: PerDenomination


class Past(Protocol):
    """What the whole table has seen of each seat. It is kept only under `history=True`."""

    paid: PerSeat
    known: Annotated[Array, np.int32, MAX_SEATS, MAX_DENOMINATIONS]  # how many of each card it must hold
    dropped_turn: PerSeat  # when it last passed in an open auction, or NOTHING
    dropped_state: PerSeat
    dropped_bid: PerSeat  # the lowest bid, which it declined
    dropped_credits: PerSeat


class State(CommonState, Protocol):
    turn: int  # how many are finished
    phase: int
    now: Turn

    unowned: StateSet
    held: Annotated[Array, np.int64, MAX_SEATS]  # sets of states
    bordered: Annotated[Array, np.int64, MAX_SEATS]  # the states next to those held
    votes: PerSeat
    owner: StateList
    gains: int
    order: StateList
    row: StateList
    row_length: int
    offers: StateList
    offer_count: int

    hand: Annotated[Array, np.int32, MAX_SEATS, MAX_DENOMINATIONS]  # how many of each card
    cash: PerSeat
    cards: PerSeat

    accuracy: Accuracies
    verdicts: PerAnswer  # on people's real answers this turn; they replace the draw
    confidence: PerSeat

    revenue: int  # all that has been paid for states, since the deal or the position

    last: Turn  # its event is NOTHING before the first turn ends
    gained_at: Annotated[Array, np.int16, MAX_STATES]  # the count of gains when the owner gained it

    past: Past  # a batch loads all that comes before this ahead of time


BUSY_BYTES = record_type(State).fields["past"][1]  # type: ignore[index]
