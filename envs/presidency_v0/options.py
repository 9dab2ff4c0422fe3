"""Presidency's options."""

import contextlib
import functools
import itertools
from collections.abc import Mapping, Set
from dataclasses import dataclass
from typing import Any

import numpy as np

from bidzoo.envs.engine import sets
from bidzoo.envs.engine.records import NOTHING, record_type
from bidzoo.envs.game import CommonOptions, option
from bidzoo.envs.presidency_v0.board import STATES, read_code
from bidzoo.envs.presidency_v0.money import STEP, millions, read_amount
from bidzoo.envs.presidency_v0.state import (
    CATEGORIES,
    DIFFICULTIES,
    EVENTS,
    FIRST_PICK,
    MAX_DENOMINATIONS,
    MAX_STATES,
    QUESTION_COUNT,
    Rules,
)
from bidzoo.support import fields
from bidzoo.support.arrays import Array
from bidzoo.support.errors import InputError

MAX_CARD = 1_000
MAX_WEIGHT = 1_000_000
MAX_STARTING_CARDS = 500
MAX_TURNS = 10_000
MAX_BID_STEPS = 1_000
MAX_HAND = 25_000  # more than a game within the other limits can deal
MAX_CREDIT = 100
_AMOUNTS = f"0 to {MAX_CREDIT} in steps of {STEP}"

Accuracy = dict[str, dict[str, int]]


@dataclass
class Options(CommonOptions):
    states: tuple[str, ...] = option(None, "the codes of the states in play; none given means all 51")
    cash_cards: dict[float, int] = option(
        {2.5: 2, 5: 4, 10: 3, 20: 1}, f"value: weight, for up to {MAX_DENOMINATIONS} values to {MAX_CARD:,}"
    )
    starting_cards: int = option(8, f"cards in each opening hand, 0 to {MAX_STARTING_CARDS}")
    events: dict[str, int] = option(
        dict(zip(EVENTS, (80, 5, 5, 5, 5), strict=True)), "event: weight; one left out has weight 0"
    )
    accuracy: tuple[Accuracy | None, ...] = option(
        None, "a percent, or one by category and difficulty, or a list of those by seat; none means dealt"
    )
    binary_percent: int = option(20, "how often a question has only two answers, 0 to 100")
    row_size: int = option(3, f"face-up states, 1 to {MAX_STATES}")
    bid_steps: int = option(40, f"how many of the lowest allowed bids are actions, 1 to {MAX_BID_STEPS:,}")
    max_turns: int = option(150, f"turns before the votes are counted, 1 to {MAX_TURNS:,}")
    trivia_credit: tuple[float, float] = option((5, 15), f"for a right Easy and Hard answer, {_AMOUNTS}")
    challenge_penalty: tuple[float, float] = option(
        (5, 10), f"for a failed Easy and Hard challenge, {_AMOUNTS}"
    )
    border_credit: float = option(5, f"for each bordering state that a bidder holds, {_AMOUNTS}")
    most_border_credit: float = option(15, f"the most that bordering states earn, {_AMOUNTS}")
    history: bool = option(
        False, "whether the observation holds each seat's payments, known cards, last pass"
    )

    observation_only = ("history",)

    def __post_init__(self) -> None:
        super().__post_init__()
        self.states = _read_board(self.states)
        self.cash_cards = _read_cash_cards(self.cash_cards)
        self.starting_cards = fields.whole(self.starting_cards, "starting_cards", 0, MAX_STARTING_CARDS)
        events = fields.mapping(self.events, "events", EVENTS)
        self.events = _read_weights({event: events.get(event, 0) for event in EVENTS}, "events")
        by_seat = self.accuracy if fields.is_list(self.accuracy) else [self.accuracy] * self.players
        by_seat = fields.listing(by_seat, "accuracy (one a seat)", self.players, self.players)
        self.accuracy = tuple(None if own is None else read_accuracy(own, "accuracy") for own in by_seat)
        self.binary_percent = fields.whole(self.binary_percent, "binary_percent", 0, 100)
        self.row_size = fields.whole(self.row_size, "row_size", 1, MAX_STATES)
        self.bid_steps = fields.whole(self.bid_steps, "bid_steps", 1, MAX_BID_STEPS)
        self.max_turns = fields.whole(self.max_turns, "max_turns", 1, MAX_TURNS)
        self.history = fields.flag(self.history, "history")
        self.trivia_credit = _read_by_difficulty(self.trivia_credit, "trivia_credit")
        self.challenge_penalty = _read_by_difficulty(self.challenge_penalty, "challenge_penalty")
        self.border_credit = _read_credit(self.border_credit, "border_credit")
        self.most_border_credit = _read_credit(self.most_border_credit, "most_border_credit")

    @functools.cached_property
    def total_votes(self) -> int:
        return sum(STATES[code].votes for code in self.states)

    @functools.cached_property
    def places(self) -> dict[str, int]:
        """The number by which the engine knows each state."""
        return {code: place for place, code in enumerate(self.states)}

    @property
    def majority(self) -> int:
        return self.total_votes // 2 + 1

    @property
    def mean_card(self) -> float:
        """What a drawn cash card is worth on average."""
        weights = self.cash_cards
        return sum(value * weight for value, weight in weights.items()) / sum(weights.values())

    @property
    def most_credits(self) -> float:
        """The most that one bidder can have in one auction."""
        return max(self.trivia_credit) + self.most_border_credit

    @property
    def most_offers(self) -> int:
        return max(self.row_size, self.players - 1)

    @property
    def first_ask(self) -> int:
        return FIRST_PICK + self.most_offers

    @property
    def first_bid(self) -> int:
        return self.first_ask + QUESTION_COUNT

    def compile(self) -> Array:
        compiled = np.zeros(1, record_type(Rules))
        rules, places = compiled[0], self.places
        rules.stake = self.total_votes
        rules.board_size = len(places)
        rules.votes[: len(places)] = [STATES[code].votes for code in places]
        rules.borders[: len(places)] = [
            sets.set_of(places[other] for other in STATES[code].neighbours if other in places)
            for code in places
        ]
        rules.denominations = len(self.cash_cards)
        rules.card_value[: len(self.cash_cards)] = [value // STEP for value in self.cash_cards]
        rules.cards_divide = all(large % small == 0 for small, large in itertools.pairwise(self.cash_cards))
        rules.card_weight[: len(self.cash_cards)] = list(self.cash_cards.values())
        rules.event_weight[:] = list(self.events.values())
        for seat, accuracy in enumerate(self.accuracy):
            rules.accuracy[seat] = NOTHING if accuracy is None else by_question(accuracy)
        for name in ("majority", "starting_cards", "binary_percent", "row_size", "max_turns", "bid_steps"):
            rules[name] = getattr(self, name)
        for name in ("trivia_credit", "challenge_penalty"):
            rules[name] = np.floor_divide(getattr(self, name), STEP)
        credits = self.border_credit * np.arange(len(rules.border_credit))
        rules.border_credit[:] = np.minimum(credits, self.most_border_credit) // STEP
        rules.history = self.history
        rules.first_ask, rules.first_bid = self.first_ask, self.first_bid
        return compiled


def read_accuracy(given: object, field: str) -> Accuracy:
    """One percent for everything, or `{category: {difficulty: percent}}`."""
    if not isinstance(given, Mapping):
        percent = fields.whole(given, field, 0, 100)
        return {category: dict.fromkeys(DIFFICULTIES, percent) for category in CATEGORIES}
    fields.mapping(given, field, CATEGORIES)
    accuracy = {}
    for category in CATEGORIES:
        pair = fields.mapping(given.get(category), f"{field}.{category}", DIFFICULTIES)
        accuracy[category] = {
            level: fields.whole(pair.get(level), f"{field}.{category}.{level}", 0, 100)
            for level in DIFFICULTIES
        }
    return accuracy


def by_question(accuracy: Accuracy) -> list[int]:
    return [accuracy[category][level] for category in CATEGORIES for level in DIFFICULTIES]


def _read_credit(given: object, field: str) -> float:
    return millions(read_amount(given, field, 0, MAX_CREDIT))


def _read_by_difficulty(given: object, field: str) -> tuple[float, float]:
    easy, hard = fields.listing(given, f"{field} (Easy, then Hard)", 2, 2)
    return _read_credit(easy, f"Each of {field}"), _read_credit(hard, f"Each of {field}")


def _read_board(given: object) -> tuple[str, ...]:
    if given is None:
        return tuple(STATES)
    if isinstance(given, str | Set):
        given = [given] if isinstance(given, str) else list(given)
    listed = fields.listing(given, "states", 1, MAX_STATES)
    codes = sorted(read_code(code, "states") for code in listed)
    if twice := [code for code in codes if codes.count(code) > 1]:
        raise InputError(f"states names {twice[0]} twice.")
    return tuple(codes)


def _read_cash_cards(given: object) -> dict[float, int]:
    if not isinstance(given, Mapping) or not 1 <= len(given) <= MAX_DENOMINATIONS:
        raise fields.wrong("cash_cards", f"a mapping of 1 to {MAX_DENOMINATIONS} values to weights", given)
    weights = {}
    for value, weight in given.items():
        with contextlib.suppress(ValueError):
            value = float(value) if isinstance(value, str) else value  # JSON and TOML have only text keys
        weights[millions(read_amount(value, "Each value in cash_cards", STEP, MAX_CARD))] = weight
    if len(weights) < len(given):
        raise InputError("cash_cards names a value twice.")
    return _read_weights(dict(sorted(weights.items())), "cash_cards")


def _read_weights(given: dict[Any, Any], field: str) -> dict[Any, int]:
    weights = {
        name: fields.whole(weight, f"The weight of {name} in {field}", 0, MAX_WEIGHT)
        for name, weight in given.items()
    }
    if not any(weights.values()):
        raise InputError(f"{field} needs at least one weight above 0.")
    return weights


PUBLISHED = Options()
