// Draws a Paper auction scene: the prize, the bag, and the sealed bids that turn over together.

import { byId, counted, fill, h, mark } from "./dom.js";

const MOST_COINS = 30;

export function paperAuction(board) {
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
    const bag = h(
      "div.bag",
      h("small", scene.bag.length ? "Still in the bag" : "The last prize"),
      h(
        "div",
        scene.bag.map((prize) => prizeCard(prize)),
      ),
    );
    fill(
      byId("stage"),
      h(
        "div.felt",
        h("div.centre", prizeCard(scene.prize, true), bag),
        h("p.call", scene.outcome ?? "The bids are sealed."),
        h("div.seats", { "--seats": seats.length }, seats),
      ),
    );
    fill(byId("side"), ledger(board, scene, names));
  };
}

function prizeCard(prize, up = false) {
  return h(
    "span.prize",
    { is: { up, long: prize > 99 } },
    h("b", prize),
    up && h("small", prize === 1 ? "point" : "points"),
  );
}

function seatAt(board, scene, player, seat, name, caption) {
  const bid = scene.bids?.[seat];
  const won = scene.winner === seat;
  const tied = scene.winner === null && scene.leaders.includes(seat);
  const slip = !player.bidding
    ? h("div.slip.out", h("small", "sits out"))
    : scene.bids
      ? h("div.slip.open", { is: { won } }, h("b", bid), h("small", won ? "wins" : tied ? "tied" : "bid"))
      : h("div.slip.sealed", { role: "img", "aria-label": "A sealed bid" }, mark(seat));
  const perCoin = Math.ceil(Math.max(...board.tokens, 1) / MOST_COINS);
  const coins = Array.from({ length: Math.ceil(board.tokens[seat] / perCoin) }, (_, index) =>
    h("i", { is: { spent: index * perCoin >= player.tokens } }),
  );
  return h(
    `div.seat.seat-${seat}`,
    slip,
    h("h2", mark(seat), name, h("small", caption)),
    h("p.points", h("b", player.points), player.points === 1 ? " point" : " points"),
    h(
      "div.won",
      player.won.map((prize) => prizeCard(prize)),
    ),
    h("div.coins", { "aria-hidden": "true" }, coins),
    h("p.tokens", counted(player.tokens, "token")),
  );
}

function ledger(board, scene, names) {
  const head = h(
    "tr",
    h("th", { scope: "col" }, "Prize"),
    names.map((name, seat) => h("th", { scope: "col" }, mark(seat), name)),
  );
  const rows = scene.sales.map(({ prize, winner, bids }) =>
    h(
      "tr",
      h("th", { scope: "row" }, prizeCard(prize)),
      bids.map((bid, seat) =>
        h(`td.seat-${seat}`, { is: { won: seat === winner } }, bid ?? "–", seat === winner && " ✓"),
      ),
    ),
  );
  const empty = h(
    "tr",
    h("td.empty", { colspan: board.players + 1 }, "Each prize's last bids will stand here."),
  );
  return h("table.ledger", h("thead", head), h("tbody", rows.length ? rows : empty));
}
