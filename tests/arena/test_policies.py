"""ONNX files and Python agents from strangers."""

import os
import pickle
import subprocess
import sys

import numpy as np
import onnx
import pytest

from bidzoo.agents import load
from bidzoo.agents.onnx_agent import MAX_BYTES
from bidzoo.envs import make_game
from bidzoo.envs.positions import position_of
from bidzoo.eval.arena.schedule import pack_of
from bidzoo.eval.arena.store import open_store

from .hosting import PATIENT, UNTRIED, arena, games, graph, sql, write

DUEL = make_game("paper_auction", players=2)
ONE_DUEL = ["random", "--rule", "players=2", "--deals", 1]
NEVER_ENDS = """
    forever = Constant <value = int64 {9000000000000000000}> ()
    go = Constant <value = bool {1}> ()
    probabilities = Loop (forever, go, even)
    <body = again (int64 n, bool on, float[N, 31] x) => (bool still, float[N, 31] y) {
        still = Identity (on)
        y = Relu (x)
    }>"""
HOARDS = """
    rows = Shape <end = 1> (action_mask)
    width = Constant <value_ints = [1000000000]> ()
    size = Concat <axis = 0> (rows, width)
    hoard = ConstantOfShape (size)
    nothing = ReduceSum (hoard, axes)
    probabilities = Add (even, nothing)"""


def write_policy(folder, body, seen=None):
    (folder / "entry.onnx").write_bytes(graph(DUEL, body, seen))
    return folder / "entry.onnx"


@pytest.mark.parametrize(
    ("body", "kind", "limits"),
    [
        ("probabilities = Neg (even)", "garbled", PATIENT),
        (NEVER_ENDS, "timeout", ["--limit", "move_seconds=0.1"]),
        pytest.param(
            HOARDS,
            "crash",
            PATIENT,
            marks=[pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="no limit")],
        ),
    ],
    ids=["not probabilities", "never ends", "hoards memory"],
)
def test_a_misbehaving_graph_forfeits(db, tmp_path, body, kind, limits):
    assert arena(db, write_policy(tmp_path, body), *ONE_DUEL, *limits, "--no-trial") == 0
    assert sql(db, "SELECT fault, count(*) FROM games GROUP BY fault") == [(kind, 2)]


@pytest.mark.slow
def test_a_graph_that_never_ends_costs_the_others_in_its_process_nothing(db, tmp_path, ranked):
    (tmp_path / "fine.onnx").write_bytes(graph(DUEL, "probabilities = Identity (even)"))
    entrants = f"stuck={write_policy(tmp_path, NEVER_ENDS)}", f"fine={tmp_path}/fine.onnx"
    assert arena(db, *entrants, *ONE_DUEL, "--limit", "move_seconds=1", "--no-trial") == 0
    assert {name: entry["faults"] for name, entry in ranked(db).items()} == {
        "stuck": 4,
        "fine": 0,
        "random": 0,
    }


@pytest.mark.slow
def test_a_file_plays_in_its_own_process_as_it_would_in_ours(db, tmp_path):
    file = tmp_path / "easy.onnx"
    file.write_bytes(load("easy", "paper_auction").content)
    assert arena(db, file, "paced", "--deals", 20, "--seed", 1, *PATIENT) == 0
    assert arena(tmp_path / "trusted.db", "easy", "paced", "--deals", 20, "--seed", 1) == 0
    assert games(db) == games(tmp_path / "trusted.db")


def test_the_wrong_shape_is_refused(db, tmp_path, refused):
    entry = write_policy(tmp_path, "probabilities = Identity (even)", seen=3)
    assert "must have a float32 tensor observation" in refused(arena(db, entry, *ONE_DUEL))
    assert not db.exists()


@pytest.mark.slow
def test_external_data_is_refused(db, tmp_path, refused):
    model = onnx.load(write_policy(tmp_path, "probabilities = Add (even, bias)"))
    model.graph.initializer.append(onnx.numpy_helper.from_array(np.zeros(31, np.float32), "bias"))
    onnx.save(model, tmp_path / "entry.onnx", save_as_external_data=True, size_threshold=0)
    assert "weights in another file" in refused(arena(db, tmp_path / "entry.onnx", *ONE_DUEL))


def test_a_file_that_is_too_large_is_refused(db, tmp_path, refused):
    (tmp_path / "entry.onnx").touch()
    os.truncate(tmp_path / "entry.onnx", MAX_BYTES + 1)
    assert "larger than the limit" in refused(arena(db, tmp_path / "entry.onnx", *ONE_DUEL))


class MakesFolder:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return os.mkdir, (self.path,)


@pytest.mark.parametrize(
    "name", ["entry.pkl", "entry.zip", "entry.npz", pytest.param("entry.onnx", marks=pytest.mark.slow)]
)
def test_nothing_is_unpickled(db, tmp_path, refused, name):
    (tmp_path / name).write_bytes(pickle.dumps(MakesFolder(str(tmp_path / "unpickled"))))
    assert "entry" in refused(arena(db, tmp_path / name, *ONE_DUEL))
    assert not (tmp_path / "unpickled").exists()


MODULE = """
from bidzoo.envs import make_game

GAME = make_game("paper_auction", players=2)
OPENINGS = [GAME.observe(GAME.deal(seed), 0, True)["observation"] for seed in range(50)]
FATAL = max(OPENINGS, key=lambda seen: seen[GAME.observation_names.index("prize")])

def policy(observations, masks):
    print("thinking")
    assert not (observations == FATAL).all(axis=1).any()
    return masks / masks.sum(axis=1, keepdims=True)
"""


def test_a_module_runs_apart_and_forfeits_only_the_games_in_which_it_fails(db, tmp_path, monkeypatch):
    """It fails when a game opens with the largest prize, and with it the call for all the others."""
    monkeypatch.chdir(write(tmp_path, {"stranger.py": MODULE}))
    assert arena(db, "a=stranger:policy", *ONE_DUEL, "--deals", 30, "--seed", 1, *UNTRIED) == 0
    with open_store(db) as store:
        season, sides = store.season(), store.entrants()
    seeds = season.seeds(range(30), pack_of(season, *sides)).tolist()
    doomed = [deal for deal, seed in enumerate(seeds) if position_of(DUEL, DUEL.deal(seed))["prize"] == 5]
    assert 0 < len(doomed) < 15
    assert sql(db, "SELECT deal FROM games WHERE fault > ''") == [
        (deal,) for deal in doomed for _ in range(2)
    ]
    assert len(games(db)) == 60
    assert "stranger" not in sys.modules


def test_a_graph_of_ours_compiles_nothing_in_its_first_move():
    """That takes longer than a move may, so on a fresh install honest entries would be unfit."""
    code = """
from bidzoo.agents.networks.compiled import machine
from bidzoo.agents.outside.program.policy_host import Host
from bidzoo.agents.shipped import FOLDER

host, content = Host(), (FOLDER / "paper_auction" / "easy.onnx").read_bytes()
host.handle({"game": "paper_auction", "rules": {}}, b"")
host.handle({"key": 0, "name": "easy", "module": "", "keep": []}, content)
loaded = machine.run.signatures
host.handle({"key": 0, "rows": 1}, bytes(4 * host.game.observation_size) + bytes([1] * 31))
assert machine.run.signatures == loaded != []
"""
    subprocess.run([sys.executable, "-c", code], check=True)
