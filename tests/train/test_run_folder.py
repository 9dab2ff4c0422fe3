"""A run replaces its own files and no others."""

import shutil

import numpy as np
import pytest
from torch.utils.tensorboard import SummaryWriter

from bidzoo.envs import InputError
from bidzoo.train import Config, train
from bidzoo.train.runs import curve, seeds


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != ".bidzoo.lock")
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def put(path, content=b"mine"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


def answers_nan(observations, masks):
    return np.full(masks.shape, np.nan)


@pytest.fixture
def quick(tiny, monkeypatch):
    monkeypatch.setattr(curve, "as_picture", lambda *_: b"Software\0Matplotlib")  # most of a tiny run's time
    return lambda steps=100, **more: tiny(steps=steps, **{"opponents": "random", "start": "random", **more})


@pytest.fixture
def run(quick, tmp_path, tmp_path_factory):
    finished = tmp_path_factory.getbasetemp() / "finished_run"
    if not finished.exists():
        train(quick(), finished)
    return shutil.copytree(finished, tmp_path / "all/seed_0")


@pytest.fixture
def no_cluster(monkeypatch):
    monkeypatch.setattr(seeds, "check_ray", lambda address: None)
    monkeypatch.setattr(seeds, "map_on_ray", lambda address, work, parcels, cpus: map(work, parcels))


@pytest.mark.parametrize("overwrite", [False, True])
@pytest.mark.parametrize(
    "name",
    [
        *("checkpoints/my_model.pt", "checkpoints/latest.npz", "checkpoints", "tensorboard/PPO_1"),
        *("config.toml", "agent.onnx", "curve.csv", "curve.png", "benchmark.json", "launches.toml"),
    ],
)
def test_a_folder_of_somebody_elses_files_is_refused(quick, tmp_path, name, overwrite):
    put(tmp_path / name)
    with pytest.raises(InputError, match=name):
        train(quick(), tmp_path, overwrite=overwrite)
    assert contents(tmp_path) == {name: b"mine"}


@pytest.mark.parametrize("flag", ["--overwrite", "--resume"])
def test_a_config_of_ones_own_is_no_run(bidzoo, quick, tmp_path, flag):
    text = f"# My study\n{quick().as_toml()}".encode()
    put(tmp_path / "config.toml", text)
    bidzoo.refusal("train", "--config", tmp_path / "config.toml", "--out", tmp_path, flag)
    assert contents(tmp_path) == {"config.toml": text}


@pytest.mark.parametrize("ray", [None, "cluster:1"])
def test_overwriting_leaves_what_the_run_did_not_write(quick, run, no_cluster, ray):
    old = contents(run)
    for name in ("checkpoints/my_model.pt", "checkpoints/step_5.onnx", "tensorboard/PPO_1/log", ".a.partial"):
        put(run / name)
    put(run / "checkpoints/best.onnx", old["agent.onnx"])
    with SummaryWriter(run / "tensorboard", filename_suffix=".mine") as writer:
        writer.add_scalar("loss", 1, 1)
    mine = {name: content for name, content in contents(run).items() if name not in old}
    list(seeds.train_seeds(quick(entropy=0.5), run.parent, [0], overwrite=True, ray=ray))
    new = contents(run)
    assert mine.items() <= new.items()
    assert not any(name in new for name in old if name.startswith("tensorboard"))
    assert new["launches.toml"].count(b"[[launch]]") == 1
    assert Config.load(run / "config.toml").settings.entropy == 0.5
    assert not any("kept" in name for name in new)


@pytest.mark.parametrize("how", ["overwrite", "resume"])
@pytest.mark.parametrize("name", ["agent.onnx", "benchmark.json", "curve.csv"])
def test_a_file_put_in_the_place_of_the_runs_is_refused(quick, run, name, how):
    put(run / name)
    before = contents(run)
    with pytest.raises(InputError, match=f"{name} is in the way"):
        train(quick(200), run, **{how: True})
    assert contents(run) == before


def test_a_link_to_another_runs_agent_is_not_written_through(quick, run, tmp_path):
    (run / "agent.onnx").rename(tmp_path / "other.onnx")
    (run / "agent.onnx").symlink_to(tmp_path / "other.onnx")
    with pytest.raises(InputError, match="in the way"):
        train(quick(200), run, resume=True)


@pytest.mark.parametrize("ray", [None, "cluster:1"])
def test_an_edited_config_is_kept_beside_the_new_one(quick, run, no_cluster, ray):
    edited = b"# Promising\n" + (run / "config.toml").read_bytes()
    put(run / "config.toml", edited)
    ((_, status),) = seeds.train_seeds(quick(200), run.parent, [0], resume=True, ray=ray)
    assert (run / "config.kept_1.toml").read_bytes() == edited
    assert Config.load(run / "config.toml").steps == 200 <= status.steps
    assert (run / "launches.toml").read_text().count("[[launch]]") == 2


def test_a_file_that_arrives_during_the_run_is_kept(quick, tmp_path):
    train(quick(), tmp_path, on_progress=lambda _: put(tmp_path / "agent.onnx"))
    assert (tmp_path / "agent.kept_1.onnx").read_bytes() == b"mine" != (tmp_path / "agent.onnx").read_bytes()


def test_a_finished_run_without_its_checkpoints_does_not_start_over(bidzoo, run):
    shutil.rmtree(run / "checkpoints")
    before = contents(run.parent)
    assert "latest.npz is missing" in bidzoo.refusal("train", "--out", run, "--resume", "--steps", 500)
    assert "latest.npz is missing" in bidzoo.refusal(
        "train", "--out", run.parent, "--resume", "--seeds", 1, 0
    )
    assert contents(run.parent) == before


@pytest.mark.parametrize("setting", ["start", "opponents"])
@pytest.mark.parametrize("name", ["", "agent.onnx", "checkpoints/../agent.onnx", "checkpoints/step_*"])
def test_an_agent_that_the_new_run_learns_from_is_not_overwritten(quick, run, setting, name):
    config, before = quick(**{setting: str(next(run.glob(name)) if name else run)}), contents(run.parent)
    with pytest.raises(InputError, match="--overwrite would remove"):
        train(config, run, overwrite=True)
    with pytest.raises(InputError, match="--overwrite would remove"):
        list(seeds.train_seeds(config, run.parent, [1, 0], overwrite=True))
    assert contents(run.parent) == before


def test_an_opponent_that_fails_at_once_costs_no_run(quick, run):
    before = contents(run)
    with pytest.raises(InputError, match="probabilities"):
        train(quick(opponents=f"{__name__}:answers_nan"), run, overwrite=True)
    assert contents(run) == before


def test_overwriting_from_the_runs_own_config_and_stopping_keeps_the_config(quick, run):
    def stop(status):
        raise KeyboardInterrupt

    before = contents(run)
    with pytest.raises(KeyboardInterrupt):
        train(Config.load(run / "config.toml"), run, overwrite=True, on_progress=stop)
    train(Config.load(run / "config.toml"), run, resume=True)
    assert contents(run)["agent.onnx"] == before["agent.onnx"]
