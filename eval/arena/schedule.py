"""Who plays whom: each entrant alone against a table of each other, from every seat, on every deal."""

import collections
import itertools
import unicodedata
from collections.abc import Iterator, Sequence

from bidzoo.eval.arena.entrants import CODE, Entrant
from bidzoo.eval.arena.season import Season
from bidzoo.eval.arena.store import Entry, Pairing


def pairings(entries: Sequence[Entry], players: int) -> list[Pairing]:
    """One owner's entrants never meet. One meets itself if it is a reference, or has two names."""
    names = collections.Counter(entry.entrant for entry in entries)
    references = {entry.entrant for entry in entries if entry.reference}
    owners = {entry.entrant: owner_key(entry.owner) for entry in entries}
    listed = [(each, each) for each, count in names.items() if count > 1 or each in references]
    for one, other in itertools.combinations(names, 2):
        if not owners[one] or owners[one] != owners[other]:
            # With two seats, the pairing the other way round would be the very same games.
            listed += [(one, other)] if players == 2 else [(one, other), (other, one)]
    return listed


def open_pairings(entries: Sequence[Entry], players: int) -> list[Pairing]:
    """Those in which both can still play."""
    return pairings([entry for entry in entries if not entry.retired], players)


def owner_key(owner: str) -> str:
    """One spelling for one owner."""
    return " ".join(unicodedata.normalize("NFKC", owner).casefold().split())


def pack_of(season: Season, entrant: Entrant | Entry, rival: Entrant | Entry) -> str:
    """Which deals a pairing plays. Code has new ones with each rival, so that its processes can play on."""
    shared = season.shared_deals or not {entrant.kind, rival.kind} & CODE
    return "" if shared else f"{entrant.hash} {rival.hash} "


def in_playing_order(listed: Sequence[Pairing], entries: Sequence[Entry]) -> list[Pairing]:
    """Each program's or module's games come close together, however few can be kept running at once.

    The quick pairings, without code, are spread among them, so that the pace tells the time that is left.
    """
    code = dict.fromkeys(entry.entrant for entry in entries if entry.kind in CODE)
    places = {entrant: place for place, entrant in enumerate(code)}

    def along_z_curve(pairing: Pairing) -> tuple[int, list[int]]:
        met = [places[each] for each in pairing if each in places]
        return 2 * int(f"{max(met):b}", 4) + int(f"{min(met):b}", 4), sorted(pairing)

    quick = [pairing for pairing in listed if places.keys().isdisjoint(pairing)]
    slow = sorted((pairing for pairing in listed if not places.keys().isdisjoint(pairing)), key=along_z_curve)
    spread = [(place / len(kind), pairing) for kind in (quick, slow) for place, pairing in enumerate(kind)]
    return [pairing for _, pairing in sorted(spread)]


def blocks(deals: int, size: int, series: int = 1) -> Iterator[range]:
    """Of about `size` deals, and of whole series."""
    size = max(size // series, 1) * series
    return (range(first, min(first + size, deals)) for first in range(0, deals, size))


def entrant_share(share: float, seat: int, offender: int | None) -> float:
    """A fault loses the game for all of an entrant's seats, or a rival would gain by crashing in one."""
    return share if offender is None else float(offender != seat)
