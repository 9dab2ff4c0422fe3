"""What the generic tests know of each game, from the module named after it. A game needs no such module."""

import importlib.util
from types import SimpleNamespace

from hypothesis import strategies as st

_NOTHING_KNOWN = {
    "SHORT": {},  # options for a game that is over in a few dozen moves
    "SEVERAL_CYCLES": {},  # options for a game that asks at least three times
    "LIMITS": {},  # options at their limits
    "BAD_OPTIONS": [],  # each with a part of its refusal
    "IMPOSSIBLE": [],  # positions, likewise
    "options": lambda players: {},  # a strategy for each option, or one for them all
    "standings": None,  # of a position's players, worked out afresh
    "check_move": None,  # on the positions before and after it
}


def known(name):
    path = f"{__name__}.{name.replace('-', '_')}"
    own = vars(importlib.import_module(path)) if importlib.util.find_spec(path) else {}
    return SimpleNamespace(**_NOTHING_KNOWN | own)


def each_seat(values, players):
    return st.lists(values, min_size=players, max_size=players)


def seats(*players):
    return {"players": [*players, *[{}] * (3 - len(players))]}
