// The policy: a ReLU perceptron on clip(observation[columns] × scale − offset, 0, ceiling), and a softmax.

import { packedNetwork } from "./weights.js";

const BLOCK_ROWS = 256;
let unpacked;

/** From base64 to little-endian float32. */
function floats(text) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return new Float32Array(bytes.buffer);
}

function unpack({ columns, scale, offset, ceiling, layers }) {
  return {
    columns,
    scale: floats(scale),
    offset: floats(offset),
    ceiling: floats(ceiling),
    layers: layers.map((layer) => layer.map(floats)),
  };
}

/** The chance of each of these action ids, if they are the legal ones. */
export function policy(observation, actions) {
  const { columns, scale, offset, ceiling, layers } = (unpacked ??= unpack(packedNetwork()));
  // The inputs round as they did in training, since a large scale magnifies the last bit.
  let values = Float32Array.from(columns, (column, at) =>
    Math.min(Math.fround(observation[column] * scale[at]) - offset[at], ceiling[at]),
  );
  for (const [weights, biases] of layers) values = reluThenLinear(values, weights, biases);

  const logits = actions.map((action) => values[action]);
  const highest = Math.max(...logits);
  const odds = logits.map((logit) => Math.exp(logit - highest));
  const total = odds.reduce((a, b) => a + b);
  return odds.map((each) => each / total);
}

/**
 * `weights` holds one row for each input. A sharp policy magnifies rounding to nearly 1e-5, so this rounds as
 * onnxruntime does: it sums each block of rows in float32, in order, and then adds that to the biases.
 */
function reluThenLinear(inputs, weights, biases) {
  const width = biases.length;
  const outputs = biases.slice();
  for (let first = 0; first < inputs.length; first += BLOCK_ROWS) {
    const sums = new Float32Array(width);
    for (let row = first; row < Math.min(first + BLOCK_ROWS, inputs.length); row++) {
      const input = inputs[row];
      if (input <= 0) continue;
      for (let column = 0; column < width; column++) sums[column] += input * weights[row * width + column];
    }
    for (let column = 0; column < width; column++) outputs[column] += sums[column];
  }
  return outputs;
}
