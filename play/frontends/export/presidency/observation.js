// What a seat observes of Presidency, by the names that the environment gives to the elements.

import { AGENT } from "bidzoo/agent.js";
import { copiesOf, seenFrom, sum } from "bidzoo/seats.js";
import {
  borderCredit,
  CARDS,
  CATEGORIES,
  CODES,
  credits,
  lowestBid,
  MAJORITY,
  neighbours,
  smallestCover,
  STEP,
  triviaCredit,
  votesOf,
} from "./rules.js";

// The engine multiplies by a float32 reciprocal, and dividing would differ in the last bit.
const times = (count, factor) => Math.fround(count * Math.fround(factor));
const asMoney = (millions) => times(millions / STEP, STEP / 100);
const asCredit = (millions) => times(millions / STEP, STEP / 15);
const asCount = (cards) => times(cards, 1 / 10);
const asPercent = (percent) => times(percent, 0.01);
const asVotes = (code) => times(votesOf([code]), 1 / 54);

// Joining and hashing the names anew would take a good part of a decision's time.
const FULL_NAMES = {};
const fullName = (subject, name) => ((FULL_NAMES[subject] ??= {})[name] ??= subject + name);

export function see(game, viewer) {
  const facts = new Map();
  const note = (subject, values) => {
    for (const name in values) facts.set(fullName(subject, name), values[name]);
  };
  note("", seeTurn(game));
  note("", seePurse(game, viewer));
  game.offers.forEach((code, place) => {
    note(`offer_${place}.`, { ...seeState(game, code), unowned: !game.owners.has(code) });
  });
  for (const [name, seat] of seenFrom(viewer)) {
    note(`${name}.`, seeSeat(game, seat));
    for (const category of CATEGORIES) {
      const { easy, hard } = game.players[seat].skills.get(category);
      note(`${name}.accuracy.${category}.`, { easy: asPercent(easy), hard: asPercent(hard) });
    }
    if (AGENT.rules.history) note(`${name}.`, seePast(game.pasts[seat]));
    game.offers.forEach((code, place) => {
      const owns = game.owners.get(code) === seat;
      note(`offer_${place}.${name}.`, { border_credit: asCredit(borderCredit(game, seat, code)), owns });
    });
    for (const code of game.players[seat].states) facts.set(`map.${code}.${name}`, 1);
  }
  return facts;
}

const unownedAmong = (game, codes) => codes.filter((code) => !game.owners.has(code));

function seeState(game, code) {
  return { votes: asVotes(code), unowned_neighbours: unownedAmong(game, neighbours(code)).length / 8 };
}

function seeTurn(game) {
  const unowned = unownedAmong(game, CODES);
  const seen = {
    turns_left: (AGENT.rules.max_turns - game.turn) / AGENT.rules.max_turns,
    "unowned.votes": votesOf(unowned) / votesOf(CODES),
    "unowned.states": unowned.length / CODES.length,
    [`phase.${game.phase}`]: 1,
    [`event.${game.event}`]: 1,
  };
  if (game.phase === "blind") {
    const row = [...game.offers, ...game.unseen];
    seen["lot.votes"] = row.reduce((total, code) => Math.fround(total + asVotes(code)), 0);
  } else if (game.up) {
    const lot = seeState(game, game.up);
    Object.assign(seen, { "lot.votes": lot.votes, "lot.unowned_neighbours": lot.unowned_neighbours });
  }
  if (game.question) {
    const [category, level] = game.question.split(" ");
    seen[`question.${category}`] = 1;
    seen["question.hard"] = level === "hard";
    seen["question.binary"] = game.binary;
  }
  return seen;
}

/** The seat's secrets, and what follows from them. */
function seePurse(game, seat) {
  const { hand, confidence, skills } = game.players[seat];
  const cash = sum(hand);
  const credit = credits(game, seat);
  const seen = { "me.cash": asMoney(cash), "me.power": asMoney(cash + credit) };
  for (const value of CARDS) seen[`me.hand.${value}`] = asCount(copiesOf(value, hand));
  if (game.phase === "call") {
    const pair = skills.get(game.category) ?? skills.get(CATEGORIES[0]);
    seen["me.confidence"] = asPercent(confidence ?? pair[game.difficulty]);
  }
  if (game.phase === "bid" || game.phase === "blind") {
    const owed = Math.max(lowestBid(game) - credit, 0);
    seen.lowest_bid = asMoney(lowestBid(game));
    seen["lowest_bid.owed"] = asMoney(owed);
    if (owed <= cash) seen["lowest_bid.change_lost"] = asCredit(smallestCover(hand, owed) - owed);
  }
  return seen;
}

/** What is public about one seat. */
function seeSeat(game, seat) {
  const { states, cards } = game.players[seat];
  const seen = {
    votes: votesOf(states) / MAJORITY,
    cards: asCount(cards),
    unowned_neighbours: new Set(unownedAmong(game, states.flatMap(neighbours))).size / 25,
    initiator: game.initiator === seat,
    leading: game.leader === seat,
    passed: game.passed.includes(seat),
    bid: asMoney(game.bids[seat]),
  };
  if (game.up) {
    seen.trivia_credit = asCredit(triviaCredit(game, seat));
    seen.border_credit = asCredit(borderCredit(game, seat, game.up));
    seen.owns_lot = game.owners.get(game.up) === seat;
  }
  return seen;
}

function seePast({ paid, known, dropped }) {
  const seen = { paid: asMoney(paid) };
  for (const value of CARDS) seen[`known.${value}`] = asCount(copiesOf(value, known));
  if (!dropped) return seen;
  return {
    ...seen,
    "dropped.bid": asMoney(dropped.bid),
    "dropped.credits": asCredit(dropped.credits),
    "dropped.votes": asVotes(dropped.state),
    "dropped.turns_ago": dropped.turnsAgo / 10,
  };
}
