"""The compiled runner, against onnxruntime."""

import copy

import numpy as np
import onnxruntime
import pytest
from onnx import numpy_helper

from bidzoo.agents import load
from bidzoo.agents.networks.compiled import translate, translated
from bidzoo.agents.networks.graph import BATCH, Graph
from bidzoo.agents.onnx_agent import OnnxAgent
from bidzoo.agents.playing import play_out
from bidzoo.envs import InputError, make_game

GAME = make_game("paper_auction")
FORMULAS = {
    "exp": lambda x: (x * 20).exp().minimum(1e30),
    "log": lambda x: x.abs().log().maximum(-200) + (x * 20).exp().maximum(1e-30).minimum(1e30).log(),
    "tanh": lambda x: x.tanh() + (x * 100).tanh() + x.sigmoid(),
    "steps": lambda x: x.floor() + x.sign() + (x > 1) * 2.0 + (x < 0) * 4.0 + x.eq(0) * 8.0 + x.clamp(-1, 2),
    "not a number": lambda x: x.minimum(x.sqrt()) + x.maximum((x + 1).sqrt().take([1, 2, 3, 4, 5, 0], 1)),
    "folds": lambda x: x.softmax(1) + x.amax(1, True) + (-x).relu().sqrt().sum(1, True),
    "products": lambda x: (
        x @ x.graph.constant(np.tri(6)) + (_square(x) @ x.reshape(BATCH, 2, 3)).reshape(BATCH, 6)
    ),
    "from the left": lambda x: (x.graph.constant(np.tri(6)) @ x.permute(1, 0)).permute(1, 0),
}


def _square(x):
    return x.take([[0, 1], [5, 2]], 1)


def by_onnxruntime(model, output, observations, masks):
    inputs = {"observation": observations, "action_mask": masks.astype(np.float32)}
    return onnxruntime.InferenceSession(model.SerializeToString()).run([output], inputs)[0]


def real_decisions(agent, games):
    seen = []

    def decide(ply):
        seen.append(ply.seen())
        return agent.sample(*seen[-1], np.random.default_rng(len(seen)))

    play_out(agent.game, np.arange(games), decide)
    return [np.concatenate(part) for part in zip(*seen, strict=True)]


@pytest.mark.parametrize("name", FORMULAS)
def test_each_operation_agrees_with_onnxruntime(name):
    graph = Graph()
    x = graph.input("observation", GAME.observation_size).take(range(6), 1)
    graph.input("action_mask", GAME.action_count)
    for _ in range(40):  # a small graph would be left to onnxruntime
        x = -x
    model = graph.model({"y": FORMULAS[name](x)})
    values = np.random.default_rng(0).normal(0, 2, (100, GAME.observation_size)).astype(np.float32)
    values[:10] = values[:10].round()
    masks, answers = np.ones((100, GAME.action_count), np.int8), np.empty((100, 6), np.float32)
    translated(model, "y", GAME, 6).run(values, masks, np.arange(100), answers)
    np.testing.assert_allclose(answers, by_onnxruntime(model, "y", values, masks), rtol=2e-6, atol=2e-6)


@pytest.mark.parametrize(
    ("game", "players", "games"),
    [("presidency", 3, 3), ("presidency", 4, 2), ("presidency", 6, 2), ("paper_auction", 5, 40)],
)
def test_champions_agree_with_onnxruntime_and_no_row_depends_on_another(game, players, games):
    agent = load("champion", game, players=players)
    assert translated(agent.model, "probabilities", agent.game, agent.game.action_count)
    seen, masks = real_decisions(agent, games)
    chances = agent.probabilities(seen, masks)
    np.testing.assert_allclose(chances, by_onnxruntime(agent.model, "probabilities", seen, masks), atol=1e-5)
    for rows in (slice(7, 8), slice(None, None, -3)):
        assert np.array_equal(agent.probabilities(seen[rows], masks[rows]), chances[rows])


def test_a_graph_that_cannot_be_translated_is_left_to_onnxruntime():
    agent = load("easy", "paper_auction", players=5)
    model, decisions = agent.model, real_decisions(agent, 2)
    relu = next(node for node in model.graph.node if node.op_type == "Relu")
    relu.op_type = "LeakyRelu"
    changed = OnnxAgent(agent.game, "mine", model.SerializeToString())
    assert np.array_equal(
        changed.probabilities(*decisions), by_onnxruntime(model, "probabilities", *decisions)
    )
    relu.op_type = "Unheard"
    with pytest.raises(InputError, match="mine cannot be run"):
        OnnxAgent(agent.game, "mine", model.SerializeToString())


def node_of(model, operator):
    return next(node for node in model.graph.node if node.op_type == operator)


def with_constant(model, operator, change):
    names = [node.input[1] for node in model.graph.node if node.op_type == operator]
    tensor = next(each for each in model.graph.initializer if each.name in names)
    tensor.CopyFrom(numpy_helper.from_array(change(numpy_helper.to_array(tensor)), tensor.name))


DAMAGE = {
    "a sum of one": lambda model: node_of(model, "Add").input.pop(),
    "another domain": lambda model: setattr(node_of(model, "Relu"), "domain", "mine"),
    "a fixed batch": lambda model: setattr(
        model.graph.input[0].type.tensor_type.shape.dim[0], "dim_value", 1
    ),
    "another output": lambda model: setattr(model.graph.output[0], "name", "observation"),
    "whole weights": lambda model: with_constant(model, "MatMul", lambda weights: weights.astype(np.int8)),
    "too few weights": lambda model: with_constant(model, "MatMul", lambda weights: weights[1:]),
    "an index beyond": lambda model: with_constant(model, "Gather", lambda places: places + 10**6),
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_graph_is_refused_as_onnxruntime_would(damage):
    agent = load("easy", "paper_auction", players=5)
    decisions, model = real_decisions(agent, 1), copy.deepcopy(agent.model)
    DAMAGE[damage](model)
    with pytest.raises(InputError, match="mine"):
        OnnxAgent(agent.game, "mine", model.SerializeToString()).probabilities(*decisions)


def _empty_but_wide(x):
    wide = x.graph.node("Reshape", [x.take([], 1), x._whole([0, 2**31])], (0, 2**31), allowzero=1)
    return wide @ x.graph.constant(np.zeros((2**31, 0)))


GREEDY = {
    "gather": lambda x: x.take([[0] * 1000], 1).take([0] * 100_000, 1),
    "concat": lambda x: x.graph.cat([x.take([0] * 100_000, 1)] * 1000, 1),
    "empty": _empty_but_wide,
}


@pytest.mark.parametrize("name", GREEDY)
def test_a_small_graph_cannot_make_the_translation_take_much_memory(name):
    graph = Graph()
    x = graph.input("observation", 1)
    graph.input("action_mask", 1)
    model = graph.model({"y": x + graph.node("Identity", [GREEDY[name](x)], (BATCH, 1))})
    with pytest.raises(ValueError, match="empty or too large"):
        translate(model, "y", (1, 1, 1))


def test_arrays_of_other_shapes_never_reach_a_program():
    agent = load("easy", "paper_auction", players=5)
    seen, masks = real_decisions(agent, 1)
    for arrays in ((seen[:1], masks), (seen[:, 1:], masks), (seen, masks[:, 1:])):
        with pytest.raises(ValueError, match="must be as many"):
            agent.run(*arrays)
