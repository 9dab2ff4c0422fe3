// Each game's rules, short enough to read before the first move.

export function rulesOf({ board, seconds = 30 }) {
  return board.game === "presidency" ? presidency(board, seconds) : paperAuction(board);
}

function presidency(board, seconds) {
  return {
    aim: `Win states at auction. The first to ${board.majority} electoral votes wins; if nobody gets there, the most votes.`,
    steps: [
      [
        "Pick a state",
        `on your turn, and answer a question in ${seconds} seconds. Easy earns a $5M credit, Hard $15M.`,
      ],
      [
        "Challenge",
        "a rival who misses, and the credit can be yours. If nobody is right, there is no auction.",
      ],
      [
        "Bid",
        "in turn until one is left. Each state of yours that borders the one up is a $5M credit, to $15M.",
      ],
      ["Pay", "your bid less your credits, in cards. No change is given."],
    ],
    more: [
      [
        "Cash.",
        "You draw a card on each of your turns, and one more when your missed question ends the auction.",
      ],
      [
        "A failed challenge",
        "pays the rival $5M on Easy and $10M on Hard. A question with two choices cannot be challenged.",
      ],
      ["Bids", "open at $5M and rise by $2.5M or more. Whoever picked the state must open. A pass is final."],
      ["Up to", "makes the lowest raise for you each time, as far as your amount, and then passes."],
      [
        "Events.",
        "An October Surprise or a Recount auctions a rival's state. Super Tuesday sells the whole row by blind bids. A Debate gives a state to the best at Hard questions.",
      ],
      [
        "Keys.",
        "1 to 6 choose, ← and → set a bid, Enter bids, U bids up to, P passes, C challenges, H hints, S skips.",
      ],
    ],
  };
}

function paperAuction(board) {
  return {
    aim: `Win the most points from the prizes ${board.prizes.join(", ")}. You have ${board.tokens[0]} tokens, and never get more.`,
    steps: [
      ["A prize", "is drawn from the bag."],
      ["Everyone bids", "in secret, from 0 to all their tokens. The bids are shown together."],
      ["The highest bidder", "pays their bid and takes the prize. Nobody else pays."],
    ],
    more: [
      [
        "Ties.",
        "Those who tie for highest bid again, and in the end draw lots. Level points go to the most tokens left.",
      ],
      ["Keys.", "← and → set a bid, Enter makes it, H hints, S skips."],
    ],
  };
}
