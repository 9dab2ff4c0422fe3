"""Games in progress that earlier releases saved go on."""

import ast
import json
from pathlib import Path

import numpy as np
import pytest

from bidzoo.envs import Batch, make_game

from .playing import legal_batch, refusal

RELEASED = Path(__file__).parents[1] / "released"


def saved_batches(run):
    with np.load(RELEASED / run / "checkpoints/latest.npz") as arrays:
        outline = json.loads(arrays["outline"].tobytes())
        config, trainer = outline["config"], outline["trainer"]
        for room in trainer.get("rooms", [trainer]):
            rules = json.loads(room["rules"]) if "rules" in room else config["rules"]
            record = np.lib.format.descr_to_dtype(ast.literal_eval(room["games_layout"]))
            yield make_game(config["game"], **rules), arrays[room["games"]["$array"]].view(record)


@pytest.mark.parametrize(
    "run",
    ["15ef045/run_paper_auction", "15ef045/run_presidency", "549a956/run_general", "549a956/run_presidency"],
)
def test_they_go_on_as_their_positions_do(run):
    for game, states in saved_batches(run):
        restored, twin, rng = Batch(game, len(states)), Batch(game, len(states)), np.random.default_rng(0)
        step = restored.restore(states)
        assert all((restored.states[name] == states[name]).all() for name in ("seed", "seat", "choice"))
        twin.reset(positions=[restored.position(row) for row in range(len(states))])
        for _ in range(60):
            actions = legal_batch(step, rng)
            step = restored.step(actions)
            assert all(map(np.array_equal, step, twin.step(actions)))


def test_records_that_lack_a_field_which_the_rules_need_are_refused():
    batch = Batch(make_game("presidency"), 2)
    batch.reset(seed=0)
    fewer = batch.states[[name for name in batch.states.dtype.names if name != "hand"]]
    assert "must be the records of a batch" in refusal(batch.restore, fewer)
