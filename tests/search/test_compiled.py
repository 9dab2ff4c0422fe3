"""The compiled runner, against onnxruntime."""

import numpy as np
import onnxruntime
import pytest

from bidzoo.agents import load
from bidzoo.agents.networks.compiled import translated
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
