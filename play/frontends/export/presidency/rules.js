// Presidency's offers, credits and legal actions. Money is in millions, and a state is its code.

import { AGENT } from "bidzoo/agent.js";
import { wrong } from "bidzoo/checks.js";
import { clockwise, SEATS, sum } from "bidzoo/seats.js";

export const STEP = 2.5;
export const OPENING_BID = 5;
export const CATEGORIES = ["geography", "history", "government"];
export const DIFFICULTIES = ["easy", "hard"];
export const QUESTIONS = CATEGORIES.flatMap((category) =>
  DIFFICULTIES.map((level) => `${category} ${level}`),
);
export const EVENTS = ["standard", "october_surprise", "recount", "super_tuesday", "debate"];
export const CODES = AGENT.rules.states;
/** The values of the cash cards, largest first. */
export const CARDS = Object.keys(AGENT.rules.cash_cards)
  .map(Number)
  .sort((a, b) => b - a);

export const votesOf = (codes) => sum(codes.map((code) => AGENT.components.board[code].votes));
export const neighbours = (code) => AGENT.components.board[code].neighbours;
export const MAJORITY = Math.floor(votesOf(CODES) / 2) + 1;
export const MOST_CREDITS = Math.max(...AGENT.rules.trivia_credit) + AGENT.rules.most_border_credit;

const [PASS, CHALLENGE, FIRST_PICK] = [0, 1, 2];
const FIRST_ASK = FIRST_PICK + Math.max(AGENT.rules.row_size, SEATS.length - 1);
const FIRST_BID = FIRST_ASK + QUESTIONS.length;

export function readAmount(value, field, low, high) {
  if (typeof value === "number" && low <= value && value <= high && value % STEP === 0) return value;
  wrong(field, `a multiple of ${STEP} from ${low} to ${high}`, value);
}

export const isRaid = (event) => event === "october_surprise" || event === "recount";

/** Each opponent's state that an October Surprise or a Recount puts on offer. */
export function exposedStates({ players, initiator, event }) {
  const biggest = (states) =>
    states.slice().sort((a, b) => votesOf([b]) - votesOf([a]) || (a < b ? -1 : 1))[0];
  return clockwise(initiator)
    .slice(1)
    .map((seat) => players[seat].states)
    .filter((states) => states.length)
    .map((states) => (event === "recount" ? states.at(-1) : biggest(states)));
}

export function borderCredit(game, seat, code) {
  const bordering = neighbours(code).filter((other) => game.owners.get(other) === seat);
  return Math.min(AGENT.rules.border_credit * bordering.length, AGENT.rules.most_border_credit);
}

/** Bidding follows only a right answer, so its credit is the challenger's, or else the initiator's. */
export function triviaCredit({ phase, question, challenger, initiator }, seat) {
  if (phase !== "bid" || !question || seat !== (challenger ?? initiator)) return 0;
  return AGENT.rules.trivia_credit[question.endsWith("hard") ? 1 : 0];
}

export function credits(game, seat) {
  return game.up ? triviaCredit(game, seat) + borderCredit(game, seat, game.up) : 0;
}

export function lowestBid({ leader, bids }) {
  return leader === undefined ? OPENING_BID : bids[leader] + STEP;
}

/** What a hand that is worth at least `debt` really pays for it, since no change is given. */
export function smallestCover(hand, debt) {
  const reachable = new Uint8Array((debt + CARDS[0]) / STEP + 1);
  reachable[0] = 1;
  for (const card of hand) {
    const steps = card / STEP;
    for (let total = reachable.length - 1; total >= steps; total--)
      reachable[total] |= reachable[total - steps];
  }
  return reachable.indexOf(1, debt / STEP) * STEP;
}

/** Who decides now. There are several where the choices are sealed. */
export function askedSeats({ phase, initiator, leader, passed }) {
  if (phase === "blind") return clockwise(initiator);
  if (phase === "call") return clockwise(initiator).slice(1);
  if (phase !== "bid") return [initiator];
  return clockwise(leader ?? initiator)
    .filter((seat) => seat !== leader && !passed.includes(seat))
    .slice(0, 1);
}

/** Each legal action of an asked seat, as its name and id. */
export function legalPairs(game, seat) {
  if (game.phase === "pick") return game.offers.map((code, place) => [`pick ${code}`, FIRST_PICK + place]);
  if (game.phase === "ask") {
    const asks = QUESTIONS.map((question, place) => [`ask ${question}`, FIRST_ASK + place]);
    return asks.filter(([name]) => game.event !== "debate" || name.endsWith("hard"));
  }
  const pass = ["pass", PASS];
  if (game.phase === "call") return [pass, ["challenge", CHALLENGE]];

  const lowest = lowestBid(game);
  const power = sum(game.players[seat].hand) + credits(game, seat);
  const length = Math.min(Math.max((power - lowest) / STEP + 1, 0), AGENT.rules.bid_steps);
  const bids = Array.from({ length }, (_, steps) => [`bid ${lowest + steps * STEP}`, FIRST_BID + steps]);
  const mustOpen = game.phase === "bid" && seat === game.initiator && game.leader === undefined;
  return mustOpen && bids.length ? bids : [pass, ...bids];
}
