// Draws a Paper auction scene: the prize, the bag, and the sealed bids that turn over together.

import { byId, counted, fill, h, mark } from "../js/dom.js";

const MOST_COINS = 30;

export function makeScene(board) {
  let drawn = null;
  fill(
    byId("stage"),
    h(
      "div.felt",
      h(
        "div.centre",
        board.prizes.map((prize) => prizeCard(prize)),
      ),
    ),
  );

  return (scene, { names, captions }) => {
    // Drawing the same scene again would turn the bids over twice.
    if (drawn === (drawn = JSON.stringify([scene, names]))) return;
    const seats = scene.players.map((player, seat) =>
      seatAt(board, scene, player, seat, names[seat], captions[seat]),
    );
    const table = h("div.seats", { "--seats": seats.length, is: { many: seats.length > 4 } }, seats);
    fill(byId("stage"), h("div.felt", scene.result ? result(scene.result) : offer(scene), table));
    fill(byId("side"), ledger(board, scene, names));
    byId("side").scrollTop = 0;
  };
}

const result = ({ headline, reason }) => [h("h2.ending", headline), h("p.call", reason)];

function offer({ prize, bag, outcome = "The bids are sealed." }) {
  const cards = bag.map((each) => prizeCard(each));
  const rest = h("div.bag", h("small", bag.length ? "Still in the bag" : "The last prize"), h("div", cards));
  return [h("div.centre", prizeCard(prize, true), rest), h("p.call", outcome)];
}

function prizeCard(prize, up = false) {
  return h(
    "span.prize",
    { is: { up, long: prize > 99 } },
    h("b", prize),
    up && h("small", prize === 1 ? "point" : "points"),
  );
}

function slip({ result, players, bids, winner, leaders }, seat) {
  if (result)
    return result.winners.includes(seat) ? h("div.slip.open.won", h("strong", "Winner")) : h("div.slip");
  if (!players[seat].bidding) return h("div.slip.out", h("small", "sits out"));
  if (!bids) return h("div.slip.sealed", { role: "img", "aria-label": "A sealed bid" }, mark(seat));
  const won = winner === seat;
  const tied = leaders.length > 1 && leaders.includes(seat);
  const fate = won ? (tied ? "by lot" : "wins") : tied ? "tied" : "bid";
  return h("div.slip.open", { is: { won } }, h("b", bids[seat]), h("small", fate));
}

function seatAt(board, scene, player, seat, name, caption) {
  const perCoin = Math.ceil(Math.max(...board.tokens, 1) / MOST_COINS);
  const coins = Array.from({ length: Math.ceil(board.tokens[seat] / perCoin) }, (_, index) =>
    h("i", { is: { spent: index * perCoin >= player.tokens } }),
  );
  return h(
    `div.seat.seat-${seat}`,
    slip(scene, seat),
    h("h2", mark(seat), name, h("small", caption)),
    h("p.points", h("b", player.points), player.points === 1 ? " point" : " points"),
    h("p.tokens", counted(player.tokens, "token")),
    h("div.coins", { "aria-hidden": "true" }, coins),
    h(
      "div.winnings",
      player.won.map((prize) => prizeCard(prize)),
    ),
  );
}

function ledger(board, scene, names) {
  const head = h(
    "tr",
    h("th", { scope: "col" }, "Prize"),
    names.map((name, seat) => h("th", { scope: "col" }, mark(seat), name)),
  );
  const rows = scene.sales.map(({ prize, winner, by_lot: byLot, bids }) =>
    h(
      "tr",
      h("th", { scope: "row" }, prizeCard(prize)),
      bids.map((made, seat) =>
        h(
          `td.seat-${seat}`,
          { is: { won: seat === winner } },
          made.join(" →\u00a0"),
          seat === winner && "\u00a0✓",
          seat === winner && byLot && h("small", " by\u00a0lot"),
        ),
      ),
    ),
  );
  const empty = h("tr", h("td.empty", { colspan: board.players + 1 }, "Each prize's bids will stand here."));
  return h("table.ledger", h("thead", head), h("tbody", rows.length ? rows : empty));
}
