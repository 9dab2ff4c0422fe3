import numpy as np
import onnx
import onnxruntime
import pytest
import torch

from bidzoo.agents.networks.graph import BATCH, Graph
from bidzoo.agents.networks.graph_facts import GraphFacts
from bidzoo.envs import Batch, make_game

FORMULAS = {
    "arithmetic": lambda x: (1 - x) * 2 + 3 / (x.abs() + 1) - (-x) / 4,
    "functions": lambda x: x.relu().sqrt() + x.tanh().exp().log() + x.floor() * x.sign(),
    "limits": lambda x: x.clamp(-0.5, 1).maximum(x * x).minimum(2 - x),
    "comparisons": lambda x: (x > 0) * x + (x <= 1) * 2.0 + (x >= 1) * 4.0 + (x < 0) * 8.0 + x.eq(1) * 16.0,
    "reductions": lambda x: (x.softmax(-1) - x.amax(1, True) + x.sum(-1, True)).sum(1),
    "shapes": lambda x: x.reshape(BATCH, 2, 3).permute(0, 2, 1) @ x.split([4, 2], -1)[0].reshape(BATCH, 2, 2),
}


def run(model, **inputs):
    onnx.checker.check_model(model, full_check=True)
    return onnxruntime.InferenceSession(model.SerializeToString()).run(None, inputs)[0]


@pytest.mark.parametrize("name", FORMULAS)
def test_a_formula_means_the_same_in_a_graph_as_in_torch(name):
    values, graph = np.arange(-12, 12, dtype=np.float32).reshape(4, 6) / 4, Graph()
    model = graph.model({"y": FORMULAS[name](graph.input("x", 6))})
    np.testing.assert_allclose(run(model, x=values), FORMULAS[name](torch.from_numpy(values)), atol=1e-5)


def test_a_graph_holds_nothing_twice_and_nothing_unused():
    graph = Graph()
    x = graph.input("x", 1)
    (x + 5).exp()
    model = graph.model({"y": (x + 1) * (x + 1)})
    assert ([node.op_type for node in model.graph.node], len(model.graph.initializer)) == (["Add", "Mul"], 1)


def test_facts_come_back_exactly_in_the_games_units():
    game = make_game("paper_auction", tokens=[997, 13, 1], prizes=[7])
    facts, (observations, masks, *_) = GraphFacts(game), Batch(game, 2).reset(0)
    model = facts.graph.model({"y": facts.graph.cat([facts.seats("{}.tokens"), facts["prize"]], 0)})
    found = run(model, observation=observations, action_mask=masks.astype(np.float32))
    assert found.T.tolist() == [[997, 13, 1, 7]] * 2
