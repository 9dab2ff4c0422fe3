"""No level passes a plainly right raise, through the exported module."""

import random

import pytest

from .plain_views import KINDS, plain_view

COLORADO = {
    "players": [{"states": ["UT", "WY"], "cash": 40}, {"states": ["NM"]}, {}],
    "initiator": 0,
    "auction": {"state": "CO", "question": "hard", "bids": [15, 20, None], "passed": [2]},
}
MICHIGAN = {
    "players": [
        {},
        {"cash": 100, "states": ["CA", "TX", "FL", "NY", "PA", "IL", "OH", "GA", "NC", "NJ", "VT"]},
        {},
    ],
    "auction": {"state": "MI", "bids": [40, None, None]},
}


@pytest.mark.parametrize("level", ["champion", "medium", "easy"])
def test_the_published_free_raise_and_a_winning_one_are_made(shipped, ask_module, level):
    cases = [{"view": COLORADO, "seat": 0}, {"view": MICHIGAN, "seat": 1}]
    free, winning = ask_module(shipped("presidency", level=level), cases)
    assert free["probabilities"]["pass"] == 0
    assert winning["probabilities"]["bid 105"] == 1  # its cash, and the credit for Ohio


@pytest.mark.parametrize("level", ["champion", "medium", "easy"])
@pytest.mark.parametrize("players", [3, *(pytest.param(n, marks=pytest.mark.slow) for n in (2, 4, 5, 6))])
def test_generated_short_views_of_each_kind(shipped, ask_module, level, players):
    exported, rng = shipped("presidency", players, level), random.Random(players)
    cases = [plain_view(exported.game, kind, rng) for kind in KINDS for _ in range(25)]
    for case, answer in zip(cases, ask_module(exported, cases), strict=True):
        assert answer["probabilities"].get("pass", 0) == 0, case
