// The auction in a Presidency view. One that cannot arise is refused.

import { AGENT } from "bidzoo/agent.js";
import { oneOf, refuse, stated, wrong } from "bidzoo/checks.js";
import { onePerSeat, readSeat, readSeats, SEATS } from "bidzoo/seats.js";
import { askedSeats, CATEGORIES, CODES, OPENING_BID, readAmount } from "./rules.js";
import { splitQuestion } from "./trivia.js";

const AUCTION_FIELDS = ["phase", "state", "question", "binary", "callers", "challenger", "bids", "passed"];

/** What the auction says by itself. `up` is the state, and a seat that has not bid has a bid of 0. */
export function readAuction(given) {
  if (given === undefined) return { bids: SEATS.map(() => 0), passed: [] };
  const auction = stated(given, "auction", AUCTION_FIELDS);
  const { binary = false, challenger } = auction;
  if (typeof binary !== "boolean") wrong("auction.binary", "true or false", binary);
  if (challenger !== undefined) readSeat(challenger, "auction.challenger");
  const bids = onePerSeat(auction.bids ?? SEATS.map(() => null), "auction.bids").map(readBid);
  const highest = Math.max(...bids);
  return {
    up: oneOf(auction.state, "auction.state", CODES),
    phase: oneOf(auction.phase ?? "bid", "auction.phase", ["ask", "call", "bid"]),
    ...(auction.question === undefined ? {} : readQuestion(auction.question)),
    binary,
    challenger,
    callers: readSeats(auction.callers ?? (challenger === undefined ? [] : [challenger]), "auction.callers"),
    bids,
    leader: highest ? bids.indexOf(highest) : undefined,
    passed: readSeats(auction.passed ?? [], "auction.passed"),
  };
}

/** `question` is one of ours, and `category` is the frontend's. */
function readQuestion(given) {
  const { category, difficulty } =
    splitQuestion(given) ?? wrong("auction.question", "easy or hard, after any category", given);
  const ours = CATEGORIES.includes(category) ? category : CATEGORIES[0];
  return { question: `${ours} ${difficulty}`, category, difficulty };
}

function readBid(bid, seat) {
  return bid == null ? 0 : readAmount(bid, `auction.bids[${seat}]`, OPENING_BID, AGENT.shortViews.maxMoney);
}

/** Whether the auction fits the rest of the game. */
export function checkAuction(game) {
  const { up, event, phase, question, challenger, callers, leader, passed } = game;
  const challenged = challenger !== undefined;
  if (event === "super_tuesday" || !game.offers.includes(up)) {
    refuse(`auction.state is ${up}, which cannot be picked when the event is ${event}.`);
  }
  if ((challenged || callers.length) && (!callers.includes(challenger) || callers.includes(game.initiator))) {
    refuse("auction.challenger must be one of auction.callers, and the initiator cannot call.");
  }
  if (phase !== "bid" && (challenged || leader !== undefined || passed.length)) {
    refuse(`auction.phase is ${phase}, which comes before any challenger, bids or passes.`);
  }
  if (phase === "ask" && question) refuse("auction.phase is ask, so auction.question is not yet known.");
  if (phase !== "ask" && event === "debate") {
    refuse(`auction.phase is ${phase}, but a debate has no calls and no bids.`);
  }
  if ((phase === "call" || challenged) && (!question || game.binary)) {
    refuse("A challenge needs an auction.question that is not binary.");
  }
  const made = game.bids.filter(Boolean);
  if (new Set(made).size < made.length)
    refuse("auction.bids holds two equal bids, but each must raise the last.");
  if (passed.includes(leader)) refuse(`auction.passed names seat ${leader}, whose bid stands.`);
  if (!askedSeats(game).length)
    refuse("auction.passed leaves nobody to ask, so that auction is already over.");
}
