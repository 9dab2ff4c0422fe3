// Presidency: from a view to what a seat observes and may do. What a view leaves out gets the same
// fixed values as on the server.

import { AGENT } from "bidzoo/agent.js";
import { listing, oneOf, refuse, whole } from "bidzoo/checks.js";
import { checkAsked, readCommon, readSeat, refuseFinished, sum } from "bidzoo/seats.js";
import { checkAuction, readAuction } from "./auction.js";
import { readHistory } from "./history.js";
import { see } from "./observation.js";
import { readHoldings, readStates, settlePurses } from "./players.js";
import { askedSeats, CODES, EVENTS, exposedStates, isRaid, legalPairs, MAJORITY, votesOf } from "./rules.js";
import { meanings } from "./trivia.js";

export function decisionIn(given, seat) {
  const view = readCommon(given, ["turn", "initiator", "event", "row", "players", "auction", "last_turn"]);
  const game = { ...readHoldings(view.players), ...readAuction(view.auction) };
  game.turn = whole(view.turn ?? usualTurn(game), "turn", 0, AGENT.rules.max_turns);
  if (isDecided(game)) refuseFinished();
  game.pasts = game.players.map(({ history }, at) =>
    readHistory(history, `players[${at}].history`, game.turn),
  );
  game.event = oneOf(view.event ?? usualEvent(game), "event", EVENTS);
  game.initiator = readSeat(view.initiator ?? usualInitiator(game, seat), "initiator");
  listOffers(game, view.row);
  game.phase ??= game.event === "super_tuesday" ? "blind" : "pick";
  if (game.up) checkAuction(game);
  settlePurses(game, seat);
  checkAsked(view, askedSeats(game), seat);
  const decision = { ...facing(game, seat), meanings };
  if (game.phase !== "pick" || !game.unseen.length) return decision;
  const names = [...game.offers, ...game.unseen].map((code) => `pick ${code}`);
  return {
    ...decision,
    names,
    weigh: (ask) => inHeats(game, (offers) => ask(facing({ ...game, offers }, seat))),
  };
}

function facing(game, seat) {
  return { facts: see(game, seat), legal: Object.fromEntries(legalPairs(game, seat)) };
}

/** A pick from a row that is longer than the rules allow: the favourite so far meets the next states. */
function inHeats({ offers, unseen }, askAmong) {
  const newcomers = offers.length - 1;
  if (!newcomers) refuse("row must hold 1 state to pick from, since the rules have row_size=1.");
  let weights = Object.entries(askAmong(offers));
  for (let first = 0; first < unseen.length; first += newcomers) {
    const [favourite, before] = weights.reduce((best, each) => (each[1] > best[1] ? each : best));
    const heat = askAmong([favourite.slice("pick ".length), ...unseen.slice(first, first + newcomers)]);
    const [[, stays], ...others] = Object.entries(heat);
    weights = [
      ...weights.map(([name, weight]) => [name, weight * stays]),
      ...others.map(([name, chance]) => [name, chance * before]),
    ];
  }
  const total = sum(weights.map(([, weight]) => weight));
  return Object.fromEntries(weights.map(([name, weight]) => [name, weight / total]));
}

function isDecided({ players, owners, turn }) {
  const won = players.some((player) => votesOf(player.states) >= MAJORITY);
  return won || owners.size === CODES.length || turn >= AGENT.rules.max_turns;
}

/** The rivals' states in an October Surprise or a Recount; otherwise, or failing that, the row. */
function listOffers(game, givenRow) {
  const row = givenRow === undefined ? undefined : readRow(game, givenRow);
  game.unseen = [];
  if (isRaid(game.event)) {
    game.offers = exposedStates(game);
    if (game.offers.length) return;
    game.event = "standard";
  }
  game.offers = row ?? usualRow(game);
  game.unseen = game.offers.splice(AGENT.rules.row_size);
}

/** If it is longer than the rules allow, the state that is up goes first, to be among those seen. */
function readRow({ owners, up }, given) {
  const size = AGENT.rules.row_size;
  const row = listing(readStates(given, "row"), "row", 1, Math.max(size, AGENT.shortViews.longestRow));
  const owned = row.find((code) => owners.has(code));
  if (owned) refuse(`row names ${owned}, which is owned.`);
  return row.length > size ? row.sort((a, b) => (b === up) - (a === up)) : row;
}

/** Never the last, on which a leader bids all that it has. */
function usualTurn({ owners }) {
  const latest = Math.max(AGENT.rules.max_turns - 2, 0);
  return Math.min(Math.floor(AGENT.shortViews.turnsAState * owners.size), latest);
}

/** Any state can be contested, as a Recount of the one that its owner gained last. */
function usualEvent({ up, owners, players }) {
  if (!owners.has(up)) return "standard";
  const owner = players[owners.get(up)];
  owner.states = [...owner.states.filter((code) => code !== up), up];
  return "recount";
}

function usualInitiator({ up, owners, phase, question, bids, passed }, viewer) {
  const made = bids.filter(Boolean);
  const begun = made.length || passed.length || phase === "call";
  if (begun && (question || owners.has(up))) refuse("view.initiator is missing: say who picked the state.");
  return made.length ? bids.indexOf(Math.min(...made)) : (passed[0] ?? viewer);
}

/** The state that is up, and unowned ones of middling size. */
function usualRow({ up, owners }) {
  if (!up) refuse("view needs an auction, or a row of states to pick from or to bid on blind.");
  const free = CODES.filter((code) => !owners.has(code) && code !== up).sort(
    (a, b) => votesOf([a]) - votesOf([b]),
  );
  const middle = Math.floor(free.length / 2);
  const first = owners.has(up) ? [] : [up];
  return [...first, ...free.slice(middle), ...free.slice(0, middle)].slice(0, AGENT.rules.row_size);
}
