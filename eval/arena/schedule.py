"""Who plays whom: each entrant alone against a table of each other, from every seat, on every deal."""

import collections
import itertools
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from bidzoo.envs import Game
from bidzoo.eval.arena.entrant import Entrant, Pairing
from bidzoo.eval.arena.season import Season


def pairings(entrants: Sequence[Entrant], game: Game[Any]) -> list[Pairing]:
    """One owner's entrants never meet. One meets itself if it is a reference, or has two names."""
    names = collections.Counter(each.id for each in entrants)
    references, owners = {each.id for each in entrants if each.reference}, owners_of(entrants)
    listed = [(each, each) for each, count in names.items() if count > 1 or each in references]
    for one, other in itertools.combinations(names, 2):
        if not owners[one] or owners[one] != owners[other]:
            listed += [(one, other)] if is_mirrored(game) else [(one, other), (other, one)]
    return listed


def is_mirrored(game: Game[Any]) -> bool:
    """Whether a pairing the other way round would be the very same games, with the results that are left."""
    return game.players == 2 and game.result_kind.has_winners


def owners_of(entrants: Sequence[Entrant]) -> dict[int, str]:
    """By id, the owner that the host has given. The host may also name an entry that has none, as its own."""
    given = {owner_key(each.owner) for each in entrants}
    owners = {each.id: owner_key(each.owner) for each in entrants}
    for each in entrants:
        if not owners[each.id] and (own := owner_key(Path(each.origin).name)) in given:
            owners[each.id] = own
    return owners


def owner_key(owner: str) -> str:
    """One spelling for one owner."""
    return " ".join(unicodedata.normalize("NFKC", owner).casefold().split())


def pack_of(season: Season, entrant: Entrant, rival: Entrant) -> str:
    """Which deals a pairing plays. Code has new ones with each rival, so that its processes can play on.

    So has a language model, whose games can then be published without a call and without a secret.
    """
    shared = season.shared_deals or not any(each.is_code or each.kind == "model" for each in (entrant, rival))
    return "" if shared else f"{entrant.hash} {rival.hash} "


def in_playing_order(listed: Sequence[Pairing], entrants: Sequence[Entrant]) -> list[Pairing]:
    """Each program's or module's games come close together, however few can be kept running at once.

    The quick pairings, without code, are spread among them, so that the pace tells the time that is left.
    """
    code = dict.fromkeys(each.id for each in entrants if each.is_code)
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


def entrant_payoff(game: Game[Any], payoff: float, seat: int, offender: int | None) -> float:
    """A fault loses the win for all of an entrant's seats, or a rival would gain by crashing in one."""
    return payoff if offender is None or not game.result_kind.has_winners else float(offender != seat)
