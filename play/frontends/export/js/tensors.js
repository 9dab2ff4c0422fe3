// Tensors of fixed shape. Each function here makes its result once, and notes the step that fills it in.

/** What one run of the graph does, in order. */
export const STEPS = [];

export const sizeOf = (shape) => shape.reduce((size, length) => size * length, 1);

export const fromEnd = (index, length) => (index < 0 ? index + length : index);

/** The values of a tensor of whole numbers. */
export class Integers extends Float64Array {}

export const integers = (list, shape = [list.length]) => ({
  shape,
  values: Integers.from(list),
  fixed: true,
});

/** A tensor that `fill(values, ...the sources' values)` works out: at once if the sources are all fixed. */
export function computed(shape, sources, fill, Values = sources[0].values.constructor) {
  const values = new Values(sizeOf(shape));
  const fixed = sources.every((source) => source.fixed);
  const steps = [fill.bind(null, values, ...sources.map((source) => source.values))];
  if (Values === Integers) steps.push(() => truncate(values, fixed ? Infinity : 2 ** 31));
  if (fixed) steps.forEach((step) => step());
  else STEPS.push(...steps);
  return { shape, values, fixed };
}

/** As integer arithmetic does. From `limit` on, the graph's integers might have wrapped around. */
function truncate(values, limit) {
  for (let at = 0; at < values.length; at++) {
    values[at] = Math.trunc(values[at]) + 0; // which turns −0 into 0
    if (!(Math.abs(values[at]) < limit))
      throw new RangeError("The agent's graph has an integer out of range.");
  }
}

export const reshaped = (source, shape) => ({ ...source, shape });

/** The source's elements at these places. A run of neighbours needs no copying. */
export function picked(source, shape, places) {
  if (places.every((place, at) => place === places[0] + at)) {
    return { ...source, shape, values: source.values.subarray(places[0], places[0] + places.length) };
  }
  return computed(shape, [source], (values, from) => {
    for (let at = 0; at < places.length; at++) values[at] = from[places[at]];
  });
}

/** For each axis of a shape, how far into the values each of its indices leads. */
export function offsetsOf(shape) {
  return shape.map((length, axis) => {
    const stride = sizeOf(shape.slice(axis + 1));
    return Array.from({ length }, (_, index) => index * stride);
  });
}

/** Every sum of one offset from each axis, with the last axis running fastest. */
export function placesOf(offsets) {
  return offsets.reduce((places, steps) => {
    const further = new Int32Array(places.length * steps.length);
    places.forEach((place, at) =>
      steps.forEach((step, by) => (further[at * steps.length + by] = place + step)),
    );
    return further;
  }, Int32Array.of(0));
}

export function transposed(source, order) {
  const offsets = offsetsOf(source.shape);
  const places = placesOf(order.map((axis) => offsets[axis]));
  return picked(
    source,
    order.map((axis) => source.shape[axis]),
    places,
  );
}

const padded = (shape, rank) => [...Array(rank - shape.length).fill(1), ...shape];

/** NumPy's broadcasting. */
export function commonShape(shapes) {
  const rank = Math.max(...shapes.map((shape) => shape.length));
  return shapes
    .map((shape) => padded(shape, rank))
    .reduce((common, shape) => common.map((length, axis) => (length === 1 ? shape[axis] : length)));
}

export function expanded(source, shape) {
  if (sizeOf(shape) === source.values.length) return reshaped(source, shape);
  const offsets = offsetsOf(padded(source.shape, shape.length));
  const repeated = offsets.map((steps, axis) => (steps.length === 1 ? Array(shape[axis]).fill(0) : steps));
  return picked(source, shape, placesOf(repeated));
}

export function concatenated(sources, axis) {
  const shape = [...sources[0].shape];
  shape[axis] = sources.reduce((length, source) => length + source.shape[axis], 0);
  const widths = sources.map((source) => sizeOf(source.shape.slice(axis)));
  const rows = sizeOf(shape.slice(0, axis));
  return computed(shape, sources, (values, ...parts) => {
    for (let row = 0, at = 0; row < rows; row++) {
      for (let part = 0; part < parts.length; part++) {
        const [from, width] = [parts[part], widths[part]];
        for (let column = 0; column < width; column++) values[at++] = from[row * width + column];
      }
    }
  });
}

/** Folds the given axes, which stay as axes of length 1. */
export function folded(source, axes, fold, start) {
  const kept = [...source.shape.keys()].filter((axis) => !axes.includes(axis));
  const shape = source.shape.map((length, axis) => (axes.includes(axis) ? 1 : length));
  return computed(shape, [transposed(source, [...axes, ...kept])], (values, from) => {
    values.fill(start);
    for (let at = 0; at < from.length; at++) {
      const place = at % values.length;
      values[place] = fold(values[place], from[at]);
    }
  });
}

const BLOCK_TERMS = 256;

/**
 * `start` + `left` × `right`, over the last two axes. A sharp policy magnifies rounding to nearly 1e-5, so this
 * rounds as onnxruntime does: it sums each block of terms in order, and then adds that to the result.
 */
export function product(left, right, start) {
  const [[rows, terms], columns] = [left.shape.slice(-2), right.shape.at(-1)];
  const stack = commonShape([left.shape.slice(0, -2), right.shape.slice(0, -2)]);
  const shape = [...stack, rows, columns];
  const sources = [
    expanded(left, [...stack, rows, terms]),
    expanded(right, [...stack, terms, columns]),
    expanded(start, shape),
  ];
  const sums = new left.values.constructor(columns);
  return computed(shape, sources, (values, factors, weights, first) => {
    values.set(first);
    for (let row = 0; row < values.length / columns; row++) {
      const matrix = Math.floor(row / rows) * terms;
      for (let block = 0; block < terms; block += BLOCK_TERMS) {
        sums.fill(0);
        for (let term = block; term < Math.min(block + BLOCK_TERMS, terms); term++) {
          const factor = factors[row * terms + term];
          if (factor === 0) continue;
          const at = (matrix + term) * columns;
          for (let column = 0; column < columns; column++) sums[column] += factor * weights[at + column];
        }
        for (let column = 0; column < columns; column++) values[row * columns + column] += sums[column];
      }
    }
  });
}
