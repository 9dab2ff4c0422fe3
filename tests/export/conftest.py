import functools
import itertools
import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from bidzoo.agents import load, onnx_agent
from bidzoo.agents.networks.perceptron import Network
from bidzoo.envs import make_game
from bidzoo.play.frontends.export.samples import sample_decisions
from bidzoo.play.frontends.export.writing import export

HERE = Path(__file__).parent


def unless(present, reason):
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def node():
    """Runs Node with these arguments and JSON on its input, and gives what it prints."""
    unless(shutil.which("node"), "node is not on the PATH")

    def run(*arguments, given=None, cwd=HERE):
        done = subprocess.run(
            ["node", *arguments], input=json.dumps(given), capture_output=True, encoding="utf-8", cwd=cwd
        )
        assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]
        return done.stdout

    return run


@pytest.fixture(scope="session")
def npm_packages(node):
    unless((HERE / "node_modules").is_dir(), "run `npm ci` in tests/export")
    return HERE / "node_modules"


class Exported:
    """An agent with its exports, each made when it is first needed."""

    def __init__(self, spec, game, folder):
        self.spec, self.game, self.folder = spec, game, folder
        self.agent = load(spec, game.name, **game.options.as_json())

    @functools.cached_property
    def module(self):
        return export(self.spec, self.game, self.folder / "bot.mjs")[0]

    @functools.cached_property
    def onnx(self):
        return export(self.spec, self.game, self.folder / "bot.onnx")[0]

    @functools.cached_property
    def cases(self):
        return sample_decisions(self.agent, 1000, seed=1)


@pytest.fixture(scope="session")
def shipped(tmp_path_factory):
    @functools.cache
    def find(game, players, level, rules):
        return Exported(
            level,
            make_game(game, **{"players": players} | json.loads(rules)),
            tmp_path_factory.mktemp("shipped"),
        )

    # With every argument given, so that one agent has one key in the cache.
    return lambda game, players=3, level="champion", rules="{}": find(game, players, level, rules)


@pytest.fixture
def untrained(tmp_path):
    """A network of random weights for any rules. It reads every column, and some twice."""

    def make(game, hidden=(24,)):
        rng, size = np.random.default_rng(0), game.observation_size
        columns = np.concatenate([np.arange(size), rng.integers(size, size=20)])
        sizes = [len(columns), *hidden, game.action_count]
        layers = tuple(
            (rng.normal(0, inputs**-0.5, (inputs, outputs)), rng.normal(0, 0.1, outputs))
            for inputs, outputs in itertools.pairwise(sizes)
        )
        scale, offset, ceiling = (rng.uniform(0, most, len(columns)) for most in (8, 1, 3))
        model = Network(columns, scale, offset, ceiling, layers).to_onnx(size)
        onnx_agent.describe(model, game)
        (tmp_path / "mine.onnx").write_bytes(model.SerializeToString())
        return Exported(str(tmp_path / "mine.onnx"), game, tmp_path)

    return make


@pytest.fixture(scope="session")
def ask_module(node):
    return lambda exported, cases: json.loads(node("ask_module.js", exported.module, given=cases))
