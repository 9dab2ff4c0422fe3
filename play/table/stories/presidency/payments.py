"""Money in words: what a bid comes to, and which cards pay for it."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from bidzoo.envs import Position
from bidzoo.envs.presidency_v0 import narration
from bidzoo.envs.presidency_v0.board import STATES
from bidzoo.envs.presidency_v0.money import millions
from bidzoo.envs.presidency_v0.trivia import CREDIT, PENALTY
from bidzoo.play.table.stories.base import Json
from bidzoo.support.text import joined


class Receipt(NamedTuple):
    bid: float
    trivia: float
    border: float
    paid: list[float]

    @classmethod
    def of(cls, view: Position, ended: Position) -> "Receipt":
        """For the winner of the turn that `ended` describes. `view` is from that turn's bidding."""
        trivia, border = narration.credits(view, ended["winner"]) if "auction" in view else (0, 0)
        return cls(ended["bids"][ended["winner"]], trivia, border, sorted(ended["paid"], reverse=True))

    @property
    def owed(self) -> float:
        return max(self.bid - self.trivia - self.border, 0)

    @property
    def lost(self) -> float:
        """No change is given."""
        return sum(self.paid) - self.owed

    def sum_in_words(self) -> str:
        credits = [(self.trivia, "trivia"), (self.border, "border")]
        less = "".join(f" − {credit:g} {name}" for credit, name in credits if credit)
        return f"{self.bid:g} bid{less or ' − no credits'} = {money(self.owed)} owed"

    def cards_in_words(self) -> str:
        return cards(self.paid) + (f", with {money(self.lost)} lost in change" if self.lost else "")

    def as_json(self) -> Json:
        return self._asdict() | {"owed": self.owed, "lost": self.lost}


def money(amount: float) -> str:
    return f"${amount:,.10g}M"


def cards(values: Sequence[float]) -> str:
    counts = Counter(f"{value:g}" for value in sorted(values, reverse=True))
    listed = " + ".join(f"{n} × {value}" if n > 2 else " + ".join([value] * n) for value, n in counts.items())
    return f"the card{'s' if values[1:] else ''} {listed}" if values else "nothing"


def stakes(question: str) -> tuple[float, float]:
    """The credit for a right answer, and the penalty for a challenge that fails."""
    hard = question.endswith("hard")
    return millions(CREDIT[hard]), millions(PENALTY[hard])


def lot_votes(codes: Sequence[str]) -> int:
    return sum(STATES[code].votes for code in codes)


def lot_name(codes: Sequence[str]) -> str:
    return joined([STATES[code].name for code in codes])
