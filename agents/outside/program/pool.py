"""Keeps entrants' processes between games, and never lets one meet a deal twice.

A deal seen from two seats gives away a rival's hand and the draws to come.
"""

import dataclasses
from collections.abc import Callable, Collection, Hashable
from typing import Any, Protocol

IDLE_MEGABYTES = 800
"""What one worker's processes may hold, besides those of the two entrants that played last."""
MOST_GAMES = 10_000  # for one process


class Process(Protocol):
    def megabytes(self) -> float: ...

    def close(self) -> None: ...


@dataclasses.dataclass(eq=False)
class _Kept:
    process: Any
    seat: int
    met: set[int] = dataclasses.field(default_factory=set)


class Pool:
    def __init__(self) -> None:
        self._kept: dict[Hashable, list[_Kept]] = {}  # at both levels, the last to play comes last
        self._megabytes: dict[Hashable, float] = {}

    def take(
        self, entrant: Hashable, seat: int, seeds: Collection[int], make: Callable[[], Process], most: int
    ) -> Any:
        """A process that has sat only in `seat` and has met none of these deals, to meet them now.

        `most` is how many the entrant may keep for one seat.
        """
        kept = self._kept[entrant] = self._kept.pop(entrant, [])
        here = [each for each in kept if each.seat == seat]
        fresh = (each for each in here if each.met.isdisjoint(seeds) and len(each.met) < MOST_GAMES)
        if found := next(fresh, None):
            kept.remove(found)
        elif len(here) >= most:
            kept.remove(here[0])
            here[0].process.close()
        kept.append(found := found or _Kept(make(), seat))
        found.met.update(seeds)
        return found.process

    def trim(self) -> None:
        """Between blocks of games: end the processes that have been idle longest, if they take too much."""
        for entrant in list(self._kept)[-2:]:
            self._megabytes[entrant] = sum(each.process.megabytes() for each in self._kept[entrant])
        while sum(self._megabytes.get(entrant, 0) for entrant in list(self._kept)[:-2]) > IDLE_MEGABYTES:
            self.end(next(iter(self._kept)))

    def end(self, entrant: Hashable) -> None:
        self._megabytes.pop(entrant, None)
        for each in self._kept.pop(entrant, []):
            each.process.close()

    def close(self) -> None:
        for entrant in list(self._kept):
            self.end(entrant)
