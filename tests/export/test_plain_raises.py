"""No level passes a plainly right raise, through the exported module."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

BENCHMARK = Path(__file__).parents[2] / "benchmarks/plain_moves.py"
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


@pytest.mark.parametrize(
    "flags",
    [["--levels", "easy", "--players", "4"], pytest.param([], marks=pytest.mark.slow)],
    ids=["one", "all"],
)
def test_generated_short_views_of_each_kind(node, flags):
    printed = subprocess.check_output([sys.executable, BENCHMARK, "--views", "50", *flags], encoding="utf-8")
    chances = re.findall(r"\d\.\d+", printed)
    assert len(chances) == (4 if flags else 60)
    assert set(chances) == {"0.000"}
