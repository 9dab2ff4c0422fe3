// Draws a Presidency scene: the race, the map and the auction.

import { byId, counted, fill, h, mark, sum } from "../js/dom.js";
import { makeMap } from "./map.js";
import { hand, money, outcome } from "./money.js";

const LADDER_STEPS = 7;

export async function makeScene(board) {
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
    fill(
      byId("side"),
      scene.note && h("p.event", h("b", scene.heading.split(" · ")[1]), h("span", scene.note)),
      scene.result ? result(scene.result) : lot(board, map, scene, names),
      bidders(board, scene, names),
      ladder(scene.ladder),
    );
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
      title: caption && skills.length > 0 && `Right on easy / hard: ${skills.join(", ")}`,
    },
    h("span.who", mark(seat), h("b", name), h("small", caption)),
    h("span.tally", h("b", player.votes), h("small", ` / ${board.majority}`)),
    h("span.track", h("i")),
  );
}

const result = ({ headline, reason }) => h("div.lot", h("div", h("h2", headline), h("small", reason)));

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

function bidders(board, scene, names) {
  const highest = Math.max(...scene.players.map((player) => player.bid ?? 0));
  const rows = scene.players.map((player, seat) => {
    const credits = ["trivia", "border"]
      .filter((name) => player[name])
      .map((name) => h("span.credit", h("b", player[name]), ` ${name}`));
    const leading = scene.result ? scene.result.winners.includes(seat) : player.bid === highest;
    const turn = !scene.result && seat === scene.initiator && h("em", "turn");
    return h(
      `tr.seat-${seat}`,
      { is: { leading, passed: player.passed } },
      h("th", { scope: "row" }, mark(seat), names[seat], turn),
      h("td.votes", player.votes),
      h("td.holds", player.hand ? h("b", money(sum(player.hand))) : counted(player.cards, "card")),
      h("td", credits.length ? credits : "–"),
      h("td.bid", player.passed ? "passed" : player.bid ? money(player.bid) : "–"),
    );
  });
  const column = (title, selector = "th") => h(selector, { scope: "col" }, title);
  const head = h(
    "tr",
    column("Bidder"),
    column(`Votes/${board.majority}`, "th.votes"),
    ["Holds", "Credits, $M", "Bid"].map((title) => column(title)),
  );
  return h("table.bidders", h("thead", head), h("tbody", rows));
}

function ladder(steps) {
  const shown = steps.slice(-LADDER_STEPS).map(({ seat, bid }) => h("li", mark(seat), bid ?? "pass"));
  return h("ol.ladder", { "aria-label": "Bids so far" }, shown);
}
