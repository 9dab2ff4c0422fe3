"""A frontend's money, as the cards of our rules."""

import functools
import itertools
import math
from collections.abc import Collection
from typing import Any

from bidzoo.envs import InputError
from bidzoo.envs.presidency_v0.money import STEP
from bidzoo.support import fields

# The work of paying grows with cards × debt, so a request gets lower limits than the engine has.
MAX_CARDS = 1_000
MAX_MONEY = 10_000
_SLACK = 1e-6  # 25 cards of 0.1 make 2.5, however their sum is rounded


def read_purse(player: dict[str, Any], field: str, values: Collection[float]) -> None:
    """Turn `cash`, or a hand that holds cards of other values, into a hand of these values."""
    count = fields.whole(player["cards"], f"{field}.cards", 0, MAX_CARDS) if "cards" in player else None
    if "cash" in player:
        if "hand" in player:
            raise InputError(f"{field} has both hand and cash; give one.")
        cash = fields.number(player.pop("cash"), f"{field}.cash", 0, MAX_MONEY)
    elif "hand" in player:
        listed = fields.listing(player["hand"], f"{field}.hand", 0, MAX_CARDS)
        hand = [fields.number(card, f"Each card in {field}.hand", 0, MAX_MONEY) for card in listed]
        if count not in (None, len(hand)):
            raise InputError(f"{field}.cards is {count}, but its hand holds {len(hand)}.")
        if all(card in values for card in hand):
            return
        cash = fields.number(sum(hand), f"The sum of {field}.hand", 0, MAX_MONEY)
    else:
        return
    player.pop("cards", None)  # it counted other cards
    player["hand"] = as_cards(cash, values)


def as_cards(cash: float, values: Collection[float]) -> list[float]:
    """As much of it as the values can make: one of each in turn, largest first, if the rest then fits."""
    steps = {value: int(value // STEP) for value in sorted(values, reverse=True)}
    totals, hand = _totals(tuple(steps.values())), []
    left = (totals & (2 << math.floor(cash / STEP + _SLACK)) - 1).bit_length() - 1
    for value, step in itertools.cycle(steps.items()):
        if not left:
            break
        if step <= left and totals >> left - step & 1:
            hand.append(value)
            left -= step
    return hand


@functools.lru_cache(64)
def _totals(steps: tuple[int, ...]) -> int:
    """The set of the totals that any numbers of these cards make, as bits."""
    totals, most = 1, int(MAX_MONEY / STEP)
    for step in steps:
        while step <= most:
            totals |= totals << step
            step *= 2
    return totals & (2 << most) - 1
