"""Each example runs briefly on each game. They play with illegal="raise", so a lost mask fails them."""

import importlib.util
import re
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.slow
@pytest.mark.parametrize(
    ("script", "library", "arguments"),
    [
        ("train_maskable_ppo.py", "sb3_contrib", ["--steps", "1000"]),
        ("train_rllib.py", "tree", ["--steps", "1000"]),  # what RLlib needs beyond plain Ray
        ("train_torchrl.py", "torchrl", ["--steps", "1000"]),
    ],
    ids=["maskable_ppo", "rllib", "torchrl"],
)
@pytest.mark.parametrize("name", ["paper_auction", "presidency", "private_values"])
def test_the_example_runs(name, script, library, arguments, tmp_path):
    if not importlib.util.find_spec(library):
        pytest.skip("the extra `examples` is not installed")
    command = [sys.executable, EXAMPLES / script, name, *arguments]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stderr
    assert re.search(r"against random players is -?\d", done.stdout)
