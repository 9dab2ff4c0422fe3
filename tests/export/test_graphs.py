"""The module runs any graph of the operators that it knows as onnxruntime does, and refuses the others."""

import json
import re

import numpy as np
import onnx
import onnx.parser
import pytest

from bidzoo.agents import load, onnx_agent
from bidzoo.envs import make_game
from bidzoo.play.frontends.export import javascript, packing
from bidzoo.play.frontends.export.samples import sample_decisions
from bidzoo.play.frontends.export.writing import export

RULES = {"players": 2, "tokens": 5, "prizes": [1, 2]}  # 14 observed values and 6 actions
FLAGS = ["--rule", "players=2", "--rule", "tokens=5", "--rule", "prizes=1,2"]
EVERY_OPERATOR = """
    square = Constant<value = int64[3] {0, 7, -1}>()
    flat = Constant<value = int64[2] {-1, 6}>()
    last = Constant<value_ints = [-1]>()
    places = Constant<value = int64[2, 3] {0, -1, 4, 4, 7, 2}>()
    wide = Constant<value = int64[3] {1, 3, 2}>()
    half = Constant<value_float = 0.5>()
    tiny = Constant<value = double {1e-9}>()
    precise = Cast<to = 11>(observation)
    nudged = Add(precise, tiny)
    nudge = Sub(nudged, precise)
    ratio = Div(nudge, tiny)
    ones = Cast<to = 1>(ratio)
    seen = Mul(observation, ones)
    picked = Gather<axis = -1>(seen, places)
    pairs = Reshape(seen, square)
    most = ReduceMax<axes = [1]>(pairs)
    spread = Expand(most, wide)
    turned = Transpose<perm = [0, 2, 1]>(picked)
    mixed = MatMul(turned, picked)
    again = MatMul(mixed, spread)
    column = MatMul(again, pair)
    rows = ReduceSum<keepdims = 0>(mixed, last)
    joined = Concat<axis = -1>(column, rows)
    a = Flatten(again)
    b = Gemm<transB = 1, alpha = 0.5, beta = 2.0>(seen, weights, biases)
    c = Softmax<axis = 1>(turned)
    d = Reshape(c, flat)
    above = Greater(a, b)
    below = Less(joined, half)
    signs = Sign(b)
    same = Equal(signs, action_mask)
    other = Not(same)
    e = Where(above, d, b)
    f = Where(below, e, joined)
    g = Cast<to = 1>(other)
    h = Clip(f, , half)
    i = Tanh(h)
    j = Neg(b)
    k = Relu(j)
    l = Abs(b)
    m = Sqrt(l)
    n = Exp(i)
    o = Add(n, m)
    p = Log(o)
    q = Floor(b)
    r = Max(q, g, p)
    s = Min(r, k)
    t = Add(s, p)
    logits = Identity(t)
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
    for name, shape in {"weights": (6, 14), "biases": (6,), "pair": (2,)}.items():
        model.graph.initializer.append(onnx.numpy_helper.from_array(np.float32(rng.normal(size=shape)), name))
    model.graph.node[-6].doc_string = "the last layer"
    onnx_agent.describe(model, make_game("paper_auction", **RULES))
    onnx.save(model, path)
    return load(path, "paper_auction", **RULES)


def test_every_operator_agrees_with_onnxruntime(tmp_path, node):
    agent = write_agent(tmp_path / "all.onnx", EVERY_OPERATOR)
    assert {each.op_type for each in agent.model.graph.node} == {*packing.OPERATORS, "Constant"}
    module, _ = export(str(tmp_path / "all.onnx"), agent.game, tmp_path / "all.mjs")
    cases = sample_decisions(agent, 60)
    for case, answer in zip(cases, json.loads(node("ask_module.js", module, given=cases)), strict=True):
        wanted = {name: case["probabilities"][action] for name, action in case["legal"].items()}
        assert answer["probabilities"] == pytest.approx(wanted, abs=1e-6)


def test_the_export_and_the_module_know_the_same_operators():
    table = (javascript.SOURCES / "operators.js").read_text("utf-8").partition("OPERATORS = {")[2]
    assert set(re.findall(r"^  ([A-Z]\w+)[:(]", table, re.MULTILINE)) == packing.OPERATORS


def test_another_layer_is_named(tmp_path, bidzoo):
    write_agent(tmp_path / "mine.onnx", "x = Gemm<transB = 1>(observation, weights) logits = Elu(x)")
    command = "export", "paper_auction", tmp_path / "mine.onnx", "--out"
    assert "The layer 'the last layer' of mine uses Elu" in bidzoo.refusal(*command, tmp_path / "a.mjs")
    assert [path.name for path in tmp_path.iterdir()] == ["mine.onnx"]
    bidzoo(*command, tmp_path / "a.onnx")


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
