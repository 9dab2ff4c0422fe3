// Draws a Presidency scene: the race, the map, the auction, the hands and the last payment.

import { byId, fill, h, mark, money, sum } from "./dom.js";
import { makeMap } from "./map.js";

const LADDER_STEPS = 7;

export async function presidency(board) {
  const map = await makeMap(board);
  const race = h("div.race");
  fill(byId("stage"), race, map.element);
  map.draw({ players: [], lot: [], offers: [], row: [] }, []);

  return (scene, { names, captions }) => {
    map.draw(scene, names);
    fill(
      race,
      scene.players.map((player, seat) => runner(board, player, seat, names[seat], captions[seat])),
    );
    fill(byId("side"), scene.note && h("p.event", h("b", scene.heading.split(" · ")[1]), scene.note));
    byId("side").append(lot(board, map, scene, names), bidders(scene, names), ladder(scene.ladder));
    const open = [...scene.players.entries()].filter(([, player]) => player.hand);
    const hands = open.map(([seat, player]) => hand(player.hand, seat, open.length > 1 && names[seat]));
    fill(byId("tray"), h("div.hands.panel", { is: { many: open.length > 1 } }, hands), outcome(scene));
  };
}

function runner(board, player, seat, name, caption) {
  const skills = Object.entries(player.accuracy).map(
    ([subject, { easy, hard }]) => `${subject} ${easy}% / ${hard}%`,
  );
  return h(
    `div.runner.seat-${seat}`,
    {
      "--share": Math.min(player.votes / board.majority, 1),
      title: caption && `Right on easy / hard: ${skills.join(", ")}`,
    },
    h("span.who", mark(seat), h("b", name), h("small", caption)),
    h("span.tally", h("b", player.votes), h("small", ` / ${board.majority}`)),
    h("span.track", h("i")),
  );
}

function lot(board, map, scene, names) {
  if (scene.lot.length === 1) {
    const { name, votes, borders } = board.states[scene.lot[0]];
    const about = h("div", h("h2", name), h("small", `Borders ${borders.join(", ") || "no state"}`));
    return h("div.lot", map.silhouette(scene.lot[0]), about, h("p.worth", h("b", votes), "votes"));
  }
  const codes = scene.lot.length ? scene.lot : scene.offers;
  const offers = codes.map((code) =>
    h(
      "li",
      { title: board.states[code].name },
      map.silhouette(code),
      `${code} `,
      h("b", board.states[code].votes),
    ),
  );
  const total = scene.lot.length > 0 && h("p.worth", h("b", scene.lot_votes), "votes");
  return h(
    "div.lot",
    h("ul.offers", { "aria-label": `On offer to ${names[scene.initiator]}` }, offers),
    total,
  );
}

function bidders(scene, names) {
  const highest = Math.max(...scene.players.map((player) => player.bid ?? 0));
  const rows = scene.players.map((player, seat) => {
    const credits = ["trivia", "border"]
      .filter((name) => player[name])
      .map((name) => h("span.credit", h("b", player[name]), ` ${name}`));
    const leading = player.bid === highest;
    return h(
      `tr.seat-${seat}`,
      { is: { leading, passed: player.passed } },
      h("th", { scope: "row" }, mark(seat), names[seat], seat === scene.initiator && h("em", "turn")),
      h("td", player.cards),
      h("td", credits.length ? credits : "–"),
      h("td.bid", player.passed ? "passed" : player.bid ? money(player.bid) : "–"),
    );
  });
  const head = h(
    "tr",
    ["Bidder", "Cards", "Credits, $M", "Bid"].map((title) => h("th", { scope: "col" }, title)),
  );
  return h("table.bidders", h("thead", head), h("tbody", rows));
}

function ladder(steps) {
  const shown = steps.slice(-LADDER_STEPS).map(({ seat, bid }) => h("li", mark(seat), bid ?? "pass"));
  return h("ol.ladder", { "aria-label": "Bids so far" }, shown);
}

/** Equal cards lie in one stack, so a hand of any size fits. */
function notes(values) {
  const kinds = [...new Set(values)].sort((a, b) => b - a);
  return kinds.map((value) => {
    const count = values.filter((each) => each === value).length;
    const attributes = { "data-value": value, is: { stack: count > 1 } };
    return h("span.note", attributes, h("b", value), count > 1 && h("i", `×${count}`));
  });
}

function hand(values, seat, name) {
  const total = h("h2", name ? [mark(seat), name] : "Your hand", h("b", money(sum(values))));
  return h("div.hand", total, h("div.notes", values.length ? notes(values) : h("small", "No cards")));
}

function outcome({ outcome: ended, settled }) {
  if (!ended)
    return h(
      "div.outcome.panel",
      h("h2", "Payments"),
      h("p", "Each sale is explained here: bid − credits = owed."),
    );
  const title = h(
    "h2",
    ended.seat !== null && mark(ended.seat),
    ended.title,
    !settled && h("small", "last turn"),
  );
  if (!ended.receipt) return h("div.outcome.panel", { is: { settled } }, title, h("p", ended.text));
  const { bid, trivia, border, owed, paid, lost } = ended.receipt;
  const term = (value, label) => h("span.term", h("b", value), h("small", label));
  const less = (value, label) => [h("i", "−"), term(value, label)];
  const credits =
    trivia + border
      ? [trivia > 0 && less(trivia, "trivia"), border > 0 && less(border, "border")]
      : less(0, "credits");
  const caption = paid.length
    ? `paid to ${ended.payee}${lost ? `, ${lost} lost in change` : ""}`
    : "credits cover it";
  return h(
    "div.outcome.panel",
    { is: { settled } },
    title,
    h(
      "div.sum",
      { role: "img", "aria-label": ended.text },
      term(bid, "bid"),
      credits,
      h("i", "="),
      term(money(owed), "owed"),
      h("span.term.paid", h("span.notes", notes(paid)), h("small", caption)),
    ),
  );
}
