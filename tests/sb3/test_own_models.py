"""The manual's way from a model to an arena works as it is written, but for shorter runs."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SHORTER = {
    "200_000": "4096",
    "--games 3000": "--games 30",
    "--steps 5_000_000": "--steps 2000 --games 30 --set tables=64",
}

pytestmark = pytest.mark.slow


def blocks(page):
    text = (ROOT / "docs" / page).read_text("utf-8")
    for long, short in SHORTER.items():
        text = text.replace(long, short)
    return re.findall(r"```(python|bash)\n(.*?)```", text, re.DOTALL)


def test_from_a_model_to_an_arena(bidzoo, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    printed = {}
    for language, code in blocks("own_models.md"):
        if language == "python":
            exec(code, {})
            continue
        for _, command, *words in map(shlex.split, code.splitlines()):
            printed[command] = bidzoo(command, *words).out
    assert "Win share" in printed["eval"]
    assert re.search(r"B +0, 1, 2 +2,000 +start=mine.onnx", printed["compare"])
    assert all(name in printed["leaderboard"] for name in ("mine", "league", "expert"))
    assert all(Path(name).stat().st_size for name in ("mine.js", "comparison.png"))


def test_the_single_agent_pages_code_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for _, code in blocks("single_agent.md"):
        exec(code, {})
    assert Path("past_1.onnx").exists()


def test_the_recurrent_example_saves_an_agent_that_plays_series(bidzoo, tmp_path):
    out = tmp_path / "recurrent.onnx"
    command = [sys.executable, ROOT / "examples/train_recurrent.py", "--steps", "10000", "--out", out]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert re.search(r"mean +(0\.\d\d ?){4}", done.stdout), done.stderr
    report = bidzoo.json("eval", "paper_auction", out, "--against", "random", "--series", 4, "--games", 24)
    assert len(report["results"][0]["by_game"]) == 4
