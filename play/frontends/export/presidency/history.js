// A player's past in a Presidency view. It is observed only under the rule `history`.

import { listing, oneOf, stated, whole, wrong } from "bidzoo/checks.js";
import { CARDS, CODES, MOST_CREDITS, OPENING_BID, readAmount } from "./rules.js";

const MOST_EVER = 25_000_000; // a full hand of the largest cards

export function readHistory(given, field, turn) {
  const { paid = 0, known = [], dropped } = stated(given ?? {}, field, ["paid", "known", "dropped"]);
  for (const card of listing(known, `${field}.known`, 0, 25_000)) {
    if (!CARDS.includes(card)) wrong(`Each card in ${field}.known`, `one of ${CARDS.join(", ")}`, card);
  }
  return {
    paid: readAmount(paid, `${field}.paid`, 0, 100 * MOST_EVER),
    known,
    dropped: dropped === undefined ? undefined : readDropped(dropped, `${field}.dropped`, turn),
  };
}

function readDropped(given, field, turn) {
  const dropped = stated(given, field, ["turn", "state", "bid", "credits"]);
  return {
    turnsAgo: turn - whole(dropped.turn, `${field}.turn`, 0, turn),
    state: oneOf(dropped.state, `${field}.state`, CODES),
    bid: readAmount(dropped.bid, `${field}.bid`, OPENING_BID, MOST_EVER),
    credits: readAmount(dropped.credits ?? 0, `${field}.credits`, 0, MOST_CREDITS),
  };
}
