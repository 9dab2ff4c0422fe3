// The Paper auction: from a view to what a seat observes and may bid.

import { AGENT } from "bidzoo/agent.js";
import { listing, refuse, shown, stated, whole } from "bidzoo/checks.js";
import {
  checkAsked,
  clockwise,
  copiesOf,
  onePerSeat,
  readCommon,
  readPlayers,
  readSeats,
  refuseFinished,
  SEATS,
  seenFrom,
  sum,
} from "bidzoo/seats.js";

const { prizes: PRIZES, tokens: BUDGETS, max_rebids: MAX_REBIDS } = AGENT.rules;

export function decisionIn(given, seat) {
  const view = readCommon(given, ["prize", "bag", "players", "tie", "history", "shown"]);
  if (given.prize === undefined) refuse("view.prize is missing: say which prize is up.");
  if (given.prize === null) refuseFinished();
  const game = { ...readPrizes(view), ...readTie(view.tie) };
  game.players = readStandings(view.players, sum(PRIZES) - game.prize - sum(game.bag), game.bidders, seat);
  checkAsked(view, game.bidders, seat);
  checkPast(view, game);
  const bids = Array.from({ length: game.players[seat].tokens + 1 }, (_, bid) => [`bid ${bid}`, bid]);
  return { facts: see(game, seat), legal: Object.fromEntries(bids) };
}

function readPrizes(view) {
  const unplaced = [...PRIZES];
  const place = (prize, field) => {
    if (unplaced.includes(prize)) return unplaced.splice(unplaced.indexOf(prize), 1)[0];
    refuse(`${field} has a ${shown(prize)} too many for the prizes ${PRIZES.join(", ")}.`);
  };
  const history = listing(view.history ?? [], "history", 0, PRIZES.length).map((entry, at) => {
    const sale = stated(entry, `history[${at}]`, ["prize", "first_bids"]);
    return { prize: place(sale.prize, "history"), bids: readFirstBids(sale.first_bids, `history[${at}]`) };
  });
  const prize = place(view.prize, "prize");
  const bag = listing(view.bag ?? unplaced, "bag", 0, PRIZES.length).map((each) => place(each, "bag"));
  return { history, prize, bag };
}

function readFirstBids(bids, field) {
  return onePerSeat(bids, `${field}.first_bids`).map((bid, seat) =>
    whole(bid, `${field}.first_bids[${seat}]`, 0, BUDGETS[seat]),
  );
}

function readTie(given) {
  if (given === undefined) return { bidders: SEATS, rebids: 0, rounds: [] };
  const tie = stated(given, "tie", ["seats", "rebids", "first_bids", "bids"]);
  if (!MAX_REBIDS) refuse("tie cannot be, because max_rebids is 0.");
  const bidders = readSeats(tie.seats, "tie.seats").sort();
  if (bidders.length < 2) refuse("tie.seats must name at least two seats.");
  const rebids = whole(tie.rebids ?? 1, "tie.rebids", 1, MAX_REBIDS);
  const first = tie.first_bids === undefined ? [] : readFirstBids(tie.first_bids, "tie");
  const later = tie.bids === undefined ? [] : readRebids(tie.bids, rebids - 1, bidders);
  return { bidders, rebids, rounds: [first, ...later] };
}

function readRebids(given, count, tied) {
  let leaders;
  const differs = (seats) => leaders && String(leaders) !== String(seats);
  const rounds = listing(given, "tie.bids", count, count).map((entry, round) => {
    const field = `tie.bids[${round}]`;
    const bids = onePerSeat(entry, field);
    const bidders = SEATS.filter((seat) => bids[seat] != null);
    const highest = Math.max(
      ...bidders.map((seat) => whole(bids[seat], `${field}[${seat}]`, 0, BUDGETS[seat])),
    );
    if (!bidders.length || differs(bidders))
      refuse(`${field} must hold a bid for just the seats that had tied.`);
    leaders = bidders.filter((seat) => bids[seat] === highest);
    return bids;
  });
  if (differs(tied)) refuse("tie.seats must be the seats that have the highest of the last of tie.bids.");
  return rounds;
}

function readStandings(given, awarded, bidders, viewer) {
  const told = readPlayers(given ?? SEATS.map(() => ({})), ["tokens", "points"]);
  const players = told.map((player, seat) => ({
    tokens: whole(player.tokens ?? BUDGETS[seat], `players[${seat}].tokens`, 0, BUDGETS[seat]),
    points: whole(player.points ?? 0, `players[${seat}].points`, 0, sum(PRIZES)),
  }));
  const held = sum(players.map((player) => player.points));
  if (held > awarded) refuse(`The players' points add up to ${held}, but only ${awarded} have left the bag.`);
  // The whole budget and no points are right only until a seat has paid or won.
  for (const seat of clockwise(viewer)) {
    const { tokens, points } = told[seat];
    if (points === undefined && held < awarded)
      refuse(`players[${seat}].points is missing, and prizes worth ${awarded - held} have no owner.`);
    const allPaid = AGENT.rules.payment === "all" && (awarded || !bidders.includes(seat));
    if (tokens === undefined && (points || allPaid))
      refuse(`players[${seat}].tokens is missing, and the view shows that this seat has had to pay.`);
  }
  return players;
}

/** Under the rules that show the past, zeros would say that there was none. */
function checkPast({ history, tie }, { bag, rebids }) {
  if (AGENT.rules.history && bag.length + 1 < PRIZES.length && !history)
    refuse("view.history is missing, and the rule history shows the earlier sales.");
  if (!AGENT.rules.tie_history || !tie) return;
  for (const name of rebids > 1 ? ["first_bids", "bids"] : ["first_bids"]) {
    if (!tie[name]) refuse(`tie.${name} is missing, and the rule tie_history shows those bids.`);
  }
}

function see({ prize, bag, players, bidders, rebids, rounds, history }, viewer) {
  const stake = sum(PRIZES);
  const budget = Math.max(...BUDGETS, 1);
  const facts = new Map([
    ["prize", prize / stake],
    ["bag.points", sum(bag) / stake],
    ["bag.prizes", bag.length / PRIZES.length],
    ["rebids", rebids / Math.max(MAX_REBIDS, 1)],
    [`prize.is_${prize}`, 1],
    ...bag.map((value) => [`bag.holds_${value}`, copiesOf(value, bag) / copiesOf(value, PRIZES)]),
  ]);
  // A view may leave the earliest sales out. The sales are observed only under the rule `history`.
  const firstKnown = PRIZES.length - bag.length - history.length;
  history.forEach((sale, at) => facts.set(`sale_${firstKnown + at}.prize`, sale.prize / stake));
  for (const [name, seat] of seenFrom(viewer)) {
    facts.set(`${name}.tokens`, players[seat].tokens / budget);
    facts.set(`${name}.points`, players[seat].points / stake);
    facts.set(`${name}.bidding`, bidders.includes(seat));
    rounds.forEach((bids, round) => facts.set(`tie.round_${round}.${name}.bid`, (bids[seat] ?? 0) / budget));
    history.forEach((sale, at) =>
      facts.set(`sale_${firstKnown + at}.${name}.first_bid`, sale.bids[seat] / budget),
    );
  }
  return facts;
}
