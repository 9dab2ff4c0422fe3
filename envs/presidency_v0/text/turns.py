"""What a narrator of Presidency has heard so far."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Self

from bidzoo.envs.events import Event
from bidzoo.envs.game import Position
from bidzoo.envs.presidency_v0.narration import EVENT_TITLES, offers
from bidzoo.envs.presidency_v0.text.payments import Receipt, lot_votes
from bidzoo.envs.text.narrator import Json

EVENT_NOTES = {
    "october_surprise": "A rival's largest state goes up for auction, and its owner is paid.",
    "recount": "A rival's latest state goes up for auction, and its owner is paid.",
    "super_tuesday": "The whole row goes to the highest blind bid. No trivia, no credits.",
    "debate": "Hard questions for all. The last one standing takes the state for free.",
}


@dataclass
class Holding:
    """One seat's states and cards, between two events. A view shows them only after a whole move."""

    states: list[str] = field(default_factory=list)
    cards: int = 0
    hand: list[float] | None = None
    """None where it is secret."""

    @classmethod
    def of(cls, player: Position) -> Self:
        return cls(player["states"], player.get("cards", len(player.get("hand", []))), player.get("hand"))

    @property
    def votes(self) -> int:
        return lot_votes(self.states)

    def take(self, values: Sequence[Any]) -> None:
        self.cards += len(values)
        if self.hand is not None:
            self.hand = sorted([*self.hand, *values])

    def give(self, values: Sequence[float]) -> None:
        self.cards -= len(values)
        if self.hand is not None:
            self.hand = list(self.hand)  # earlier scenes share the old list
            for value in values:
                self.hand.remove(value)


class TurnRecord:
    def __init__(self, begun: Event) -> None:
        self.begun, self.event = begun, begun["event"]
        self.heading = f"Turn {begun['turn'] + 1} · {EVENT_TITLES[self.event]}"
        self.lot: list[str] = begun["row"] if self.event == "super_tuesday" else []
        self.credits: dict[int, tuple[float, float]] = {}
        """Trivia and border, by seat."""
        self.answers: list[Event] = []
        """To the turn's question, its challenge or its debate."""
        self.ladder: list[Json] = []
        """The bids and passes, in order."""
        self.sale: Event = {}
        self.receipt: Receipt | None = None
        self.settled = False
        self.attended = True

    @classmethod
    def of(cls, view: Position) -> Self:
        begun = {"turn": view["turn"], "seat": view["initiator"], "row": view["row"], "offers": offers(view)}
        turn = cls(begun | {"event": view.get("event", "standard")})
        turn.lot = [view["auction"]["state"]] if "auction" in view else turn.lot
        return turn

    def top_bid(self, seat: int) -> float:
        return max((step["bid"] or 0 for step in self.ladder if step["seat"] == seat), default=0)
