// Runs the agent's ONNX graph on one observation.

import { AGENT } from "bidzoo/agent.js";
import { OPERATORS } from "bidzoo/operators.js";
import { STEPS } from "bidzoo/tensors.js";
import { packedGraph } from "bidzoo/weights.js";

let ports;

/** The chance of each action id. The next call writes over it. */
export function policy(observation, actionMask) {
  ports ??= build(packedGraph());
  ports.observation.values.set(observation);
  ports.actionMask.values.set(actionMask);
  for (const step of STEPS) step();
  return ports.probabilities.values;
}

/** Tensors are numbered: the two inputs, the constants, and then each node's output. */
function build({ constants, nodes, output }) {
  const [observation, actionMask] = [AGENT.observationNames.length, AGENT.actionCount].map((size) => ({
    shape: [1, size],
    values: new Float32Array(size),
    fixed: false,
  }));
  const tensors = [observation, actionMask, ...constants.map(unpack)];
  for (const [operator, inputs, attributes = {}] of nodes) {
    tensors.push(
      OPERATORS[operator](
        inputs.map((number) => tensors[number]),
        attributes,
      ),
    );
  }
  return { observation, actionMask, probabilities: tensors[output] };
}

/** Whole numbers come as a list, and the others as little-endian bytes in base64. */
function unpack({ shape, integers, float32, float64 }) {
  if (integers) return { shape, values: Float64Array.from(integers), fixed: true };
  const binary = atob(float32 ?? float64);
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return { shape, values: new (float64 ? Float64Array : Float32Array)(bytes.buffer), fixed: true };
}
