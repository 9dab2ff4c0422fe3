// The players of a Presidency view: their states, cards and knowledge.

import { AGENT } from "../agent.js";
import { distinct, listing, oneOf, refuse, stated, whole, wrong } from "../checks.js";
import { readPlayers, sum } from "../seats.js";
import { CARDS, CATEGORIES, CODES, credits, DIFFICULTIES, QUESTIONS } from "./rules.js";

const PLAYER_FIELDS = ["states", "hand", "cash", "cards", "accuracy", "confidence", "verdicts"];

export function readStates(codes, field) {
  const states = listing(codes, field, 0, CODES.length).map((code) => oneOf(code, `Each of ${field}`, CODES));
  return distinct(states, field);
}

/** The players, and each owned state's owner. A rival's `hand` may be unknown. */
export function readHoldings(given) {
  if (given === undefined) refuse("view.players is missing: give one entry a seat.");
  const owners = new Map();
  const players = readPlayers(given, PLAYER_FIELDS).map((player, seat) => {
    const field = `players[${seat}]`;
    const states = readStates(player.states ?? [], `${field}.states`);
    for (const code of states) {
      if (owners.has(code))
        refuse(`${field}.states names ${code}, which players[${owners.get(code)}] owns already.`);
      owners.set(code, seat);
    }
    const accuracy = player.accuracy ?? AGENT.rules.accuracy[seat] ?? AGENT.shortViews.usualAccuracy;
    if ("confidence" in player) whole(player.confidence, `${field}.confidence`, 0, 100);
    return {
      states,
      ...readPurse(player, field),
      accuracy: readAccuracy(accuracy, `${field}.accuracy`),
      confidence: player.confidence,
    };
  });
  return { players, owners };
}

function readPurse({ hand, cash, cards }, field) {
  const { maxCards, maxMoney } = AGENT.shortViews;
  if (cash !== undefined) {
    if (hand !== undefined) refuse(`${field} has both hand and cash; give one.`);
    if (typeof cash !== "number" || !(cash >= 0 && cash <= maxMoney)) {
      wrong(`${field}.cash`, `a number from 0 to ${maxMoney}`, cash);
    }
    hand = asCards(cash);
  }
  if (cards !== undefined) whole(cards, `${field}.cards`, 0, maxCards);
  if (hand === undefined) return { cards };
  for (const card of listing(hand, `${field}.hand`, 0, maxCards)) {
    if (!CARDS.includes(card)) wrong(`Each card in ${field}.hand`, `one of ${CARDS.join(", ")}`, card);
  }
  if ((cards ?? hand.length) !== hand.length)
    refuse(`${field}.cards is ${cards}, but its hand holds ${hand.length}.`);
  return { hand, cards: hand.length };
}

/** One of each card in turn, largest first, as far as they fit. */
function asCards(cash) {
  const hand = [];
  while (cash >= CARDS.at(-1)) {
    for (const card of CARDS) {
      if (card > cash) continue;
      hand.push(card);
      cash -= card;
    }
  }
  return hand;
}

/** A percent for each question. */
function readAccuracy(given, field) {
  const percent = (question) => {
    if (typeof given !== "object") return whole(given, field, 0, 100);
    const [category, level] = question.split(" ");
    const pair = stated(stated(given, field, CATEGORIES)[category], `${field}.${category}`, DIFFICULTIES);
    return whole(pair[level], `${field}.${category}.${level}`, 0, 100);
  };
  return new Map(QUESTIONS.map((question) => [question, percent(question)]));
}

/** Fills in the rivals' unknown numbers of cards, and refuses a bid that its bidder cannot cover. */
export function settlePurses(game, viewer) {
  const own = game.players[viewer].hand;
  if (!own) refuse(`players[${viewer}] needs a hand or cash, because it is the seat that is asked.`);
  game.players.forEach((player, seat) => {
    const bid = game.bids[seat];
    player.cards ??= Math.max(own.length, Math.ceil(bid / CARDS[0]));
    const mostCash = player.hand ? sum(player.hand) : player.cards * CARDS[0];
    if (bid > mostCash + credits(game, seat)) {
      refuse(
        `auction.bids[${seat}] is ${bid}, more than the cash and credits of players[${seat}] can cover.`,
      );
    }
  });
}
