import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy import stats

from bidzoo.agents import load_for
from bidzoo.agents.networks.perceptron import Network
from bidzoo.agents.onnx_agent import describe
from bidzoo.envs import InputError
from bidzoo.eval.benchmark import measure
from bidzoo.train import compare, train
from bidzoo.train.league.members import EXPLOITERS_OWN
from bidzoo.train.runs import curve
from bidzoo.train.runs.comparison import lead, over_seeds
from bidzoo.train.runs.folder import RunFolder

RULES = {"tokens": 9, "prizes": [1], "max_rebids": 0}
VARIANTS = {"score": {"reward": "score"}, "history": {"history": True}, "four": {"players": 4}}


@pytest.fixture
def make_run(tiny, tmp_path):
    """A run whose agent always bids `bid`, and whose curve rises to a tenth of that."""

    def make(name, seed, bid, done=1000, rules=RULES, **settings):
        config, folder = tiny(steps=1000, seed=seed, rules=rules, **settings), RunFolder(tmp_path / name)
        folder.path.mkdir(parents=True)
        folder.record_launch(config, None, 0)
        layer = np.zeros((1, config.game.action_count)), 50 * np.eye(config.game.action_count)[bid]
        network = Network(np.zeros(1), np.ones(1), np.zeros(1), np.ones(1), (layer,))
        describe(model := network.to_onnx(config.game.observation_size), config.game)
        folder.write(folder.agent, model.SerializeToString())
        shares = [(steps, {"random": bid * steps / 1e4, EXPLOITERS_OWN: 0.9}) for steps in (100 + seed, done)]
        points = [curve.Point(steps, 1, share) for steps, share in shares]
        folder.write(folder.curve_table, curve.as_csv(points, config.game))
        return folder.path

    return make


@pytest.fixture
def study(make_run, tmp_path):
    for seed in range(3):
        make_run(f"low/seed_{seed}", seed, 1 + seed, entropy=0.1, threads=1 + seed)
        make_run(f"high/seed_{seed}", seed, 6 + seed, entropy=0.2)
    return tmp_path / "low", tmp_path / "high"


def test_the_intervals_are_students_and_welchs():
    first, second = np.array([0.4, 0.45, 0.41]), np.array([0.3, 0.5, 0.38, 0.33])
    student, welch = stats.ttest_1samp(first, 0), stats.ttest_ind(first, second, equal_var=False)
    for ours, theirs in ((over_seeds(first), student), (lead(first, second), welch)):
        assert (ours["low"], ours["high"]) == pytest.approx(tuple(theirs.confidence_interval()))
    assert over_seeds(first[:1]) == {"mean": 0.4, "low": None, "high": None}


def test_runs_are_grouped_by_their_settings_and_measured(bidzoo, study, tiny):
    report = bidzoo.json("compare", *study, study[0] / "seed_1", "--against", "random", "--games", 90)
    low, high = report["groups"]
    assert (low["settings"], high["settings"]) == ({"entropy": 0.1}, {"entropy": 0.2})
    game = tiny(rules=RULES).game
    agents = [load_for(study[1] / f"seed_{seed}", game) for seed in range(3)]
    shares = np.array([measure(game, agent, load_for("random", game), 90).win_share for agent in agents])
    assert [run["win_share"] for run in high["runs"]] == shares.tolist()
    assert high["win_share"] == high["against"]["random"] == over_seeds(shares, 0, 1)
    assert high["lead_over_first"]["low"] > 0
    assert low["curve"][0]["steps"] == 102
    assert high["curve"][-1] == pytest.approx({"steps": 1000, **over_seeds(np.array([0.6, 0.7, 0.8]), 0, 1)})
    assert report["cross_play"] == {"names": ["A", "B"], "win_share": [[0.5, 0], [1, 0.5]]}


def test_it_prints_and_draws(bidzoo, study, make_run, tmp_path):
    make_run("odd", 0, 4, start="[red]$\\oops$\x1b.onnx")
    printed = bidzoo("compare", *study, tmp_path / "odd", "--games", 3, "--picture", tmp_path / "all.png").out
    assert all(words in printed for words in ("entropy=0.2", "0.700 (0.452-0.948)", "Cross-play", "[red]$"))
    assert "\x1b" not in printed
    assert Image.open(tmp_path / "all.png").width > 1000
    agent = study[0] / "seed_0/agent.onnx"
    assert "would replace the input" in bidzoo.refusal("compare", *study, "--picture", agent)
    assert "png, svg, pdf" in bidzoo.refusal("compare", *study, "--picture", tmp_path / "all.doc")


def test_copies_and_unfinished_runs_do_not_count_as_seeds(study, make_run, tmp_path):
    shutil.copytree(study[0] / "seed_0", study[0] / "seed_0 copy")
    make_run("low/seed_3", 3, 4, done=500)
    (make_run("low/seed_4", 4, 5) / "agent.onnx").unlink()
    report = compare([study[0]], ["random"], games=3)
    assert [(len(group["runs"]), group["finished"]) for group in report["groups"]] == [(3, True), (1, False)]
    for note, words in zip(report["notes"], ("unfinished", "no agent", "the very agent"), strict=True):
        assert words in note


def test_runs_under_other_rules_meet_only_if_they_can(bidzoo, make_run, tiny, tmp_path):
    plain = make_run("plain", 0, 1)
    others = [make_run(name, 0, 2, rules=RULES | rule) for name, rule in VARIANTS.items()]
    report = compare([plain, *others[:2]], ["random"], games=3)
    assert [group["settings"] for group in report["groups"]][2] == {"reward": "win", "history": True}
    assert not report["own_rules"]
    assert compare([plain, others[1]], ["random"], games=3, own_rules=True)["own_rules"]
    all_pay = make_run("all_pay", 0, 2, rules=RULES | {"payment": "all"})
    apart = bidzoo.json(
        "compare", plain, others[2], all_pay, "--games", 12, "--picture", tmp_path / "all.png"
    )
    assert (apart["own_rules"], apart["fair_share"], "players" in apart["rules"]) == (True, None, False)
    assert [group["self_play"]["revenue"]["mean"] for group in apart["groups"]] == [1, 2, 6]
    assert apart["cross_play"]["win_share"][1] == [None, 0.25, None]
    assert "each group under its own rules" in bidzoo("compare", plain, others[2], "--games", 3).out
    with pytest.raises(InputError, match="made for tokens"):
        compare([plain, all_pay], rules={"tokens": 5})
    RunFolder(others[0]).record_launch(tiny("presidency"), None, 0)
    with pytest.raises(InputError, match="runs of one game"):
        compare([plain, others[0]])


def test_a_run_is_grouped_by_what_it_did_whatever_its_config_file_says(tiny, tmp_path):
    for seed, steps in enumerate((200, 200, 100)):
        train(tiny(steps=steps, seed=seed, opponents="random"), tmp_path / f"seed_{seed}")
    train(tiny(steps=200, seed=2, opponents="random"), tmp_path / "seed_2", resume=True)
    (tmp_path / "seed_1/config.toml").write_text(tiny(steps=50, entropy=1).as_toml())
    report = compare([tmp_path], ["random"], games=3)
    assert [len(group["runs"]) for group in report["groups"]] == [3]
    assert [note.split()[0][-6:] for note in report["notes"] if "another length" in note] == ["seed_2"]


def test_a_stored_run_of_format_1_is_compared(bidzoo):
    (group,) = bidzoo.json("compare", Path(__file__).with_name("format_1"), "--games", 3)["groups"]
    assert group["win_share"]["low"] is None


def test_what_is_no_run_is_named(bidzoo, study, tmp_path):
    assert "no run at" in bidzoo.refusal("compare", tmp_path / "nothing")
    assert "holds no run" in bidzoo.refusal("compare", study[0] / "seed_0/curve.csv")
    (study[0] / "seed_0/curve.csv").write_text("steps;seconds\n1;2\n")
    assert "curve.csv is not as its run wrote it" in bidzoo.refusal("compare", study[0])
