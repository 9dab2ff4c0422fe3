"""Presidency on the OpenAPI page, for readers and for client generators."""

from typing import Annotated, Any

from pydantic import Field

from bidzoo.envs.engine.records import MAX_SEATS
from bidzoo.envs.presidency_v0.board import STATES
from bidzoo.envs.presidency_v0.money import STEP
from bidzoo.envs.presidency_v0.state import EVENTS
from bidzoo.play.frontends.short_views.presidency.purses import MAX_CARDS, MAX_MONEY
from bidzoo.play.frontends.short_views.schema import CommonView, Count, Percent, Seat, ViewPart, among

Amount = Annotated[float, Field(ge=0, le=MAX_MONEY)]
Millions = Annotated[float, Field(gt=0, le=MAX_MONEY, multiple_of=STEP)]
StateCode = Annotated[str, among(*STATES)]


class PresidencyPlayer(ViewPart):
    states: list[StateCode] = Field(default=[])
    """In the order gained."""
    hand: Annotated[list[Amount] | None, Field(max_length=MAX_CARDS)] = None
    """The values of its cards, whatever they are. The seat that is asked needs this or `cash`."""
    cash: Amount | None = None
    """In place of `hand`."""
    cards: Annotated[int | None, Field(ge=0, le=MAX_CARDS)] = None
    """How many cards a rival holds. By default, as many as the seat that is asked."""
    accuracy: Percent | dict[str, Percent] | dict[str, dict[str, Percent]] | None = None
    """How often it answers rightly: one percent, `{easy, hard}`, or `{category: {easy, hard}}`."""
    confidence: Percent | None = None
    """How sure it is of the question that it may challenge. By default, its accuracy."""
    history: dict[str, Any] | None = None
    """Seen only under the rule `history`."""


class Auction(ViewPart):
    state: StateCode
    phase: Annotated[str, among("ask", "call", "bid")] = "bid"
    question: Annotated[str, Field(pattern="(^| )(easy|hard)$", examples=["sports hard"])] | None = None
    """`easy` or `hard`, after any category or none. During the bids, the challenger has its credit, or else
    the initiator. Leave it out for no credit."""
    binary: bool = False
    challenger: Seat | None = None
    callers: list[Seat] | None = None
    bids: list[Millions | None] | None = None
    """Each seat's highest bid so far, or null."""
    passed: list[Seat] = Field(default=[])


class PresidencyView(CommonView):
    players: Annotated[list[PresidencyPlayer], Field(min_length=2, max_length=MAX_SEATS)]
    """Clockwise."""
    auction: Auction | None = None
    """Leave it out to ask for a pick from `row`, or for a blind bid on it."""
    initiator: Seat | None = None
    """Who picked the state."""
    event: Annotated[str, among(*EVENTS)] = "standard"
    row: list[StateCode] | None = None
    """The face-up states."""
    turn: Count | None = None
    """How many turns are finished."""
    last_turn: dict[str, Any] | None = None
    """No agent reads it."""


EXAMPLES: dict[str, dict[str, Any]] = {
    "one_auction": {
        "summary": "Presidency: one auction, and only what the caller knows",
        "value": {
            "seat": 1,
            "view": {
                "players": [{"states": ["NM"]}, {"states": ["UT", "WY"], "cash": 40}, {}],
                "auction": {"state": "CO", "bids": [10, None, None]},
            },
        },
    },
}
