"""Graphs that users bring: what the module runs, what it refuses, and what the ONNX export keeps."""

import json

import numpy as np
import onnx
import onnx.parser
import pytest

from bidzoo.agents import load, onnx_agent
from bidzoo.agents.networks.graph import Graph
from bidzoo.agents.networks.outputs import with_critic
from bidzoo.envs import make_game
from bidzoo.play.frontends.export.samples import sample_decisions
from bidzoo.play.frontends.export.writing import export

RULES = {"players": 2, "tokens": 5, "prizes": [1, 2]}  # 14 observed values and 6 actions
FLAGS = ["--rule", "players=2", "--rule", "tokens=5", "--rule", "prizes=1,2"]
LINEAR = "x = Gemm<transB = 1>(observation, weights)"
INDEX = """
    half = Constant<value_float = 0.5>()
    rich = Greater(observation, half)
    flags = Cast<to = 7>(rich)
    index = ReduceMax<keepdims = 0, axes = [1]>(flags)
"""
ENDING = """
    odds = Softmax(logits)
    allowed = Mul(odds, action_mask)
    across = Constant<value_ints = [1]>()
    total = ReduceSum(allowed, across)
    probabilities = Div(allowed, total)
"""


def write_agent(path, nodes, stateful=False):
    state, after = (", float[N, 6] state", ", float[N, 6] next_state") if stateful else ("", "")
    model = onnx.parser.parse_model(f"""
        <ir_version: 8, opset_import: ["": 15]>
        policy (float[N, 14] observation, float[N, 6] action_mask{state})
            => (float[N, 6] probabilities{after}) {{ {nodes} {ENDING} }}
    """)
    rng = np.random.default_rng(0)
    for name, shape in {"weights": (6, 14)}.items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(np.float32(rng.normal(size=shape)), name))
    model.graph.node[-6].doc_string = "the last layer"
    onnx_agent.describe(model, make_game("paper_auction", **RULES))
    onnx.save(model, path)
    return load(path, "paper_auction", **RULES)


def test_an_index_may_depend_on_the_observation(tmp_path, node):
    nodes = f"""{INDEX} last = Constant<value_ints = [1]>()
        count = ReduceSum<keepdims = 0>(flags, last) three = Constant<value_int = 3>()
        row = Div(count, three) turned = Transpose(weights) chosen = Gather(turned, row)
        {LINEAR} logits = Add(x, chosen)"""
    agent = write_agent(tmp_path / "a.onnx", nodes)
    module, _ = export(str(tmp_path / "a.onnx"), agent.game, tmp_path / "a.mjs")
    cases = sample_decisions(agent, 30)
    for case, answer in zip(cases, json.loads(node("ask_module.js", module, given=cases)), strict=True):
        wanted = {name: case["probabilities"][action] for name, action in case["legal"].items()}
        assert answer["probabilities"] == pytest.approx(wanted, abs=1e-6)


@pytest.mark.parametrize(
    ("nodes", "cause"),
    [
        ("logits = Selu(x)", "The layer 'the last layer' of mine uses Selu"),
        (
            f"{INDEX} some = Softmax(x) y = ReduceSum(some, index) logits = Add(x, y)",
            "ReduceSum with sizes that",
        ),
        (
            f"{INDEX} y = Expand(half, index) logits = Add(x, y)",
            "Expand with sizes that depend on the observation",
        ),
        ("y = Cast<to = 10>(x) logits = Cast<to = 1>(y)", "numbers of the type float16"),
        (
            f"big = Constant<value_int = {2**60}>() y = Cast<to = 1>(big) logits = Add(x, y)",
            "53 bits",
        ),
    ],
)
def test_what_the_module_cannot_run_is_named(nodes, cause, tmp_path, bidzoo):
    write_agent(tmp_path / "mine.onnx", f"{LINEAR} {nodes}")
    command = "export", "paper_auction", tmp_path / "mine.onnx", "--out"
    assert cause in bidzoo.refusal(*command, tmp_path / "a.mjs")
    assert [path.name for path in tmp_path.iterdir()] == ["mine.onnx"]


def test_a_graph_that_gives_no_probabilities_throws(tmp_path, node):
    agent = write_agent(tmp_path / "a.onnx", f"{LINEAR} y = Abs(x) z = Neg(y) logits = Log(z)")
    module, _ = export(str(tmp_path / "a.onnx"), agent.game, tmp_path / "a.mjs")
    with pytest.raises(AssertionError, match="did not answer with probabilities"):
        node("ask_module.js", module, given=[{"view": {"prize": 1}, "seat": 0}])


def test_a_critic_is_kept_in_the_onnx_export_and_left_out_of_the_module(tmp_path):
    agent = write_agent(tmp_path / "a.onnx", f"{LINEAR} logits = Tanh(x)")
    plain = export(str(tmp_path / "a.onnx"), agent.game, tmp_path / "a.mjs")[0].read_bytes()
    graph = Graph()
    critic = graph.model({"value": graph.input("observation", 14) @ graph.constant(np.ones((14, 1)))})
    onnx.save(with_critic(agent.model, critic), tmp_path / "a.onnx")
    assert export(str(tmp_path / "a.onnx"), agent.game, tmp_path / "a.mjs")[0].read_bytes() == plain
    file, vectors = export(str(tmp_path / "a.onnx"), agent.game, tmp_path / "b.onnx")
    cases = json.loads(vectors.read_text())["cases"]
    seen = np.float32([case["observation"] for case in cases])
    assert load(file, "paper_auction", **RULES).values(seen) == pytest.approx(seen.sum(axis=1))
    assert [case["expected_payoff"] for case in cases] == pytest.approx(seen.sum(axis=1))


def test_an_agent_with_a_state_exports_as_onnx_alone(tmp_path, bidzoo):
    nodes = "x = Gemm<transB = 1>(observation, weights) logits = Add(x, state) next_state = Tanh(logits)"
    write_agent(tmp_path / "mine.onnx", nodes, stateful=True)
    command = "export", "paper_auction", tmp_path / "mine.onnx", *FLAGS, "--out"
    assert "has a state, which the module cannot keep" in bidzoo.refusal(*command, tmp_path / "a.mjs")
    bidzoo(*command, tmp_path / "a.onnx")
    exported = load(tmp_path / "a.onnx", "paper_auction", **RULES)
    vectors = json.loads((tmp_path / "a.vectors.json").read_text())
    cases = {
        name: np.float32([case[name] for case in vectors["cases"]])
        for name in ("observation", "action_mask", "state", "next_state", "probabilities")
    }
    chances, after = exported.run_with_state(cases["observation"], cases["action_mask"], cases["state"])
    assert vectors["state_size"] == 6
    assert cases["state"][1:].all()
    np.testing.assert_allclose(chances, cases["probabilities"], atol=1e-6)
    np.testing.assert_allclose(after, cases["next_state"], atol=1e-6)
