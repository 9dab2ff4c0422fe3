// Any game, as its own text draws it.

import { byId, fill, h, mark } from "../js/dom.js";

export const makeGame = ({ board }) => ({ draw, rules: board.rules });

function draw({ text, result }, { names, captions }) {
  const ending = result && [h("h2", result.headline), h("p", result.reason)];
  const seats = names.map((name, seat) =>
    h("li", mark(seat), h("b", name), " ", h("small", `player_${seat} ${captions[seat]}`)),
  );
  fill(byId("stage"), h("div.drawing.panel", ending, h("pre", { tabindex: 0 }, text)));
  fill(byId("side"), h("ul.players", seats));
}
