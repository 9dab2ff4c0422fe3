// The map. An owner shows three ways: by colour, by pattern and by mark.

import { call } from "../js/api.js";
import { MARKS, fill, svg } from "../js/dom.js";

const PATTERNS = ["", "M0 5h10", "M5 5h.01", "M5 0v10M0 5h10", "M5 0v10", "M2 5h6M5 2v6"]; // by seat

export async function makeMap(board) {
  const { states: shapes } = await call("game/map.json");
  const codes = Object.keys(shapes).filter((code) => code in board.states);
  const centre = (code) => shapes[code].chip ?? shapes[code].at;
  const lands = new Map(codes.map((code) => [code, svg("path.land", { d: shapes[code].outline })]));
  const outlines = svg("g.outlines");
  const labels = svg("g.labels");
  const element = svg(
    "svg.map",
    { viewBox: "0 0 1010 612", role: "img" },
    svg("defs", PATTERNS.map(pattern)),
    Object.keys(shapes).map((code) => lands.get(code) ?? svg("path.absent", { d: shapes[code].outline })),
    codes.filter((code) => shapes[code].chip).map((code) => leader(shapes[code].at, shapes[code].chip)),
    outlines,
    labels,
  );
  element.onclick = (event) => {
    const code = event.target.closest("[data-code]")?.dataset.code;
    document.querySelector(`#prompt [data-action="pick ${code}"]`)?.click();
  };

  function label(code, owner, is, about) {
    const [x, y] = centre(code);
    const { chip } = shapes[code];
    const count = [
      owner !== undefined && svg("tspan.owner", MARKS[owner]),
      svg("tspan.votes", board.states[code].votes),
    ];
    const words = chip
      ? [
          svg("rect", { x: -39, y: -16, width: 78, height: 32, rx: 8 }),
          svg("text", svg("tspan.code", `${code} `), count),
        ]
      : [svg("text.code", code), svg("text.count", count)];
    const attributes = { is: { ...is, chip }, "data-code": code, transform: `translate(${x} ${y})` };
    return svg(
      owner === undefined ? "g.label" : `g.label.owned.seat-${owner}`,
      attributes,
      svg("title", about),
      words,
    );
  }

  function draw(scene, names) {
    const owners = new Map(
      scene.players.flatMap((player, seat) => player.states.map((code) => [code, seat])),
    );
    const drawn = codes.map((code) => {
      const { name, votes, borders } = board.states[code];
      const owner = owners.get(code);
      const is = {
        up: scene.lot.includes(code),
        offered: scene.offers.includes(code),
        "in-row": scene.row.includes(code),
      };
      const held = owner === undefined ? "" : ` Held by ${names[owner]}.`;
      const about = `${name}, ${votes} votes.${held} Borders ${borders.join(", ") || "nothing"}.`;
      const land = fill(lands.get(code), svg("title", about));
      land.dataset.code = code;
      land.style.fill = owner === undefined ? "" : `url(#owner-${owner})`;
      for (const [flag, on] of Object.entries(is)) land.classList.toggle(flag, on);
      return label(code, owner, is, about);
    });
    fill(labels, drawn);
    fill(
      outlines,
      credited(scene).map((code) => svg("path.credited", { d: shapes[code].outline })),
      scene.offers.map((code) => svg("path.offered", { d: shapes[code].outline })),
      scene.lot.map((code) => svg("path.up", { d: shapes[code].outline })),
    );
    const holdings = scene.players.map(
      (player, seat) => `${names[seat]}: ${player.states.join(", ") || "no states"}.`,
    );
    element.setAttribute("aria-label", `Map. ${holdings.join(" ")}`);
  }

  /** The states that earn a border credit. */
  function credited({ lot: [up], players }) {
    return players.flatMap(({ border, states }) =>
      states.filter((code) => border && board.states[up].borders.includes(code)),
    );
  }

  function silhouette(code) {
    const { x, y, width, height } = lands.get(code).getBBox();
    const box = { viewBox: `${x} ${y} ${width} ${height}`, "aria-hidden": "true" };
    return svg("svg.silhouette", box, svg("path", { d: shapes[code].outline }));
  }

  return { element, draw, silhouette };
}

function pattern(path, seat) {
  const tile = { width: 10, height: 10 };
  return svg(
    `pattern.seat-${seat}`,
    { id: `owner-${seat}`, ...tile, patternUnits: "userSpaceOnUse", patternTransform: "rotate(-45)" },
    svg("rect", tile),
    path && svg("path", { d: path }),
  );
}

const leader = ([x1, y1], [x2, y2]) => svg("line.leader", { x1, y1, x2, y2 });
