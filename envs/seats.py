"""How seats are written in observations, positions and drawings."""

from collections.abc import Mapping, Sequence
from typing import Any

from bidzoo.envs.engine.records import NOTHING


def relative_names(players: int) -> list[str]:
    """The seats as one of them sees them: itself, then its rivals clockwise."""
    return ["me", *(f"rival_{steps}" for steps in range(1, players))]


def or_null(value: int) -> int | None:
    """A seat or amount in a position, where NOBODY and NOTHING are null."""
    return None if value == NOTHING else int(value)


def joined(seats: Sequence[int]) -> str:
    *others, last = (f"player_{seat}" for seat in seats)
    return f"{', '.join(others)} and {last}" if others else last


def counted(count: int, noun: str, width: int = 0) -> str:
    """As in "1 card" and "2 cards". With a `width` for the number, they line up in columns."""
    plural = "s" if count != 1 else " " if width else ""
    return f"{count:>{width or 1}} {noun}{plural}"


def outcome(view: Mapping[str, Any], standings: Sequence[tuple[float, ...]]) -> str:
    """How a finished game ended."""
    if "forfeit" in view:
        return f"player_{view['forfeit']} forfeits"
    winners = [seat for seat, standing in enumerate(standings) if standing == max(standings)]
    return f"{joined(winners)} {'share the win' if winners[1:] else 'wins'}"
