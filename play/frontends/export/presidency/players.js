// The players of a Presidency view: their states, cards and knowledge.

import { AGENT } from "bidzoo/agent.js";
import { distinct, listing, oneOf, refuse, whole, within } from "bidzoo/checks.js";
import { copiesOf, readPlayers, sum } from "bidzoo/seats.js";
import { CARDS, CODES, credits, STEP } from "./rules.js";
import { readSkills } from "./trivia.js";

const PLAYER_FIELDS = ["states", "hand", "cash", "cards", "accuracy", "confidence", "verdicts", "history"];
const SLACK = 1e-6; // 25 cards of 0.1 make 2.5, however their sum is rounded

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
      skills: readSkills(accuracy, `${field}.accuracy`),
      confidence: player.confidence,
      history: player.history,
    };
  });
  return { players, owners };
}

/** `cash`, or a hand that holds cards of other values, becomes a hand of ours. */
function readPurse({ hand, cash, cards }, field) {
  const { maxCards, maxMoney } = AGENT.shortViews;
  const holding = (held) => ({ hand: held, cards: held.length });
  if (cards !== undefined) whole(cards, `${field}.cards`, 0, maxCards);
  if (cash !== undefined) {
    if (hand !== undefined) refuse(`${field} has both hand and cash; give one.`);
    return holding(asCards(within(cash, `${field}.cash`, 0, maxMoney)));
  }
  if (hand === undefined) return { cards };
  for (const card of listing(hand, `${field}.hand`, 0, maxCards)) {
    within(card, `Each card in ${field}.hand`, 0, maxMoney);
  }
  if ((cards ?? hand.length) !== hand.length)
    refuse(`${field}.cards is ${cards}, but its hand holds ${hand.length}.`);
  if (hand.every((card) => CARDS.includes(card))) return holding(hand);
  return holding(asCards(within(sum(hand), `The sum of ${field}.hand`, 0, maxMoney)));
}

/** As much of it as our cards can make: one of each in turn, largest first, wherever the rest then fits. */
function asCards(cash) {
  const reachable = [true];
  for (let total = 1; total <= cash / STEP + SLACK; total++) {
    reachable.push(CARDS.some((card) => reachable[total - card / STEP]));
  }
  const hand = [];
  for (let left = reachable.lastIndexOf(true); left;) {
    for (const card of CARDS) {
      if (!reachable[left - card / STEP]) continue;
      hand.push(card);
      left -= card / STEP;
    }
  }
  return hand;
}

function checkKnown({ hand, cards }, known, field) {
  if (hand && CARDS.some((card) => copiesOf(card, known) > copiesOf(card, hand)))
    refuse(`${field}.history.known names a card that its hand does not hold.`);
  if (cards < known.length) refuse(`${field}.cards is ${cards}, but its history knows of ${known.length}.`);
}

/** Fills in the rivals' unknown numbers of cards, and refuses a bid that its bidder cannot cover. */
export function settlePurses(game, viewer) {
  const own = game.players[viewer].hand;
  if (!own) refuse(`players[${viewer}] needs a hand or cash, because it is the seat that is asked.`);
  game.players.forEach((player, seat) => {
    const bid = game.bids[seat];
    const owed = bid - credits(game, seat);
    const { known } = game.pasts[seat];
    const fewest = (debt) => known.length + Math.ceil(Math.max(debt - sum(known), 0) / CARDS[0]);
    player.cards ??= Math.max(own.length, fewest(bid));
    // Its cards may be larger than ours.
    if (!player.hand && player.cards && bid) player.cards = Math.max(player.cards, fewest(owed));
    checkKnown(player, known, `players[${seat}]`);
    if (player.hand ? owed > sum(player.hand) : fewest(owed) > player.cards) {
      refuse(
        `auction.bids[${seat}] is ${bid}, more than the cash and credits of players[${seat}] can cover.`,
      );
    }
  });
}
