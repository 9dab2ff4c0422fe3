"""What the games' stories share. Narration is in the past tense, which reads alike for "You" and "Fox"."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import Any

from bidzoo.envs import Game, Position
from bidzoo.envs.replay import Move
from bidzoo.support.text import joined

Json = dict[str, Any]
YOU = "You"


class Story(ABC):
    """Follows one game through the views that it is given, so it can tell no more than they hold."""

    def __init__(self, game: Game[Any], names: Sequence[str], person: int | None) -> None:
        self.game = game
        self.names = list(names)
        self.person = person
        self.attended = True
        """False while an agent plays the person's seat, whose purchases the review does not blame on them."""

    @staticmethod
    @abstractmethod
    def board(options: Any) -> Json: ...

    @abstractmethod
    def opening(self, view: Position) -> Json:
        """The frame that begins a turn."""

    @abstractmethod
    def tell(self, before: Position, move: Move, after: Position) -> list[Json]:
        """The frames of one move; none while it is sealed."""

    @abstractmethod
    def prompt(self, view: Position, legal: list[str]) -> Json:
        """The person's choice: a kind, a title, and an option for each legal action."""

    @abstractmethod
    def review(self, view: Position, winners: list[int]) -> Json: ...

    def object_name(self, seat: int) -> str:
        """A name as it stands inside a sentence."""
        return "you" if seat == self.person else self.names[seat]

    def listed(self, seats: Iterable[int]) -> str:
        first, *others = seats
        return joined([self.names[first], *map(self.object_name, others)])

    def headline(self, winners: list[int]) -> str:
        if not winners:
            return "The game was not finished"
        return f"{self.listed(winners)} {'shared the win' if winners[1:] else 'won'}"

    def is_reviewed(self, seat: int, attended: bool) -> bool:
        """Whether a purchase counts as the reader's own: the person's, or anyone's in a replay."""
        return self.person is None or (seat == self.person and attended)

    def overpaid_title(self) -> str:
        return "Who overpaid" if self.person is None else "Where you overpaid"


def frame(scene: Json, lines: list[Json], beat: str) -> Json:
    """One picture of the table. `beat` says how long it deserves: still, move, turn, result or verdict."""
    return {"scene": scene, "lines": lines, "beat": beat}


def line(seat: int | None, text: str, kind: str = "move") -> Json:
    return {"seat": seat, "text": text, "kind": kind}


def option(action: str, label: str, detail: str = "", **extra: Any) -> Json:
    return {"action": action, "label": label, "detail": detail, **extra}


def section(title: str, columns: list[str], rows: list[list[Any]], text: str = "") -> Json:
    """A part of the review."""
    return {"title": title, "text": text, "columns": columns, "rows": [list(map(str, row)) for row in rows]}


def amount_of(bid: str) -> float:
    return float(bid.removeprefix("bid "))
