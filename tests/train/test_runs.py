import csv
import itertools
import json
import shutil
import signal
import subprocess
import sys
import time
import tomllib
from pathlib import Path

import numpy as np
import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from bidzoo.agents import load
from bidzoo.envs import GAMES, InputError
from bidzoo.train import Config, train
from bidzoo.train.league.settings import Settings
from bidzoo.train.league.trainer import Trainer
from bidzoo.train.runs import curve
from bidzoo.train.runs.checkpoint import read_checkpoint
from bidzoo.train.runs.folder import RunFolder
from bidzoo.train.runs.results import RunResult

RELEASED = Path(__file__).parents[1] / "released"


def agent_in(folder):
    return (folder / "agent.onnx").read_bytes()


def stop_halfway(status):
    if status.progress > 0.5:
        raise KeyboardInterrupt


@pytest.fixture
def config_file(tiny, tmp_path):
    path = tmp_path / "tiny.toml"
    path.write_text(tiny(steps=600).as_toml())
    return path


@pytest.fixture(autouse=True)
def no_picture(monkeypatch):
    """Each checkpoint draws the curve, which takes longer than a tiny rollout. Child processes still do."""
    monkeypatch.setattr(curve, "as_picture", lambda *_: b"Software\0Matplotlib")


def test_a_run_is_a_folder_that_repeats(bidzoo, config_file, tmp_path, monkeypatch):
    monkeypatch.undo()
    first, again = tmp_path / "first", tmp_path / "again"
    report = bidzoo.json(
        "train", "paper_auction", "--config", config_file, "--out", first, "--seed", 7, "--games", 3
    )
    assert report["steps"] >= 600
    assert "proportional" in [row["against"] for row in report["results"]]
    (launch,) = tomllib.loads((first / "launches.toml").read_text())["launch"]
    assert "--seed 7" in launch["command"]
    assert launch["versions"]["torch"]
    assert (
        int(list(csv.DictReader((first / "curve.csv").read_text().splitlines()))[-1]["steps"])
        == report["steps"]
    )
    assert (first / "curve.png").read_bytes().startswith(b"\x89PNG")
    assert {"train/value_loss", "win_share/exploiter's own"} <= set(
        EventAccumulator(str(first / "tensorboard")).Reload().Tags()["scalars"]
    )

    assert "Win share" in bidzoo("train", "--config", first / "config.toml", "--out", again, "--games", 3).out
    assert agent_in(first) == agent_in(again)


@pytest.mark.parametrize("game", GAMES)
def test_a_resumed_run_gives_the_same_agent_as_an_unbroken_one(tiny, tmp_path, game):
    train(tiny(game, steps=700), tmp_path / "unbroken")
    with pytest.raises(KeyboardInterrupt):
        train(tiny(game, steps=700, checkpoint_seconds=0), tmp_path / "broken", on_progress=stop_halfway)
    assert agent_in(tmp_path / "broken") != agent_in(tmp_path / "unbroken")
    train(tiny(game, steps=700), tmp_path / "broken", resume=True)
    assert agent_in(tmp_path / "broken") == agent_in(tmp_path / "unbroken")
    assert tomllib.loads((tmp_path / "broken/launches.toml").read_text())["launch"][1]["from_step"] > 350


def test_a_killed_run_resumes(bidzoo, tiny, config_file, tmp_path):
    out = tmp_path / "killed"
    command = "train", "--config", config_file, "--set", "checkpoint_seconds=0", "--out", out
    with subprocess.Popen([sys.executable, "-m", "bidzoo.cli", *command]) as process:
        while not (out / "agent.onnx").exists() and process.poll() is None:
            time.sleep(0.02)
        process.kill()
    bidzoo("train", "--out", out, "--resume", "--set", "checkpoint_seconds=30", "--games", 3)
    assert 0 < tomllib.loads((out / "launches.toml").read_text())["launch"][1]["from_step"] < 600
    train(tiny(steps=600), tmp_path / "unbroken")
    assert agent_in(out) == agent_in(tmp_path / "unbroken")


def test_ctrl_c_says_how_to_go_on(bidzoo, config_file, tmp_path, monkeypatch):
    command = "train", "--config", config_file, "--set", "checkpoint_seconds=0", "--out", tmp_path / "run"
    with monkeypatch.context() as patch:  # in the middle of writing a checkpoint's files
        patch.setattr(curve, "as_csv", lambda *_: signal.raise_signal(signal.SIGINT))
        assert "the same command with --resume" in bidzoo(*command, code=130).err
    assert bidzoo.json(*command, "--resume", "--games", 3)["steps"] == 600


def test_a_run_is_never_overwritten_unasked(bidzoo, config_file, tmp_path):
    out = tmp_path / "run"
    command = "train", "--config", config_file, "--out", out, "--games", 3
    bidzoo(*command)
    before = agent_in(out)
    (out / "notes.txt").write_text("mine")
    assert "already holds a run" in bidzoo.refusal(*command, "--seed", 1)
    assert "has seed=0" in bidzoo.refusal(*command, "--seed", 1, "--resume")
    assert "'nobody'" in bidzoo.refusal(*command, "--overwrite", "--set", "opponents=nobody")
    assert "needs its memory" in bidzoo.refusal(*command, "--overwrite", "--set", "opponents=adaptive")
    with RunFolder(out).lock():
        assert "Another process" in bidzoo.refusal(*command, "--overwrite")
    assert agent_in(out) == before
    bidzoo(*command, "--seed", 1, "--overwrite")
    assert agent_in(out) != before
    assert (out / "notes.txt").read_text() == "mine"


def test_a_run_stopped_before_its_first_checkpoint_starts_again(tiny, tmp_path):
    with pytest.raises(KeyboardInterrupt):
        train(tiny(steps=300), tmp_path, on_progress=stop_halfway)
    assert train(tiny(steps=300), tmp_path, resume=True).steps >= 300


@pytest.mark.parametrize("length", [("--steps", 100), ("--minutes", 0.001), ("--config", "short.toml")])
def test_a_run_is_not_given_a_length_that_it_has_passed(bidzoo, tiny, tmp_path, monkeypatch, length):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(time, "perf_counter", itertools.count().__next__)
    Path("short.toml").write_text(tiny(steps=299).as_toml())
    train(tiny(steps=300), "run")
    before = {path: path.read_bytes() for path in RunFolder(Path("run")).files()}
    assert "already made 300 decisions" in bidzoo.refusal("train", "--out", "run", "--resume", *length)
    assert {path: path.read_bytes() for path in RunFolder(Path("run")).files()} == before


def test_runs_that_are_resumed_without_a_length_keep_their_own(bidzoo, tiny, tmp_path):
    for seed, steps in enumerate((150, 400)):
        with pytest.raises(KeyboardInterrupt):
            train(tiny(steps=steps, seed=seed), tmp_path / f"seed_{seed}", on_progress=stop_halfway)
    endless = tmp_path / "endless.toml"
    endless.write_text(tiny().as_toml().replace("steps = 1500", ""))
    resume = "train", "--resume", "--games", 3
    assert bidzoo.json(*resume, "--out", tmp_path / "seed_0", "--config", endless)["steps"] == 150
    assert bidzoo.json(*resume, "--out", tmp_path, "--seeds", 1)["runs"][0]["steps"] == 400
    train(tiny(steps=200), tmp_path / "seed_0", resume=True)
    assert not (tmp_path / "seed_0/benchmark.json").exists()


def test_the_settings_are_listed_with_the_games_values(bidzoo):
    assert bidzoo.json("train", "presidency", "--settings", "--set", "pull=0.3")["kl_coef"] == 0.3
    assert "self_tables" in bidzoo("train", "private_values", "--settings").out
    assert all(field.description for schema in (Config, Settings) for field in schema.model_fields.values())
    assert "--out" in bidzoo.refusal("train", "presidency")


def test_a_passed_length_that_a_release_stored_is_read_as_the_real_one(tmp_path):
    folder = RunFolder(shutil.copytree(RELEASED / "549a956/run_general", tmp_path / "run"))
    with np.load(folder.checkpoint) as stored:
        arrays = dict(stored)
    outline = json.loads(arrays["outline"].tobytes())
    steps, outline["config"]["steps"] = outline["config"]["steps"], 5
    np.savez(folder.checkpoint, **arrays | {"outline": np.frombuffer(json.dumps(outline).encode(), np.uint8)})
    assert RunResult.read(folder.path).config.steps == steps


def test_a_damaged_checkpoint_is_named(tiny, tmp_path):
    train(tiny(steps=100), tmp_path)
    checkpoint = RunFolder(tmp_path).checkpoint
    checkpoint.write_bytes(checkpoint.read_bytes()[:9000])
    with pytest.raises(InputError, match="is damaged"):
        train(tiny(steps=100), tmp_path, resume=True)


def test_a_stored_run_of_format_1_opens_and_goes_on(bidzoo, tmp_path):
    out = shutil.copytree(Path(__file__).with_name("format_1"), tmp_path / "run")
    assert load(out, "paper_auction", tokens=3, prizes=[1, 2]).network().layers
    stored = read_checkpoint(RunFolder(out).checkpoint)["trainer"]["learners"][0]["steps"]
    assert bidzoo.json("train", "--out", out, "--resume", "--steps", 600, "--games", 3)["steps"] >= 600
    assert tomllib.loads((out / "launches.toml").read_text())["launch"][-1]["from_step"] == stored > 0


@pytest.mark.parametrize("path", sorted(RELEASED.glob("*/run_*")), ids=lambda path: "/".join(path.parts[-2:]))
def test_a_released_run_keeps_its_games_in_progress_and_its_open_decisions(path):
    run = read_checkpoint(RunFolder(path).checkpoint)
    trainer = Trainer(Config.read(run["config"]), checkpoint=run["trainer"])
    stored = run["trainer"]["learners"][0]["open_decisions"]["actions"]
    assert trainer.learner.trajectories.state()["actions"].tolist() == stored.tolist()
    assert trainer.rooms.restore(run["trainer"])


@pytest.mark.parametrize("cores", [1, pytest.param(2, marks=pytest.mark.slow)])
def test_several_seeds_give_what_each_would_alone(bidzoo, tiny, config_file, tmp_path, monkeypatch, cores):
    monkeypatch.setattr("bidzoo.train.runs.seeds.available_cores", lambda: cores)
    report = bidzoo.json(
        "train", "--config", config_file, "--out", tmp_path / "all", "--seeds", 3, 4, "--games", 3
    )
    assert [run["training_seed"] for run in report["runs"]] == [3, 4]
    train(tiny(steps=600, seed=4), tmp_path / "alone")
    assert (
        agent_in(tmp_path / "all/seed_4") == agent_in(tmp_path / "alone") != agent_in(tmp_path / "all/seed_3")
    )
    assert report["comparison"]["cross_play"]["names"] == ["seed 3", "seed 4"]
    assert Config.load(tmp_path / "all/seed_3/config.toml").seed == 3


def test_a_run_too_short_to_imitate_its_start_says_so(bidzoo, config_file, tmp_path):
    printed = bidzoo("train", "--config", config_file, "--out", tmp_path / "all", "--seeds", 1, "--games", 3)
    assert "too short to finish imitating" in printed.err
    assert printed.out.index("Win share") < printed.out.index("over seeds") < printed.out.index("too short")
    scratch = "--out", tmp_path / "scratch", "--set", "start=scratch", "--games", 3
    assert not bidzoo.json("train", "--config", config_file, *scratch)["still_imitating"]
