"""Who plays whom: each entrant alone against a table of each other, from every seat, on every deal."""

import collections
import itertools
from collections.abc import Iterator, Sequence

from bidzoo.eval.arena.store import Entry, Pairing


def pairings(entries: Sequence[Entry], players: int) -> list[Pairing]:
    """An entrant also meets itself if it is a reference, or was entered under two names."""
    names = collections.Counter(entry.entrant for entry in entries)
    references = {entry.entrant for entry in entries if entry.reference}
    listed = [(each, each) for each, count in names.items() if count > 1 or each in references]
    for one, other in itertools.combinations(names, 2):
        # With two seats, the pairing the other way round would be the very same games.
        listed += [(one, other)] if players == 2 else [(one, other), (other, one)]
    return listed


def open_pairings(entries: Sequence[Entry], players: int) -> list[Pairing]:
    """Those in which both can still play."""
    return pairings([entry for entry in entries if not entry.retired], players)


def blocks(deals: int, size: int) -> Iterator[range]:
    return (range(first, min(first + size, deals)) for first in range(0, deals, size))


def entrant_share(share: float, seat: int, offender: int | None) -> float:
    """A fault loses the game for all of an entrant's seats, or a rival would gain by crashing in one."""
    return share if offender is None else float(offender != seat)
