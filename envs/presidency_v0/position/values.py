"""Readers for the values that several parts of a position share."""

from collections.abc import Mapping
from typing import Any

from bidzoo.envs.engine import sets
from bidzoo.envs.engine.records import NOBODY
from bidzoo.envs.presidency_v0.bidding import OPENING_BID
from bidzoo.envs.presidency_v0.board import read_code
from bidzoo.envs.presidency_v0.money import millions, read_amount
from bidzoo.envs.presidency_v0.options import MAX_CARD, MAX_HAND, Options
from bidzoo.envs.presidency_v0.state import DEBATE_ROUNDS, MAX_STATES, QUESTIONS, Turn
from bidzoo.envs.seats import seat_list, seat_or_nobody
from bidzoo.support import fields
from bidzoo.support.arrays import Array
from bidzoo.support.errors import InputError

PROCEEDINGS = ("question", "binary", "callers", "challenger", "bids", "passed")


def read_state(code: object, field: str, options: Options) -> int:
    known = read_code(code, field)
    if known not in options.places:
        raise InputError(f"{field} names {known}, which is not on this board.")
    return options.places[known]


def read_states(codes: object, field: str, options: Options) -> list[int]:
    states = [read_state(code, field, options) for code in fields.listing(codes, field, 0, MAX_STATES)]
    if len(set(states)) < len(states):
        raise InputError(f"{field} names {options.states[max(states, key=states.count)]} twice.")
    return states


def read_cards(cards: object, field: str, options: Options) -> list[int]:
    """How many there are of each denomination."""
    counts = dict.fromkeys(options.cash_cards, 0)
    for card in fields.listing(cards, field, 0, MAX_HAND):
        if not fields.is_number(card) or card not in counts:
            raise fields.wrong(f"Each card in {field}", f"one of {list(counts)}", card)
        counts[card] += 1
    return list(counts.values())


def read_answers(given: object, field: str, answers: Array) -> None:
    for attempt, right in enumerate(fields.listing(given, field, 0, DEBATE_ROUNDS)):
        answers[attempt] = fields.flag(right, f"Each of {field}")


def read_proceedings(turn: Turn, given: Mapping[str, Any], field: str, options: Options) -> None:
    seats = options.players
    if given.get("question") is not None:
        turn.question = QUESTIONS.index(fields.one_of(given["question"], f"{field}.question", QUESTIONS))
        turn.binary = 0
    if given.get("binary") is not None:
        turn.binary = fields.flag(given["binary"], f"{field}.binary")
    turn.challenger = seat_or_nobody(given.get("challenger"), f"{field}.challenger", seats)
    alone = [] if turn.challenger == NOBODY else [int(turn.challenger)]
    callers = seat_list(given.get("callers", alone), f"{field}.callers", seats)
    if (callers or alone) and (turn.challenger not in callers or turn.initiator in callers):
        raise InputError(f"{field}.challenger must be one of {field}.callers, and the initiator cannot call.")
    turn.callers = sets.set_of(callers)
    for seat, bid in enumerate(
        fields.listing(given.get("bids", [None] * seats), f"{field}.bids", seats, seats)
    ):
        if bid is not None:
            turn.bids[seat] = read_amount(
                bid, f"{field}.bids[{seat}]", millions(OPENING_BID), MAX_HAND * MAX_CARD
            )
    turn.passed = sets.set_of(seat_list(given.get("passed", []), f"{field}.passed", seats))
