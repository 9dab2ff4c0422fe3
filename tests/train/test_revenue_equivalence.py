"""The page works as it is written. The quick test trains far less, and allows more."""

import re
import shlex
from pathlib import Path

import pytest

PAGE = Path(__file__).parents[2] / "docs" / "revenue_equivalence.md"
PAYMENTS = ("first", "second", "all")
STEPS = "--steps 20_000_000"


@pytest.mark.parametrize(
    ("length", "off_by", "losses"),
    [
        ("--steps 600_000 --set tables=512", 5, (0.3, 0.1, 1.5)),
        pytest.param(STEPS, 2, (0.09, 0.09, 0.5), marks=pytest.mark.slow),
    ],
    ids=["short", "as written"],
)
def test_three_payments_bring_one_revenue(bidzoo, tmp_path, monkeypatch, length, off_by, losses):
    monkeypatch.chdir(tmp_path)
    commands = re.findall(r"^bidzoo (.*)$", PAGE.read_text("utf-8").replace(STEPS, length), re.MULTILINE)
    *runs, compared, _ = (bidzoo.json(*shlex.split(command)) for command in commands)
    assert [group["settings"] for group in compared["groups"]] == [{"payment": name} for name in PAYMENTS]
    for run, group, most in zip(runs, compared["groups"], losses, strict=True):
        assert group["self_play"]["revenue"]["mean"] == run["revenue"] == pytest.approx(50, abs=off_by)
        assert group["self_play"]["utility_loss"]["mean"] == run["utility_loss"] < most
        assert run["distance"] < off_by
    assert all(Path(name).read_bytes().startswith(b"\x89PNG") for name in ("revenue.png", "bids.png"))
