// A frontend's own list of legal actions.

import { abridged, refuse, shown, wrong } from "bidzoo/checks.js";
import { sum } from "bidzoo/seats.js";

const NO_CHANCE = 1e-30; // near where float32 ends

/**
 * The chances of `only` these names. A ruled-out action's chance goes to the names that stand for it, or a
 * bid's to the nearest bid. Any other lost chance is shared in proportion.
 */
export function narrowed(chances, only, meanings = () => []) {
  const names = Object.keys(chances);
  if (!Array.isArray(only)) wrong("legal", "a list", only);
  if (!only.length) refuse("legal must name at least one action.");
  const loose = [...new Set(only)].filter((name) => !names.includes(name));
  for (const name of loose) {
    if (typeof name !== "string" || !meanings(name).some((meant) => names.includes(meant)))
      refuse(`legal names ${shown(name)}, but this view allows only ${abridged(names, 6)}.`);
  }
  const kept = new Map(names.filter((name) => only.includes(name)).map((name) => [name, chances[name]]));
  for (const name of loose) kept.set(name, 0);

  const bids = names.filter((name) => name.startsWith("bid ")); // rising in even steps
  const allowed = [...bids.keys()].filter((place) => kept.has(bids[place]));
  const heirsOf = (name) => {
    const place = bids.indexOf(name);
    if (place < 0 || !allowed.length) return loose.filter((heir) => meanings(heir).includes(name));
    return [bids[allowed.reduce((a, b) => (Math.abs(b - place) < Math.abs(a - place) ? b : a))]];
  };
  for (const name of names.filter((each) => !kept.has(each))) {
    const heirs = heirsOf(name);
    for (const heir of heirs) kept.set(heir, kept.get(heir) + chances[name] / heirs.length);
  }
  const total = sum([...kept.values()]);
  return Object.fromEntries(
    Array.from(kept, ([name, chance]) => [name, total > NO_CHANCE ? chance / total : 1 / kept.size]),
  );
}
