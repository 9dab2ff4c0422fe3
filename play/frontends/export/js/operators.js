// The ONNX operators that a policy may use. Each takes its input tensors and its attributes. A truth is 0 or 1.

import { MOVES } from "bidzoo/moves.js";
import {
  commonShape,
  computed,
  expanded,
  folded,
  fromEnd,
  Integers,
  product,
  reshaped,
  transposed,
} from "bidzoo/tensors.js";

const ONNX_FLOAT = 1;
const ONNX_BOOL = 9;
const ONNX_DOUBLE = 11;

const scalar = (value) => ({ shape: [], values: Float64Array.of(value), fixed: true });

function broadcast(sources) {
  const shape = commonShape(sources.map((source) => source.shape));
  return sources.map((source) => expanded(source, shape));
}

const unary =
  (apply, Values) =>
  ([source], attributes) => {
    const fill = (values, from) => {
      for (let at = 0; at < values.length; at++) values[at] = apply(from[at], attributes);
    };
    return computed(source.shape, [source], fill, Values);
  };

const pairwise = (fill) => (sources) =>
  broadcast(sources).reduce((left, right) => computed(left.shape, [left, right], fill));

const binary = (apply) =>
  pairwise((values, a, b) => {
    for (let at = 0; at < values.length; at++) values[at] = apply(a[at], b[at]);
  });

/** `reduce(source, axes)` leaves those axes at a length of 1. */
const reduction =
  (reduce) =>
  ([source, given], { axes = [...(given?.values ?? [])], keepdims = 1, noop_with_empty_axes: idle }) => {
    const all = [...source.shape.keys()];
    const chosen = axes.length || idle ? [...new Set(axes.map((axis) => fromEnd(axis, all.length)))] : all;
    const result = reduce(source, chosen);
    return keepdims
      ? result
      : reshaped(
          result,
          result.shape.filter((_, axis) => !chosen.includes(axis)),
        );
  };

const sumOver = (source, axes) => folded(source, axes, (a, b) => a + b, 0);
const mostOver = (source, axes) => folded(source, axes, Math.max, -Infinity);

function meanOver(source, axes) {
  const total = sumOver(source, axes);
  return OPERATORS.Div([total, scalar(source.values.length / total.values.length)]);
}

function logSumExpOver(source, axes) {
  if (source.values instanceof Integers)
    throw new TypeError("The agent's graph has a LogSumExp of integers.");
  const { Add, Exp, Log, Sub } = OPERATORS;
  const most = mostOver(source, axes);
  return Add([Log([sumOver(Exp([Sub([source, most])]), axes)]), most]);
}

/** The first index of the value that `beats` all others along an axis, or with `select_last_index` the last. */
const placeOfBest =
  (beats) =>
  (sources, { axis = 0, keepdims, select_last_index: last }) =>
    reduction((source, [chosen]) => {
      const others = [...source.shape.keys()].filter((each) => each !== chosen);
      const [length, shape] = [
        source.shape[chosen],
        source.shape.map((size, each) => (each === chosen ? 1 : size)),
      ];
      const fill = (values, from) => {
        for (let at = 0; at < values.length; at++) {
          const row = from.subarray(at * length, (at + 1) * length);
          const best = row.reduce((a, b) => (beats(b, a) ? b : a));
          values[at] = last ? row.lastIndexOf(best) : row.indexOf(best);
        }
      };
      return computed(shape, [transposed(source, [...others, chosen])], fill, Integers);
    })(sources, { axes: [axis], keepdims });

/** Abramowitz and Stegun's formula 7.1.26, which is within 1.5e-7. */
function erf(x) {
  const t = 1 / (1 + 0.3275911 * Math.abs(x));
  const terms = [1.061405429, -1.453152027, 1.421413741, -0.284496736, 0.254829592];
  return Math.sign(x) * (1 - terms.reduce((total, term) => (total + term) * t, 0) * Math.exp(-x * x));
}

function standardized(source, mean, variance, epsilon, scale, biases = scalar(0)) {
  const { Add, Div, Mul, Sqrt, Sub } = OPERATORS;
  return Add([Mul([Div([Sub([source, mean]), Sqrt([Add([variance, scalar(epsilon)])])]), scale]), biases]);
}

export const OPERATORS = {
  ...MOVES,

  Abs: unary(Math.abs),
  Ceil: unary(Math.ceil),
  Elu: unary((x, { alpha = 1 }) => (x < 0 ? alpha * Math.expm1(x) : x)),
  Erf: unary(erf),
  Exp: unary(Math.exp),
  Floor: unary(Math.floor),
  LeakyRelu: unary((x, { alpha = 0.01 }) => (x < 0 ? alpha * x : x)),
  Log: unary(Math.log),
  Neg: unary((x) => -x),
  Not: unary((x) => 1 - x),
  Reciprocal: unary((x) => 1 / x),
  Relu: unary((x) => Math.max(x, 0)),
  Round: unary((x) => (Math.abs(x % 1) === 0.5 ? 2 * Math.round(x / 2) : Math.round(x))),
  Sigmoid: unary((x) => 1 / (1 + Math.exp(-x))),
  Sign: unary(Math.sign),
  Softplus: unary((x) => Math.max(x, 0) + Math.log1p(Math.exp(-Math.abs(x)))),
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
  Pow: binary(Math.pow),
  Min: binary(Math.min),
  Max: binary(Math.max),
  And: binary(Math.min),
  Or: binary(Math.max),
  Equal: binary((a, b) => Number(a === b)),
  Greater: binary((a, b) => Number(a > b)),
  GreaterOrEqual: binary((a, b) => Number(a >= b)),
  Less: binary((a, b) => Number(a < b)),
  LessOrEqual: binary((a, b) => Number(a <= b)),

  ArgMax: placeOfBest((a, b) => a > b),
  ArgMin: placeOfBest((a, b) => a < b),
  ReduceLogSumExp: reduction(logSumExpOver),
  ReduceMax: reduction(mostOver),
  ReduceMean: reduction(meanOver),
  ReduceMin: reduction((source, axes) => folded(source, axes, Math.min, Infinity)),
  ReduceSum: reduction(sumOver),

  BatchNormalization([source, ...byChannel], { epsilon = 1e-5 }) {
    const shape = source.shape.slice(1).map((length, axis) => (axis ? 1 : length));
    const [scale, biases, mean, variance] = byChannel.map((each) => reshaped(each, shape));
    return standardized(source, mean, variance, epsilon, scale, biases);
  },

  Cast(sources, { to }) {
    if (to === ONNX_BOOL) return unary((x) => Number(x !== 0), Float32Array)(sources);
    return unary(
      (x) => x,
      { [ONNX_FLOAT]: Float32Array, [ONNX_DOUBLE]: Float64Array }[to] ?? Integers,
    )(sources);
  },

  Clip([source, low = scalar(-Infinity), high = scalar(Infinity)]) {
    return OPERATORS.Min([OPERATORS.Max([source, reshaped(low, [])]), reshaped(high, [])]);
  },

  Gemm([left, right, biases = scalar(0)], { transA, transB, alpha = 1, beta = 1 }) {
    const turned = (matrix, turn) => (turn ? transposed(matrix, [1, 0]) : matrix);
    const scaled = (source, by) => (by === 1 ? source : OPERATORS.Mul([source, scalar(by)]));
    return product(turned(left, transA), scaled(turned(right, transB), alpha), scaled(biases, beta));
  },

  LayerNormalization([source, scale, biases], { axis = -1, epsilon = 1e-5 }) {
    const axes = [...source.shape.keys()].slice(axis);
    const mean = meanOver(source, axes);
    const apart = OPERATORS.Sub([source, mean]);
    return standardized(source, mean, meanOver(OPERATORS.Mul([apart, apart]), axes), epsilon, scale, biases);
  },

  LogSoftmax([source], { axis = -1 }) {
    const axes = [fromEnd(axis, source.shape.length)];
    const lowered = OPERATORS.Sub([source, mostOver(source, axes)]);
    return OPERATORS.Sub([lowered, logSumExpOver(lowered, axes)]);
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

  Softmax([source], { axis = -1 }) {
    const { Div, Exp, Sub } = OPERATORS;
    const axes = [fromEnd(axis, source.shape.length)];
    const odds = Exp([Sub([source, mostOver(source, axes)])]);
    return Div([odds, sumOver(odds, axes)]);
  },

  Where(sources) {
    const [truth, yes, no] = broadcast(sources);
    return computed(truth.shape, [yes, no, truth], (values, a, b, which) => {
      for (let at = 0; at < values.length; at++) values[at] = which[at] ? a[at] : b[at];
    });
  },
};
