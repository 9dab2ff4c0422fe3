"""A choice among legal actions, as a table or a prompt offers it."""

import itertools
from collections.abc import Sequence
from typing import Any

from bidzoo.envs.text.narrator import Json
from bidzoo.support.text import joined


def choice(kind: str, title: str, options: list[Json]) -> Json:
    """Options with an `amount` are set by slider or typed, and `amounts` says which exist."""
    amounts = [option["amount"] for option in options if "amount" in option]
    return {"kind": kind, "title": title, "options": options} | (
        {"amounts": _in_words(amounts)} if amounts else {}
    )


def option(action: str, label: str, detail: str = "", **extra: Any) -> Json:
    return {"action": action, "label": label, "detail": detail, **extra}


def amount_of(bid: str) -> float:
    return float(bid.removeprefix("bid "))


def step_of(amounts: Sequence[float]) -> float:
    """The even step between three or more rising amounts, or else 0."""
    step, *others = {later - earlier for earlier, later in itertools.pairwise(amounts)} or {0}
    return 0 if others or len(amounts) < 3 else step


def _in_words(amounts: list[float]) -> str:
    if not (step := step_of(amounts)):
        return joined((f"{amount:g}" for amount in amounts), "or")
    return f"an amount from {amounts[0]:g} to {amounts[-1]:g}" + f" in steps of {step:g}" * (step != 1)
