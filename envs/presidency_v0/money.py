"""Between millions of dollars, which users see, and the engine's steps of 2.5 million."""

from collections.abc import Iterable
from typing import Any

from bidzoo.support import fields

STEP = 2.5


def millions(steps: int) -> int | float:
    """Whole where it can be, so that it prints with no trailing zero."""
    amount = int(steps) * STEP
    return int(amount) if amount.is_integer() else amount


def card_values(denominations: Iterable[float], counts: Iterable[int]) -> list[float]:
    """One entry a card, from how many there are of each denomination."""
    return [value for value, count in zip(denominations, counts, strict=False) for _ in range(count)]


def read_amount(value: Any, field: str, low: float, high: float) -> int:
    if not fields.is_number(value) or not low <= value <= high or value % STEP:
        raise fields.wrong(field, f"a multiple of {STEP} from {low:,} to {high:,}", value)
    return int(value // STEP)
