import json
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest

from bidzoo.agents import load, load_for
from bidzoo.agents.shipped import FOLDER, LEVELS
from bidzoo.envs import Batch, InputError
from bidzoo.envs.paper_auction_v0 import PaperAuction

CHAMPION = FOLDER / "paper_auction_3p" / "champion.onnx"


def opening(agent):
    return Batch(agent.game, 5).reset(1)[:2]


@pytest.mark.parametrize("players", [3, 4])
@pytest.mark.parametrize("game", ["paper_auction", "presidency"])
def test_every_level_ships_small_and_plays_legally(game, players):
    for level in LEVELS:
        agent = load(level, game, players=players)
        observations, masks = opening(agent)
        chances = agent.probabilities(observations, masks)
        np.testing.assert_allclose(chances.sum(axis=1), 1, atol=1e-5)
        assert not chances[masks == 0].any()
        assert len(agent.content) <= 1_000_000


def test_a_level_loads_under_other_rules_and_a_game_without_levels_says_so():
    for agent in (load("champion", "paper_auction", players=5), load("easy", "presidency", players=2)):
        np.testing.assert_allclose(agent.probabilities(*opening(agent)).sum(axis=1), 1, atol=1e-5)
    with pytest.raises(InputError, match="needs the game's shipped agents, and goofspiel has none"):
        load("champion", "goofspiel")


@pytest.mark.parametrize(
    ("game", "rules", "cause"),
    [
        ("presidency", {}, "plays 'paper_auction', not 'presidency'"),
        ("paper_auction", {"players": 4}, "made for players=3, but this game has players=4"),
        ("paper_auction", {"max_rebids": 1}, "made for max_rebids=3, but this game has max_rebids=1"),
    ],
)
def test_a_file_for_other_rules_is_refused_with_what_differs(game, rules, cause):
    with pytest.raises(InputError, match=cause):
        load(CHAMPION, game, **rules)


def test_the_reward_is_no_part_of_an_agents_rules():
    assert load(CHAMPION, "paper_auction", reward="score").game.options.reward == "score"


@pytest.mark.parametrize(
    ("change", "cause"),
    [({"version": 1}, "version 1"), ({"format": 2}, "format 2"), ({"rules": 0}, "its rules")],
)
def test_a_file_from_another_release_is_refused(tmp_path, change, cause):
    model = onnx.load(CHAMPION)
    model.metadata_props[0].value = json.dumps(json.loads(model.metadata_props[0].value) | change)
    onnx.save(model, tmp_path / "agent.onnx")
    with pytest.raises(InputError, match=cause):
        load(tmp_path, "paper_auction")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("empty.onnx", b"", "not a bidzoo agent; `bidzoo.train.save_agent"),
        ("cut.onnx", CHAMPION.read_bytes()[:5000], "damaged"),
        ("text.onnx", b"hello, world", "not an ONNX file"),
        ("model.zip", b"PK", "as ONNX files, and `bidzoo.train.save_agent"),
        ("missing.onnx", None, "No such file"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_gets_one_sentence(bidzoo, tmp_path, name, content, cause):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    assert cause in bidzoo.refusal("eval", "paper_auction", tmp_path / name)


def test_a_typo_gets_the_nearest_name():
    with pytest.raises(InputError, match="did you mean 'champion'"):
        load("champoin", "presidency")


def test_a_network_survives_a_pickle_and_samples_as_its_generator_says():
    agent = load("champion", "paper_auction")
    twin, (observations, masks) = pickle.loads(pickle.dumps(agent)), opening(agent)
    seen = {"observation": observations[0], "action_mask": masks[0]}
    assert [agent.act(seen, np.random.default_rng(seed)) for seed in range(9)] == [
        twin.act(seen, np.random.default_rng(seed)) for seed in range(9)
    ]


def test_a_users_function_plays_and_its_faults_are_named(tmp_path, monkeypatch):
    Path(tmp_path, "my_bidders.py").write_text(
        "def even(observations, masks):\n    return masks / masks.sum(axis=1, keepdims=True)\n"
        "def greedy(observations, masks):\n    return masks\n"
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    even = load("my_bidders:even", "paper_auction")
    np.testing.assert_allclose(even.probabilities(*opening(even)), 1 / 31, rtol=1e-6)
    with pytest.raises(InputError, match="did not answer with probabilities"):
        load("my_bidders:greedy", "paper_auction").probabilities(*opening(even))
    with pytest.raises(InputError, match="absent"):
        load("my_bidders:absent", "paper_auction")


def test_playing_a_champion_needs_no_torch_and_sends_no_telemetry():
    script = (
        "import os, sys; del os.environ['ORT_DISABLE_TELEMETRY']; import bidzoo.agents, bidzoo.cli.eval;"
        "assert 'onnxruntime' not in sys.modules and os.environ['ORT_DISABLE_TELEMETRY'] == '1';"
        "bidzoo.agents.load('champion', 'presidency'); assert 'torch' not in sys.modules"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_a_game_need_not_be_registered_to_have_agents():
    class Variant(PaperAuction):
        name = "variant"

    assert load_for("random", Variant()).game.name == "variant"
