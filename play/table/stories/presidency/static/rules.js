// The rules, and what is particular to playing them at this table.

import { counted } from "../js/dom.js";

const CONTROLS = [
  ["Up to", "makes the lowest raise for you each time, as far as your amount, and then passes."],
  [
    "Keys.",
    "1 to 9 choose, ← → or digits set a bid, Enter bids, U bids up to, P passes, C challenges, H hints, S skips.",
  ],
];

export function rulesOf({ board: { rules }, seconds }) {
  const [[title, pick], ...steps] = rules.steps;
  const time = seconds ? ` You have ${counted(seconds, "second")}.` : "";
  return { aim: rules.aim, steps: [[title, pick + time], ...steps], more: [...rules.more, ...CONTROLS] };
}
