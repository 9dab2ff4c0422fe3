// The Paper auction at the table: its scene, and the rules under this table's options.

import { counted } from "../js/dom.js";
import { makeScene } from "./scene.js";

const PAYMENTS = {
  first: "pays their bid and takes the prize. Nobody else pays.",
  second: "takes the prize, and pays the next highest bid. Nobody else pays.",
  all: "takes the prize, but everyone pays their last bid on it.",
};

export const makeGame = ({ board }) => ({ draw: makeScene(board), rules: rulesOf(board) });

function rulesOf({ prizes, tokens, options }) {
  const budgets =
    new Set(tokens).size > 1
      ? `The seats start with ${tokens.join(", ")} tokens, in order`
      : `Everyone starts with ${counted(tokens[0], "token")}`;
  const rebids = options.max_rebids
    ? `bid again, at most ${counted(options.max_rebids, "time")}, and then draw lots`
    : "draw lots";
  return {
    aim: `Win the most points from the prizes ${prizes.join(", ")}. ${budgets}, and nobody gets more.`,
    steps: [
      ["A prize", "is drawn from the bag."],
      ["Everyone bids", "in secret, from 0 to all their tokens. The bids are shown together."],
      ["The highest bidder", PAYMENTS[options.payment]],
    ],
    more: [
      ["Ties.", `Those who tie for highest ${rebids}. Level points go to the most tokens left.`],
      ["Keys.", "← → or digits set a bid, Enter makes it, H hints, S skips."],
    ],
  };
}
