"""Views as the OpenAPI page describes them, for readers and for client generators."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, WithJsonSchema

from bidzoo.envs.engine.records import MAX_SEATS
from bidzoo.envs.presidency_v0.board import STATES
from bidzoo.envs.presidency_v0.money import STEP
from bidzoo.envs.presidency_v0.state import DIFFICULTIES, EVENTS, QUESTIONS
from bidzoo.play.short_views import MAX_CARDS, MAX_MONEY


def _among(*choices: str) -> WithJsonSchema:
    return WithJsonSchema({"type": "string", "enum": list(choices)})


Seat = Annotated[int, Field(ge=0, lt=MAX_SEATS)]
Count = Annotated[int, Field(ge=0)]
Percent = Annotated[int, Field(ge=0, le=100)]
Millions = Annotated[float, Field(gt=0, le=MAX_MONEY, multiple_of=STEP)]
StateCode = Annotated[str, _among(*STATES)]


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True)


class Answered(_Part):
    seat: Seat
    action: str | None = None


class _View(_Part):
    format: int = 1
    answered: list[Answered] = []
    """Who has already made a sealed choice in this round. It may be left out."""


class PaperAuctionPlayer(_Part):
    tokens: Count | None = None
    """By default, the whole budget."""
    points: Count = 0


class Tie(_Part):
    seats: list[Seat]
    """Who bids again."""
    rebids: Count = 1
    """1 for the first rebid on this prize."""
    first_bids: list[Count] | None = None


class Sale(_Part):
    prize: Count
    first_bids: list[Count]


class PaperAuctionView(_View):
    prize: Count
    """The prize that is up."""
    bag: list[Count] | None = None
    """The prizes still to come. By default, all the others."""
    players: Annotated[list[PaperAuctionPlayer] | None, Field(min_length=2, max_length=MAX_SEATS)] = None
    tie: Tie | None = None
    history: list[Sale] = []
    """Seen only under the rule `history`."""
    shown: dict[str, Any] | None = None
    """The last bids shown. No agent reads them."""


class PresidencyPlayer(_Part):
    states: list[StateCode] = []
    """In the order gained."""
    hand: Annotated[list[Millions] | None, Field(max_length=MAX_CARDS)] = None
    """The values of its cards. The seat that is asked needs this or `cash`."""
    cash: Annotated[float | None, Field(ge=0, le=MAX_MONEY)] = None
    """In place of `hand`, for a game with other cards or none."""
    cards: Annotated[int | None, Field(ge=0, le=MAX_CARDS)] = None
    """How many cards a rival holds. By default, as many as the seat that is asked."""
    accuracy: Percent | dict[str, dict[str, Percent]] | None = None
    """How often it answers rightly: one percent, or `{category: {easy, hard}}`."""
    confidence: Percent | None = None
    """How sure it is of the question that it may challenge. By default, its accuracy."""


class Auction(_Part):
    state: StateCode
    phase: Annotated[str, _among("ask", "call", "bid")] = "bid"
    question: Annotated[str, _among(*QUESTIONS, *DIFFICULTIES)] | None = None
    """During the bids, the challenger has its credit, or else the initiator. Leave it out for no credit."""
    binary: bool = False
    challenger: Seat | None = None
    callers: list[Seat] | None = None
    bids: list[Millions | None] | None = None
    """Each seat's highest bid so far, or null."""
    passed: list[Seat] = []


class PresidencyView(_View):
    players: Annotated[list[PresidencyPlayer], Field(min_length=2, max_length=MAX_SEATS)]
    """Clockwise."""
    auction: Auction | None = None
    """Leave it out to ask for a pick from `row`, or for a blind bid on it."""
    initiator: Seat | None = None
    """Who picked the state."""
    event: Annotated[str, _among(*EVENTS)] = "standard"
    row: list[StateCode] | None = None
    """The face-up states."""
    turn: Count | None = None
    """How many turns are finished."""
    last_turn: dict[str, Any] | None = None
    """No agent reads it."""
