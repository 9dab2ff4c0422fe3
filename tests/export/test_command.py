"""`bidzoo export`, and the formats that it writes."""

import json
import shutil
from pathlib import Path

import numpy as np
import onnx
import pytest

from bidzoo.agents import load
from bidzoo.envs import make_game
from bidzoo.envs.positions import state_from
from bidzoo.play.frontends.export.samples import sample_decisions
from bidzoo.play.frontends.export.writing import export

STORED = Path(__file__).parent / "format_1"


def metadata_of(path):
    return {entry.key: json.loads(entry.value) for entry in onnx.load(path).metadata_props}


@pytest.mark.parametrize(
    ("flags", "written"),
    [
        (["--format", "js", "--out", "bot.js"], {"bot.js", "bot.d.ts"}),
        (["--out", "new/bot.v2.mjs"], {"new/bot.v2.mjs", "new/bot.v2.d.mts"}),
        (["--format", "ONNX", "--out", "bot.onnx"], {"bot.onnx", "bot.vectors.json"}),
    ],
)
def test_writes_the_file_and_its_companion(tmp_path, monkeypatch, bidzoo, flags, written):
    monkeypatch.chdir(tmp_path)
    told = bidzoo.json("export", "paper_auction", "easy", "--rule", "players=4", *flags)
    assert {file["path"] for file in told["files"]} == written
    assert {str(path) for path in Path().rglob("*") if path.is_file()} == written


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["expert", "--out", "a.mjs"], "expert is not a trained network, so it has no weights to export"),
        (["random", "--out", "a.onnx"], "`bidzoo serve paper_auction random`"),
        (["champion", "--format", "js", "--out", "a.onnx"], "must end in .mjs or .js"),
        (["champion", "--out", "a"], "must end in .mjs or .js or .onnx"),
        (["champion", "--format", "wasm", "--out", "a.js"], "Unknown format 'wasm'"),
        (["absent.onnx", "--out", "a.js"], "absent.onnx cannot be read"),
    ],
)
def test_refusals_name_the_cause_and_write_nothing(tmp_path, monkeypatch, bidzoo, arguments, cause):
    monkeypatch.chdir(tmp_path)
    assert cause in bidzoo.refusal("export", "paper_auction", *arguments)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("game", ["paper_auction", "presidency"])
def test_onnx_describes_itself_and_its_vectors_hold(shipped, game):
    exported = shipped(game)
    onnx.checker.check_model(exported.onnx, full_check=True)
    told, agent = metadata_of(exported.onnx), load(exported.onnx, game)
    assert told["observation_names"] == exported.game.observation_names
    vectors = json.loads(exported.onnx.with_suffix(".vectors.json").read_text())
    assert all(
        vectors[name] == told[name] for name in ("observation_names", "observation_scales", "action_names")
    )
    if game == "presidency":
        assert vectors["board"]["ME"] == {"name": "Maine", "votes": 4, "neighbours": ["NH"]}
    cases = vectors["cases"]
    assert len(cases) == 64
    for case in cases:
        seen = exported.game.observe(state_from(exported.game, case["view"], 0), case["seat"], asked=True)
        assert np.array_equal(seen["observation"], np.float32(case["observation"]))
        chances = agent.probabilities(seen["observation"][None], seen["action_mask"][None])[0]
        assert chances == pytest.approx(case["probabilities"], abs=1e-6)
        facts = dict(
            zip(told["observation_names"], seen["observation"] * told["observation_scales"], strict=True)
        )
        for name, action in case["legal"].items():
            verb, _, what = told["action_names"][action].partition(" ")
            if what.startswith("lowest_bid+"):
                assert float(name[4:]) == pytest.approx(facts["lowest_bid"] + float(what.partition("+")[2]))
            elif verb == "pick":
                assert name.startswith("pick ")
                assert facts[f"{what}.votes"] > 0
            else:
                assert name == told["action_names"][action]


def test_a_run_folder_brings_its_rules(tmp_path, bidzoo):
    (tmp_path / "run").mkdir()
    shutil.copy(STORED / "tiny.onnx", tmp_path / "run/agent.onnx")
    bidzoo("export", "paper_auction", tmp_path / "run", "--out", tmp_path / "bot.mjs")
    assert '"rules":{"players":2,"tokens":[2,2],"prizes":[1,2]' in (tmp_path / "bot.mjs").read_text("utf-8")
    command = tmp_path / "run", "--out", tmp_path / "bot.mjs"
    assert "was made for tokens=[2, 2]" in bidzoo.refusal(
        "export", "paper_auction", *command, "--rule", "tokens=3"
    )
    assert "plays 'paper_auction', not 'presidency'" in bidzoo.refusal("export", "presidency", *command)


def test_an_agent_made_without_history_reads_the_views_of_a_game_with_it(untrained, ask_module, tmp_path):
    made = untrained(make_game("presidency", states=["CO", "UT", "WY", "NM", "AZ"]))
    agent = load(made.spec, "presidency", states=made.game.options.states, history=True)
    made.module = export(made.spec, agent.game, tmp_path / "bot.mjs")[0]
    cases = sample_decisions(agent, 30)
    for case, answer in zip(cases, ask_module(made, cases), strict=True):
        wanted = {name: case["probabilities"][action] for name, action in case["legal"].items()}
        assert answer["probabilities"] == pytest.approx(wanted, abs=1e-5)


@pytest.mark.parametrize(
    ("out", "cause"),
    [
        ("mine.onnx", "that would replace the input"),
        ("new/../mine.onnx", "cannot write"),
        ("link.onnx", "that would replace the input"),
        ("folder.mjs", "it is a folder"),
        ("mine.onnx/bot.mjs", "there is no folder"),
        ("arena.mjs", "that is a database"),
        ("other.onnx", "The companion of --out cannot write other.vectors.json, because that is a replay"),
    ],
)
def test_no_file_of_another_s_is_replaced(tmp_path, monkeypatch, bidzoo, out, cause):
    monkeypatch.chdir(tmp_path)
    shutil.copy(STORED / "tiny.onnx", "mine.onnx")
    Path("link.onnx").symlink_to("mine.onnx")
    Path("folder.mjs").mkdir()
    Path("arena.mjs").write_bytes(b"SQLite format 3\0")
    Path("other.vectors.json").write_text('{"kind": "bidzoo replay"}')
    before = {path: path.is_file() and path.read_bytes() for path in Path().iterdir()}
    assert cause in bidzoo.refusal("export", "paper_auction", "mine.onnx", "--out", out)
    assert {path: path.is_file() and path.read_bytes() for path in Path().iterdir()} == before


def test_format_1_is_still_read_and_written(tmp_path, bidzoo):
    """The stored file is an export, so exporting it again must change nothing that a frontend relies on."""
    rules = ["--rule", "players=2", "--rule", "tokens=2", "--rule", "prizes=1,2"]
    again = tmp_path / "tiny.onnx"
    bidzoo("export", "paper_auction", STORED / "tiny.onnx", *rules, "--out", again)
    assert metadata_of(again) == metadata_of(STORED / "tiny.onnx")
    stored, written = (
        json.loads((folder / "tiny.vectors.json").read_text()) for folder in (STORED, tmp_path)
    )
    assert written["rules"].items() >= stored["rules"].items()
    assert all(written[name] == stored[name] for name in stored.keys() - {"cases", "rules"})
    assert written["cases"][0].keys() == stored["cases"][0].keys()


def test_the_module_gives_the_stored_vectors(node, tmp_path):
    stored = json.loads((STORED / "tiny.vectors.json").read_text())
    game = make_game(stored["game"], **stored["rules"])
    module, _ = export(str(STORED / "tiny.onnx"), game, tmp_path / "tiny.mjs")
    answers = json.loads(node("ask_module.js", module, given=stored["cases"]))
    for case, answer in zip(stored["cases"], answers, strict=True):
        wanted = {name: case["probabilities"][action] for name, action in case["legal"].items()}
        assert answer["probabilities"] == pytest.approx(wanted, abs=stored["tolerance"])
