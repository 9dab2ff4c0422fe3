"""The module's interpreter against onnxruntime, on every tensor of small random graphs."""

import json
import math

import numpy as np
import onnxruntime
import pytest
from onnx import TensorProto, helper, numpy_helper

from bidzoo.envs import make_game
from bidzoo.play.frontends.export import javascript, packing

GAME = make_game("paper_auction", players=2, tokens=5, prizes=[1, 2])
TRIALS = 3
TYPES = [np.float32, np.float32, np.float64, np.int64, np.int32, np.bool_]
# Runtimes round these differently, which a later Floor or Equal would turn into a whole step.
ROUNDED = packing.LAYERS - {"Gemm", "MatMul", "Relu"} | {"Exp", "Log", "Erf", "Pow", "ReduceLogSumExp"}
PAIRS = {"Add", "Sub", "Mul", "Div", "Pow", "Min", "Max"} | packing.LOGIC - {"Not", "Where"}
RUNNER = """
import { readFileSync } from "node:fs";
const answers = JSON.parse(readFileSync(0, "utf8")).map(([graph, trials]) => {
  STEPS.length = 0;
  const { observation, actionMask, probabilities } = build(graph);
  return trials.map(([seen, mask]) => {
    observation.values.set(seen);
    actionMask.values.set(mask);
    for (const step of STEPS) step();
    return [...probabilities.values];
  });
});
console.log(JSON.stringify(answers));
"""


def model_of(nodes, constants, inputs, outputs, opset):
    ports = [
        helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(value.dtype), value.shape)
        for name, value in inputs.items()
    ]
    stored = [numpy_helper.from_array(value, name) for name, value in constants.items()]
    graph = helper.make_graph(
        nodes, "g", ports, list(map(helper.make_empty_tensor_value_info, outputs)), stored
    )
    return helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", opset)])


class RandomGraph:
    """Grows by guessing a node, which it keeps if onnxruntime accepts it."""

    def __init__(self, seed):
        self.rng, self.opset = np.random.default_rng(seed), [15, 18][seed % 2]
        sizes = {"observation": GAME.observation_size, "action_mask": GAME.action_count}
        self.values = {
            name: [self.numbers((1, size), np.float32) for _ in range(TRIALS)] for name, size in sizes.items()
        }
        self.inputs, self.usable = dict(self.values), list(sizes)
        self.nodes, self.constants, self.results = [], {}, []
        self.add("Reshape", ["action_mask", self.whole([2, 1, 3])])
        self.add("Reshape", ["observation", self.whole([2, 7])])
        for source, kind in zip(
            self.usable[1:], (TensorProto.BOOL, TensorProto.INT64, TensorProto.INT64), strict=True
        ):
            self.add("Cast", [source], to=kind)

    def pick(self, choices):
        return choices[self.rng.integers(len(choices))]

    def numbers(self, shape, dtype):
        return np.asarray(self.rng.integers(-10, 11, shape) / 4).astype(dtype)

    def constant(self, value):
        self.constants[name := f"c{len(self.constants)}"] = value
        self.values[name] = [value] * TRIALS
        return name

    def whole(self, numbers):
        return self.constant(np.array(numbers, np.int64))

    def like(self, shape, dtype):
        """A tensor of the graph if one fits, or else a constant."""
        fitting = [
            name
            for name in self.usable
            if (self.values[name][0].shape, self.values[name][0].dtype) == (shape, dtype)
        ]
        return (
            self.pick(fitting)
            if fitting and self.pick([0, 1, 1])
            else self.constant(self.numbers(shape, dtype))
        )

    def guess(self, operator):
        rng, pick, whole = self.rng, self.pick, self.whole
        truths = [name for name in self.usable if self.values[name][0].dtype == bool]
        x = pick(truths if operator in ("Not", "And", "Or") else self.usable)
        shape, dtype = self.values[x][0].shape, self.values[x][0].dtype
        rank, flag = len(shape), lambda: int(rng.integers(2))
        axes = [int(axis) - rank * flag() for axis in rng.permutation(rank)[: rng.integers(1, 3)]]
        axis, length = (axes[0], shape[axes[0]]) if axes else (0, 1)

        def thinner(kind=dtype):
            return self.like(tuple(pick([size, size, 1]) for size in shape[rng.integers(rank + 1) :]), kind)

        def indices(of_shape):
            """They depend on the inputs, and may count from the end."""
            source = self.like(of_shape, np.int64) if of_shape is not None else pick(self.usable)
            cast = self.add("Cast", [source], to=TensorProto.INT64)
            return cast and self.add("Clip", [cast, whole(-length), whole(length - 1)])

        def ends():
            return whole([pick([*range(-4, 5), 2**31 - 1, 2**63 - 1, -(2**63)]) for _ in axes])

        if operator == "ReduceLogSumExp" and dtype.kind != "f":  # the module throws on it
            return
        if operator in PAIRS:
            more = [thinner()] if operator in ("Min", "Max") and flag() else []
            other = thinner()
            if operator == "Div" and not all(value.all() for value in self.values[other]):
                return
            self.add(operator, [x, other, *more] if flag() or operator == "Div" else [other, x, *more])
        elif operator.startswith("Reduce"):
            some = axes if pick([0, 1, 1]) else []
            if operator == "ReduceSum" or self.opset == 18:
                idle = flag() if operator != "ReduceLogSumExp" else 0
                self.add(operator, [x, whole(some)], keepdims=flag(), noop_with_empty_axes=idle)
            else:
                self.add(operator, [x], keepdims=flag(), **{"axes": some} if some else {})
        elif operator in ("ArgMax", "ArgMin"):
            self.add(operator, [x], axis=axis, keepdims=flag(), select_last_index=flag())
        elif operator in ("Softmax", "LogSoftmax", "Flatten"):
            self.add(operator, [x], **{"axis": axis} if flag() else {})
        elif operator in ("Elu", "LeakyRelu"):
            self.add(operator, [x], **{"alpha": 0.3} if flag() else {})
        elif operator == "Cast":
            self.add(operator, [x], to=helper.np_dtype_to_tensor_dtype(np.dtype(pick(TYPES))))
        elif operator == "Clip":
            self.add(operator, [x, *(self.like((), dtype) if flag() else "" for _ in "ab")])
        elif operator == "Where":
            self.add(operator, [self.like(shape, np.bool_), thinner(), x])
        elif operator == "Gemm" and rank == 2:
            left, right = flag(), flag()
            weights = self.like((shape[1 - left], 3)[:: 1 - 2 * right], dtype)
            biases = [self.like(pick([(), (3,), (shape[left], 1)]), dtype)] * flag()
            scales = {"alpha": pick([1.0, 0.5]), "beta": pick([1.0, 2.0, 0.0])}
            self.add(operator, [x, weights, *biases], transA=left, transB=right, **scales)
        elif operator == "MatMul" and rank:
            terms = shape[-1]
            self.add(operator, [x, self.like(pick([(terms,), (terms, 2), (2, 1, terms, 3)]), dtype)])
        elif operator == "LayerNormalization":
            weights = [self.like(shape[axis:], dtype) for _ in range(1 + flag())]
            self.add(operator, [x, *weights], axis=axis, epsilon=0.01)
        elif operator == "BatchNormalization":
            weights = [self.constant(abs(self.numbers(shape[1:2], dtype))) for _ in range(4)]
            self.add(operator, [x, *weights], epsilon=0.01)
        elif operator.startswith("Gather"):
            alike = tuple(pick([size, 1]) for size in shape)
            if found := indices(pick([None, (), (2, 2)]) if operator == "Gather" else alike):
                self.add(operator, [x, found], axis=axis)
        elif operator == "Concat":
            self.add(operator, [x, self.like(shape, dtype), x][: rng.integers(1, 4)], axis=axis)
        elif operator == "Transpose":
            self.add(operator, [x], **{"perm": rng.permutation(rank).tolist()} if rank and flag() else {})
        elif operator == "Shape":
            self.add(operator, [x], **{name: int(rng.integers(-3, 4)) for name in ("start", "end") if flag()})
        elif operator == "Range":
            self.add(
                operator, [whole(rng.integers(-4, 5)), whole(rng.integers(-4, 5)), whole(pick([1, 2, -1]))]
            )
        elif operator == "Reshape":
            sizes = pick([[-1], [0, -1], [-1, 2], [1, -1, 1], shape[::-1], []])
            self.add(operator, [x, whole(sizes)], allowzero=flag())
        elif operator == "Expand":
            self.add(
                operator, [x, pick([whole([2, 1, 1]), whole([3]), self.add("Shape", [pick(self.usable)])])]
            )
        elif operator in ("Squeeze", "Unsqueeze"):
            self.add(operator, [x, whole(axes)] if pick([0, 1, 1]) else [x])
        elif operator == "Slice":
            steps = whole([pick([1, 1, 2, -1, -2]) for _ in axes])
            self.add(
                operator,
                [x, whole(rng.integers(-4, 4, len(axes))), ends(), whole(axes), steps][: pick([3, 4, 5])],
            )
        elif operator == "Split":
            parts = {"num_outputs": 2} if self.opset == 18 else {}
            given = [whole([1, length - 1])] * flag()
            self.add(operator, [x, *given], count=2, axis=axis, **{} if given else parts)
        else:
            self.add(operator, [x])

    def add(self, operator, inputs, count=1, **attributes):
        """The name of its last output, or None if it is not kept."""
        outputs = [f"t{len(self.nodes)}_{at}" for at in range(count)]
        node = helper.make_node(operator, inputs, outputs, **attributes)
        given = [{name: self.values[name][trial] for name in inputs if name} for trial in range(TRIALS)]
        settings = onnxruntime.SessionOptions()
        settings.log_severity_level, settings.intra_op_num_threads = 4, 1
        try:
            model = model_of([node], {}, given[0], outputs, self.opset).SerializeToString()
            session = onnxruntime.InferenceSession(model, settings)
            results = list(zip(*(session.run(outputs, each) for each in given), strict=True))
        except Exception:
            return None
        flat = np.concatenate([value.ravel() for values in results for value in values], dtype=float)
        if len(flat) > 600 or not (abs(flat) < 1000).all():
            return None
        self.nodes.append(node)
        self.values.update(zip(outputs, map(list, results), strict=True))
        self.results += outputs
        if operator not in ROUNDED and not (flat * 64 % 1).any():
            self.usable += [name for name in outputs if self.values[name][0].size]
        return outputs[-1]

    def packed(self):
        """With the shape and the values of every result in one output."""
        nodes, parts, flat = list(self.nodes), [], self.whole([-1])
        for name in self.results:
            nodes.append(helper.make_node("Shape", [name], [f"{name}_shape"]))
            for part in (f"{name}_shape", name):
                nodes.append(helper.make_node("Cast", [part], [f"{part}_cast"], to=TensorProto.DOUBLE))
                nodes.append(helper.make_node("Reshape", [f"{part}_cast", flat], [f"{part}_flat"]))
                parts.append(f"{part}_flat")
        nodes.append(helper.make_node("Concat", parts, ["probabilities"], axis=0))
        inputs = {name: values[0] for name, values in self.inputs.items()}
        return packing.packed(
            model_of(nodes, self.constants, inputs, ["probabilities"], self.opset), "random"
        )

    def check(self, answers):
        for trial, answer in enumerate(answers):
            for node in self.nodes:
                for wanted in (self.values[name][trial] for name in node.output):
                    shape, answer = answer[: wanted.ndim], answer[wanted.ndim :]
                    values, answer = answer[: math.prod(wanted.shape)], answer[math.prod(wanted.shape) :]
                    told = f"{node} on {[self.values[name][trial] for name in node.input if name]}"
                    assert tuple(shape) == wanted.shape, told
                    assert values == pytest.approx(wanted.ravel().astype(float), rel=1e-5, abs=1e-5), told


@pytest.mark.parametrize("seeds", [range(24), pytest.param(range(24, 400), marks=pytest.mark.slow)])
def test_every_operator_agrees_with_onnxruntime(seeds, node, tmp_path):
    graphs = list(map(RandomGraph, seeds))
    for graph in graphs:
        for operator in graph.rng.permutation(sorted(packing.OPERATORS)).tolist():
            graph.guess(operator)
    assert {each.op_type for graph in graphs for each in graph.nodes} == packing.OPERATORS
    nothing = model_of([helper.make_node("Identity", ["action_mask"], ["probabilities"])], {}, {}, [], 15)
    (tmp_path / "run.mjs").write_text(javascript.module_text(nothing, GAME, "random") + RUNNER, "utf-8")
    given = [
        [
            graph.packed(),
            [[part.ravel().tolist() for part in trial] for trial in zip(*graph.inputs.values(), strict=True)],
        ]
        for graph in graphs
    ]
    for graph, answers in zip(graphs, json.loads(node(tmp_path / "run.mjs", given=given)), strict=True):
        graph.check(answers)
