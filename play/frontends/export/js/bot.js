// What the module offers. A game's `decisionIn(view, seat)` gives the `facts` by name and the `legal` ids by name.
// It may add `names` and `weigh(ask)` where one observation cannot hold every choice, and `meanings(name)`.

import { AGENT } from "bidzoo/agent.js";
import { stated, wrong } from "bidzoo/checks.js";
import { decisionIn } from "game/game.js";
import { policy } from "bidzoo/graph.js";
import { narrowed } from "bidzoo/narrowing.js";
import { readSeat } from "bidzoo/seats.js";

/** Who this is, and the rules that it plays. */
export const about = structuredClone({
  format: AGENT.format,
  game: AGENT.game,
  version: AGENT.version,
  agent: AGENT.agent,
  rules: AGENT.rules,
  ...AGENT.components,
  observationNames: AGENT.observationNames,
});

/** One action's name, drawn by the agent's probabilities. */
export function act(view, seat, options) {
  const chances = Object.entries(probabilities(view, seat, options)).filter(([, chance]) => chance > 0);
  const random = options?.random ?? Math.random;
  if (typeof random !== "function") wrong("options.random", "a function", random);
  let ticket = random();
  if (!(ticket >= 0 && ticket < 1)) wrong("What options.random returns", "at least 0 and below 1", ticket);
  const drawn = chances.find(([, chance]) => (ticket -= chance) < 0);
  return (drawn ?? chances.at(-1))[0]; // rounding can leave the sum short of the ticket
}

/** The chance of each legal action, by name. */
export function probabilities(view, seat, options) {
  const { legal: only } = stated(options ?? {}, "options", ["legal", "random"]);
  const decision = decisionIn(view, readSeat(seat, "seat"));
  const chances = decision.weigh?.(askAgent) ?? askAgent(decision);
  return only === undefined ? chances : narrowed(chances, only, decision.meanings);
}

/** The names of the actions that the rules allow. */
export function legalActions(view, seat) {
  const { legal, names } = decisionIn(view, readSeat(seat, "seat"));
  return names ?? Object.keys(legal);
}

/** The inputs of the agent's ONNX file, and the id of each legal action. */
export function observe(view, seat) {
  return encoded(decisionIn(view, readSeat(seat, "seat")));
}

function encoded({ facts, legal }) {
  const actionMask = new Float32Array(AGENT.actionCount);
  for (const action of Object.values(legal)) actionMask[action] = 1;
  const observation = new Float32Array(AGENT.observationNames.length);
  // A fact that was not set, such as an offer that is not there, is 0.
  AGENT.observationNames.forEach((name, at) => (observation[at] = facts.get(name) ?? 0));
  return { observation, actionMask, legal };
}

function askAgent(decision) {
  const { observation, actionMask, legal } = encoded(decision);
  const byId = policy(observation, actionMask);
  const chances = {};
  for (const name in legal) chances[name] = byId[legal[name]];
  return chances;
}
