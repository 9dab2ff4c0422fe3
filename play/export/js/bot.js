// What the module offers.

import { AGENT } from "./agent.js";
import { abridged, refuse, shown, stated, wrong } from "./checks.js";
import { decisionIn } from "./game.js";
import { policy } from "./network.js";
import { readSeat } from "./seats.js";

const NO_CHANCE = 1e-30; // near where float32 ends

/** Who this is, and the rules that it was trained for. */
export const about = structuredClone({
  format: AGENT.format,
  game: AGENT.game,
  version: AGENT.version,
  agent: AGENT.agent,
  rules: AGENT.rules,
  board: AGENT.board,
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
  const { observation, legal } = observe(view, seat);
  const chances = policy(observation, Object.values(legal));
  const byName = Object.fromEntries(Object.keys(legal).map((name, place) => [name, chances[place]]));
  return only === undefined ? byName : narrowed(byName, only);
}

/** The names of the actions that the rules allow. */
export function legalActions(view, seat) {
  return Object.keys(observe(view, seat).legal);
}

/** The inputs of the agent's ONNX file, and the id of each legal action. */
export function observe(view, seat) {
  const { facts, legal } = decisionIn(view, readSeat(seat, "seat"));
  const actionMask = new Float32Array(AGENT.actionCount);
  for (const action of Object.values(legal)) actionMask[action] = 1;
  // A fact that was not set, such as an offer that is not there, is 0.
  const observation = Float32Array.from(AGENT.observationNames, (name) => Number(facts.get(name) ?? 0));
  return { observation, actionMask, legal };
}

/** A ruled-out bid goes to the nearest one allowed. Any other lost chance is shared in proportion. */
function narrowed(chances, only) {
  const names = Object.keys(chances);
  if (!Array.isArray(only)) wrong("legal", "a list", only);
  if (!only.length) refuse("legal must name at least one action.");
  for (const name of only) {
    if (!names.includes(name))
      refuse(`legal names ${shown(name)}, but this view allows only ${abridged(names, 6)}.`);
  }
  const kept = new Map(names.filter((name) => only.includes(name)).map((name) => [name, chances[name]]));
  const bids = names.filter((name) => name.startsWith("bid ")); // rising in even steps
  const allowed = [...bids.keys()].filter((place) => kept.has(bids[place]));
  bids.forEach((name, place) => {
    if (kept.has(name) || !allowed.length) return;
    const nearest = bids[allowed.reduce((a, b) => (Math.abs(b - place) < Math.abs(a - place) ? b : a))];
    kept.set(nearest, kept.get(nearest) + chances[name]);
  });
  const total = [...kept.values()].reduce((a, b) => a + b);
  return Object.fromEntries(
    Array.from(kept, ([name, chance]) => [name, total > NO_CHANCE ? chance / total : 1 / kept.size]),
  );
}
