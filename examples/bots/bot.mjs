// An arena entrant for each game, for Node.js. Enter it as mine=examples/bots/bot.mjs.

import { createInterface } from "node:readline";

const players = {
  // Outbid the richest rival for the two best prizes that are left, if that takes at most 60% of our tokens.
  paper_auction({ view, seat }) {
    const { tokens } = view.players[seat];
    if (view.bag.length === 0) return `bid ${tokens}`;
    const richest = Math.max(...view.players.filter((_, other) => other !== seat).map((rival) => rival.tokens));
    const isGood = view.bag.filter((prize) => prize > view.prize).length < 2;
    return `bid ${Math.min(richest + 1, Math.floor(tokens * (isGood ? 0.6 : 0.1)))}`;
  },

  // Raise by the least amount up to 25 million, and otherwise take the first action: pass, if that is allowed.
  presidency({ legal }) {
    const lowest = legal.find((name) => name.startsWith("bid"));
    return lowest && Number(lowest.split(" ")[1]) <= 25 ? lowest : legal[0];
  },

  // Keep a quarter of our value as profit.
  private_values({ view, seat }) {
    return `bid ${Math.floor(view.players[seat].value * 0.75)}`;
  },
};

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  console.log(JSON.stringify({ action: players[request.game](request) })); // log with console.error
}
