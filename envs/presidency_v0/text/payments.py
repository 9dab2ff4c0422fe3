"""Money in words: what a bid comes to, and which cards pay for it."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from bidzoo.envs.events import Event
from bidzoo.envs.presidency_v0.board import STATES
from bidzoo.envs.presidency_v0.options import Options
from bidzoo.envs.text.narrator import Json
from bidzoo.support.text import joined


class Receipt(NamedTuple):
    bid: float
    """0 for a penalty."""
    trivia: float
    border: float
    owed: float
    paid: list[float]

    @classmethod
    def of(cls, sale: Event, payment: Event) -> "Receipt":
        """A penalty has an empty `sale`."""
        bid, trivia, border = (sale.get(name, 0) for name in ("bid", "trivia_credit", "border_credit"))
        return cls(bid, trivia, border, payment["owed"], sorted(payment["paid"], reverse=True))

    @property
    def lost(self) -> float:
        """No change is given. Below 0 for a penalty that a whole hand did not cover."""
        return sum(self.paid) - self.owed

    def sum_in_words(self) -> str:
        if not self.bid:
            return f"The penalty was {money(self.owed)}"
        credits = [(self.trivia, "trivia"), (self.border, "border")]
        less = "".join(f" − {credit:g} {name}" for credit, name in credits if credit)
        return f"{self.bid:g} bid{less or ' − no credits'} = {money(self.owed)} owed"

    def cards_in_words(self) -> str:
        if self.lost < 0:
            return f"{cards(self.paid)}, and had no {'more' if self.paid else 'cards'}"
        return cards(self.paid) + (f", with {money(self.lost)} lost in change" if self.lost else "")

    def as_json(self) -> Json:
        return self._asdict() | {"lost": self.lost}


def money(amount: float) -> str:
    return f"${amount:,.10g}M"


def cards(values: Sequence[float]) -> str:
    counts = Counter(f"{value:g}" for value in sorted(values, reverse=True))
    listed = " + ".join(f"{n} × {value}" if n > 2 else " + ".join([value] * n) for value, n in counts.items())
    return f"the card{'s' if values[1:] else ''} {listed}" if values else "nothing"


def stakes(question: str, options: Options) -> tuple[float, float]:
    """The credit for a right answer, and the penalty for a challenge that fails."""
    hard = question.endswith("hard")
    return options.trivia_credit[hard], options.challenge_penalty[hard]


def lot_votes(codes: Sequence[str]) -> int:
    return sum(STATES[code].votes for code in codes)


def lot_name(codes: Sequence[str]) -> str:
    return joined([STATES[code].name for code in codes])
