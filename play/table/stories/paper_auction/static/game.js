// The Paper auction at the table: its scene, and its keys beside the rules.

import { makeScene } from "./scene.js";

const KEYS = ["Keys.", "← → or digits set a bid, Enter makes it, H hints, S skips."];

export const makeGame = ({ board }) => ({
  draw: makeScene(board),
  rules: { ...board.rules, more: [...board.rules.more, KEYS] },
});
