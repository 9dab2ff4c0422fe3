// Runs the agent's ONNX graph on one observation.

import { AGENT } from "bidzoo/agent.js";
import { OPERATORS } from "bidzoo/operators.js";
import { integers, STEPS } from "bidzoo/tensors.js";
import { packedGraph } from "bidzoo/weights.js";

let ports;

/** The chance of each action id. The next call writes over it. */
export function policy(observation, actionMask) {
  ports ??= build(packedGraph());
  ports.observation.values.set(observation);
  ports.actionMask.values.set(actionMask);
  for (const step of STEPS) step();
  const chances = ports.probabilities.values;
  const total = chances.reduce(
    (all, chance, at) => (chance < 0 || (chance && !actionMask[at]) ? NaN : all + chance),
    0,
  );
  if (!(Math.abs(total - 1) < 1e-3))
    throw new Error("The agent did not answer with probabilities over its legal actions.");
  return chances;
}

/** Tensors are numbered: the two inputs, the constants, and then each node's outputs. */
function build({ constants, nodes, output }) {
  const [observation, actionMask] = [AGENT.observationNames.length, AGENT.actionCount].map((size) => ({
    shape: [1, size],
    values: new Float32Array(size),
    fixed: false,
  }));
  const tensors = [observation, actionMask, ...constants.map(unpack)];
  for (const [operator, inputs, attributes = {}] of nodes) {
    const sources = inputs.map((number) => tensors[number]);
    tensors.push(...[OPERATORS[operator](sources, attributes)].flat());
  }
  return { observation, actionMask, probabilities: tensors[output] };
}

/** Whole numbers come as a list, and the others as little-endian bytes in base64. */
function unpack({ shape, integers: list, float32, float64 }) {
  if (list) return integers(list, shape);
  const binary = atob(float32 ?? float64);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return { shape, values: new (float64 ? Float64Array : Float32Array)(bytes.buffer), fixed: true };
}
