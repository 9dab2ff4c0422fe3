"""The 50 states and DC: votes, borders and a place on the tile map."""

import csv
import difflib
from dataclasses import dataclass
from pathlib import Path

from bidzoo.support.errors import InputError, shown

_TILE_MAP = """\
AK .. .. .. .. .. .. .. .. .. ME
.. .. .. .. .. WI .. .. .. VT NH
WA ID MT ND MN IL MI .. NY MA ..
OR NV WY SD IA IN OH PA NJ CT RI
CA UT CO NE MO KY WV VA MD DE ..
.. AZ NM KS AR TN NC SC DC .. ..
.. .. .. OK LA MS AL GA .. .. ..
HI .. .. TX .. .. .. .. FL .. ..
"""
TILE_ROWS = [line.split() for line in _TILE_MAP.splitlines()]


@dataclass(frozen=True)
class UsState:
    code: str
    name: str
    votes: int
    neighbours: frozenset[str]
    tile: tuple[int, int]
    """Column and row."""


def _read(name: str) -> list[list[str]]:
    return list(csv.reader((Path(__file__).parent / "data" / name).read_text("utf-8").splitlines()))[1:]


def _load() -> dict[str, UsState]:
    borders = _read("borders.csv")
    tiles = {code: (x, y) for y, codes in enumerate(TILE_ROWS) for x, code in enumerate(codes)}
    states = {}
    for code, name, votes in sorted(_read("states.csv")):
        neighbours = frozenset(a if b == code else b for a, b in borders if code in (a, b))
        states[code] = UsState(code, name, int(votes), neighbours, tiles[code])
    return states


STATES = _load()
"""By code, in alphabetical order."""


def read_code(given: object, field: str) -> str:
    """A state's code in any letter case. A state's name is refused with its code as the hint."""
    typed = given.strip().upper()[:100] if isinstance(given, str) else ""
    if typed in STATES:
        return typed
    codes = {spelling: code for code, state in STATES.items() for spelling in (code, state.name.upper())}
    nearest = difflib.get_close_matches(typed, codes, n=1)
    hint = f"; did you mean {codes[nearest[0]]!r}?" if nearest else ", such as 'CO'."
    raise InputError(f"{field} holds {shown(given)}, which is not a state's code{hint}")
