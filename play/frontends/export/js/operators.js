// The ONNX operators that a policy may use. Each takes its input tensors and its attributes.
// A truth is 0 or 1. Shapes, axes and indices are fixed tensors.

import {
  commonShape,
  computed,
  concatenated,
  expanded,
  folded,
  offsetsOf,
  picked,
  placesOf,
  product,
  reshaped,
  sizeOf,
  transposed,
} from "bidzoo/tensors.js";

const ONNX_DOUBLE = 11;
const ONNX_BOOL = 9;

const scalar = (value) => ({ shape: [], values: Float32Array.of(value), fixed: true });
const fromEnd = (index, length) => (index < 0 ? index + length : index);

function broadcast(sources) {
  const shape = commonShape(sources.map((source) => source.shape));
  return sources.map((source) => expanded(source, shape));
}

const unary =
  (apply, Values) =>
  ([source]) => {
    const fill = (values, from) => {
      for (let at = 0; at < values.length; at++) values[at] = apply(from[at]);
    };
    return computed(source.shape, [source], fill, Values);
  };

const pairwise = (fill) => (sources) =>
  broadcast(sources).reduce((left, right) => computed(left.shape, [left, right], fill));

const binary = (apply) =>
  pairwise((values, a, b) => {
    for (let at = 0; at < values.length; at++) values[at] = apply(a[at], b[at]);
  });

const reduction =
  (fold) =>
  ([source, given], { axes = [...(given?.values ?? [])], keepdims = 1, noop_with_empty_axes: idle }) => {
    const all = [...source.shape.keys()];
    const chosen = axes.length || idle ? axes.map((axis) => fromEnd(axis, all.length)) : all;
    const result = folded(source, chosen, fold);
    return keepdims
      ? result
      : reshaped(
          result,
          result.shape.filter((_, axis) => !chosen.includes(axis)),
        );
  };

export const OPERATORS = {
  Abs: unary(Math.abs),
  Exp: unary(Math.exp),
  Floor: unary(Math.floor),
  Log: unary(Math.log),
  Neg: unary((x) => -x),
  Not: unary((x) => 1 - x),
  Relu: unary((x) => Math.max(x, 0)),
  Sign: unary(Math.sign),
  Sqrt: unary(Math.sqrt),
  Tanh: unary(Math.tanh),

  // The two commonest have loops of their own, which spares a call for each element.
  Add: pairwise((values, a, b) => {
    for (let at = 0; at < values.length; at++) values[at] = a[at] + b[at];
  }),
  Mul: pairwise((values, a, b) => {
    for (let at = 0; at < values.length; at++) values[at] = a[at] * b[at];
  }),
  Sub: binary((a, b) => a - b),
  Div: binary((a, b) => a / b),
  Min: binary(Math.min),
  Max: binary(Math.max),
  Equal: binary((a, b) => Number(a === b)),
  Greater: binary((a, b) => Number(a > b)),
  Less: binary((a, b) => Number(a < b)),

  ReduceMax: reduction(Math.max),
  ReduceSum: reduction((a, b) => a + b),

  Identity: ([source]) => source,
  Concat: (sources, { axis }) => concatenated(sources, fromEnd(axis, sources[0].shape.length)),
  Expand: ([source, shape]) => expanded(source, commonShape([source.shape, [...shape.values]])),
  Transpose: ([source], { perm = [...source.shape.keys()].reverse() }) => transposed(source, perm),

  Cast(sources, { to }) {
    const convert = to === ONNX_BOOL ? (x) => Number(x !== 0) : (x) => x;
    return unary(convert, to === ONNX_DOUBLE ? Float64Array : Float32Array)(sources);
  },

  Clip([source, low = scalar(-Infinity), high = scalar(Infinity)]) {
    return OPERATORS.Min([OPERATORS.Max([source, low]), high]);
  },

  Flatten([source], { axis = 1 }) {
    return reshaped(source, [sizeOf(source.shape.slice(0, axis)), sizeOf(source.shape.slice(axis))]);
  },

  Gather([source, indices], { axis: given = 0 }) {
    const [shape, offsets] = [[...source.shape], offsetsOf(source.shape)];
    const axis = fromEnd(given, shape.length);
    offsets[axis] = Array.from(indices.values, (index) => offsets[axis].at(index));
    shape.splice(axis, 1, ...indices.shape);
    return picked(source, shape, placesOf(offsets));
  },

  Gemm([left, right, biases = scalar(0)], { transA, transB, alpha = 1, beta = 1 }) {
    const turned = (matrix, turn) => (turn ? transposed(matrix, [1, 0]) : matrix);
    const scaled = (source, by) => (by === 1 ? source : OPERATORS.Mul([source, scalar(by)]));
    return product(turned(left, transA), scaled(turned(right, transB), alpha), scaled(biases, beta));
  },

  MatMul([left, right]) {
    // A vector is a row on the left and a column on the right, and that axis is dropped again.
    const [row, column] = [left, right].map((source) => source.shape.length === 1);
    const result = product(
      row ? reshaped(left, [1, ...left.shape]) : left,
      column ? reshaped(right, [...right.shape, 1]) : right,
      scalar(0),
    );
    const last = result.shape.slice(-2).filter((_, axis) => ![row, column][axis]);
    return reshaped(result, [...result.shape.slice(0, -2), ...last]);
  },

  Reshape([source, given]) {
    const shape = Array.from(given.values, (length, axis) => length || source.shape[axis]);
    return reshaped(
      source,
      shape.map((length) => (length < 0 ? -source.values.length / sizeOf(shape) : length)),
    );
  },

  Softmax([source], { axis = -1 }) {
    const { Div, Exp, ReduceMax, ReduceSum, Sub } = OPERATORS;
    const odds = Exp([Sub([source, ReduceMax([source], { axes: [axis] })])]);
    return Div([odds, ReduceSum([odds], { axes: [axis] })]);
  },

  Where(sources) {
    const [truth, yes, no] = broadcast(sources);
    return computed(truth.shape, [yes, no, truth], (values, a, b, which) => {
      for (let at = 0; at < values.length; at++) values[at] = which[at] ? a[at] : b[at];
    });
  },
};
