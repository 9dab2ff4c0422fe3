// The rules under this table's options, short enough to read before the first move.

import { counted } from "../js/dom.js";
import { money } from "./money.js";

export function rulesOf({ board, seconds }) {
  const { options } = board;
  const [easyCredit, hardCredit] = options.trivia_credit.map(money);
  const [easyPenalty, hardPenalty] = options.challenge_penalty.map(money);
  const [border, mostBorder] = [options.border_credit, options.most_border_credit];
  const borders =
    border && mostBorder
      ? `Each state of yours that borders the one up is a ${money(Math.min(border, mostBorder))} credit, to ${money(mostBorder)}.`
      : "Borders earn no credit.";
  const time = seconds ? ` in ${counted(seconds, "second")}` : "";
  const events = Object.entries(board.events).map(([title, note]) => [`${title}.`, note]);
  return {
    aim: `Win states at auction. The first to ${board.majority} electoral votes wins; if nobody gets there, the most votes.`,
    steps: [
      [
        "Pick a state",
        `on your turn, and answer a question${time}. Easy earns a ${easyCredit} credit, Hard ${hardCredit}.`,
      ],
      [
        "Challenge",
        "a rival who misses, and the credit can be yours. If nobody is right, there is no auction.",
      ],
      ["Bid", `in turn until one is left. ${borders}`],
      ["Pay", "your bid less your credits, in cards. No change is given."],
    ],
    more: [
      [
        "Cash.",
        "You draw a card on each of your turns, and one more when your missed question ends the auction.",
      ],
      [
        "A failed challenge",
        `pays the rival ${easyPenalty} on Easy and ${hardPenalty} on Hard. A question with two choices cannot be challenged.`,
      ],
      ["Bids", "open at $5M and rise by $2.5M or more. Whoever picked the state must open. A pass is final."],
      ["Up to", "makes the lowest raise for you each time, as far as your amount, and then passes."],
      ...events,
      [
        "The end",
        `also comes when every state is owned, or after ${counted(options.max_turns, "turn")}. Level votes go to the most cash.`,
      ],
      [
        "Keys.",
        "1 to 9 choose, ← → or digits set a bid, Enter bids, U bids up to, P passes, C challenges, H hints, S skips.",
      ],
    ],
  };
}
