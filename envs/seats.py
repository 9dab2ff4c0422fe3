"""How seats are written in observations, positions and drawings."""

from collections.abc import Mapping, Sequence
from typing import Any

from bidzoo.envs.engine import sets
from bidzoo.envs.engine.records import NOBODY, NOTHING
from bidzoo.support import fields, text
from bidzoo.support.errors import InputError


def relative_names(players: int) -> list[str]:
    """The seats as one of them sees them: itself, then its rivals clockwise."""
    return ["me", *(f"rival_{steps}" for steps in range(1, players))]


def or_null(value: int) -> int | None:
    """A seat or amount in a position, where NOBODY and NOTHING are null."""
    return None if value == NOTHING else int(value)


def drew_lots(seats: int) -> list[int]:
    """The set of seats that `by_lot` chose from, if there was a choice."""
    return sets.listed(seats) if sets.size(seats) > 1 else []


def named(seats: Sequence[int]) -> str:
    return text.joined(f"player_{seat}" for seat in seats)


def seat_list(value: object, field: str, players: int) -> list[int]:
    seats = [
        fields.whole(seat, f"Each seat in {field}", 0, players - 1)
        for seat in fields.listing(value, field, 0, players)
    ]
    if len(set(seats)) < len(seats):
        raise InputError(f"{field} names a seat twice.")
    return seats


def seat_or_nobody(value: object, field: str, players: int) -> int:
    return NOBODY if value is None else fields.whole(value, field, 0, players - 1)


def outcome(view: Mapping[str, Any], standings: Sequence[tuple[float, ...]]) -> str:
    """How a finished game ended."""
    if "forfeit" in view:
        return f"player_{view['forfeit']} forfeits"
    winners = [seat for seat, standing in enumerate(standings) if standing == max(standings)]
    return f"{named(winners)} {'share the win' if winners[1:] else 'wins'}"
