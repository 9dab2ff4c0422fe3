// node ask_onnx.js FILE < cases.json: the probabilities that onnxruntime-web gives, one case at a time.
import { readFileSync } from "node:fs";
import * as ort from "onnxruntime-web";

ort.env.wasm.numThreads = 1;
const session = await ort.InferenceSession.create(readFileSync(process.argv[2]), {
  executionProviders: ["wasm"],
});
const row = (values) => new ort.Tensor("float32", Float32Array.from(values), [1, values.length]);

const answers = [];
for (const { observation, action_mask } of JSON.parse(readFileSync(0, "utf8"))) {
  const { probabilities } = await session.run({
    observation: row(observation),
    action_mask: row(action_mask),
  });
  answers.push([...probabilities.data]);
}
console.log(JSON.stringify(answers));
