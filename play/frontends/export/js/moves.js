// The ONNX operators that rearrange a tensor. Shapes, axes and the bounds of slices are fixed tensors.

import {
  commonShape,
  computed,
  concatenated,
  expanded,
  fromEnd,
  integers,
  offsetsOf,
  picked,
  placesOf,
  reshaped,
  sizeOf,
  transposed,
} from "bidzoo/tensors.js";

/** For each element of the result: the source's at `places`, moved along `axis` by the index at `slots`. */
function lookedUp(source, axis, indices, shape, places, slots) {
  const [length, stride] = [source.shape[axis], sizeOf(source.shape.slice(axis + 1))];
  const placeOf = (at, given) => {
    const index = fromEnd(given[slots[at]], length);
    if (!(index >= 0 && index < length)) throw new RangeError("The agent's graph has an index out of range.");
    return places[at] + index * stride;
  };
  if (indices.fixed)
    return picked(
      source,
      shape,
      places.map((_, at) => placeOf(at, indices.values)),
    );
  return computed(shape, [source, indices], (values, from, given) => {
    for (let at = 0; at < values.length; at++) values[at] = from[placeOf(at, given)];
  });
}

/** As Python's `slice`, but for a start before the beginning, which ONNX moves to it. */
function sliced(source, axis, start, end, step = 1) {
  const [length, offsets] = [source.shape[axis], offsetsOf(source.shape)];
  const last = step > 0 ? length : length - 1;
  const first = Math.max(Math.min(fromEnd(start, length), last), 0);
  const endless = end === 2 ** 31 - 1 || end >= 2 ** 63; // in onnxruntime, whichever way the slice runs
  const stop = Math.max(Math.min(endless ? step * end : fromEnd(end, length), last), step > 0 ? 0 : -1);
  const count = Math.max(Math.ceil((stop - first) / step), 0);
  offsets[axis] = Array.from({ length: count }, (_, at) => offsets[axis][first + at * step]);
  return picked(
    source,
    offsets.map((steps) => steps.length),
    placesOf(offsets),
  );
}

export const MOVES = {
  Identity: ([source]) => source,
  Concat: (sources, { axis }) => concatenated(sources, fromEnd(axis, sources[0].shape.length)),
  Expand: ([source, shape]) => expanded(source, commonShape([source.shape, [...shape.values]])),
  Shape: ([source], { start, end }) => integers(source.shape.slice(start, end)),
  Transpose: ([source], { perm = [...source.shape.keys()].reverse() }) => transposed(source, perm),

  Flatten([source], { axis = 1 }) {
    return reshaped(source, [sizeOf(source.shape.slice(0, axis)), sizeOf(source.shape.slice(axis))]);
  },

  Gather([source, indices], { axis: given = 0 }) {
    const [shape, offsets] = [[...source.shape], offsetsOf(source.shape)];
    const axis = fromEnd(given, shape.length);
    const slots = offsets.map((steps) => steps.map(() => 0));
    slots[axis] = [...indices.values.keys()];
    offsets[axis] = slots[axis].map(() => 0);
    shape.splice(axis, 1, ...indices.shape);
    return lookedUp(source, axis, indices, shape, placesOf(offsets), placesOf(slots));
  },

  GatherElements([source, indices], { axis: given = 0 }) {
    const axis = fromEnd(given, source.shape.length);
    const offsets = offsetsOf(source.shape).map((steps, each) => steps.slice(0, indices.shape[each]));
    offsets[axis] = Array(indices.shape[axis]).fill(0);
    return lookedUp(source, axis, indices, indices.shape, placesOf(offsets), [...indices.values.keys()]);
  },

  Range(bounds) {
    const [start, limit, step] = bounds.map((bound) => bound.values[0]);
    const length = Math.max(Math.ceil((limit - start) / step), 0);
    return computed([length], bounds, (values) =>
      values.forEach((_, at) => (values[at] = start + at * step)),
    );
  },

  Reshape([source, given], { allowzero }) {
    const shape = Array.from(given.values, (length, axis) => length || (allowzero ? 0 : source.shape[axis]));
    const rest = -source.values.length / sizeOf(shape);
    return reshaped(
      source,
      shape.map((length) => (length < 0 ? rest : length)),
    );
  },

  Slice([source, starts, ends, axes, steps]) {
    return starts.values.reduce((part, start, at) => {
      const axis = fromEnd(axes?.values[at] ?? at, source.shape.length);
      return sliced(part, axis, start, ends.values[at], steps?.values[at]);
    }, source);
  },

  Split([source, sizes], { axis: given = 0, num_outputs: count }) {
    const axis = fromEnd(given, source.shape.length);
    const lengths = sizes ? [...sizes.values] : Array(count).fill(Math.ceil(source.shape[axis] / count));
    let end = 0;
    return lengths.map((length) => sliced(source, axis, end, (end += length)));
  },

  Squeeze([source, given]) {
    const axes = Array.from(given?.values ?? [], (axis) => fromEnd(axis, source.shape.length));
    const stays = (length, axis) => (axes.length ? !axes.includes(axis) : length !== 1);
    return reshaped(source, source.shape.filter(stays));
  },

  Unsqueeze([source, given]) {
    const [rank, lengths] = [source.shape.length + given.values.length, [...source.shape]];
    const axes = Array.from(given.values, (axis) => fromEnd(axis, rank));
    return reshaped(
      source,
      Array.from({ length: rank }, (_, axis) => (axes.includes(axis) ? 1 : lengths.shift())),
    );
  },
};
