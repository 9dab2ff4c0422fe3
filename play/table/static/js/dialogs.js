// The lobby, the rules, leaving a game, and the review.

import { byId, capitalised, fill, h, mark } from "./dom.js";
import { rulesOf } from "./rules.js";

const LEVELS = {
  easy: "A beginner",
  medium: "A fair match",
  hard: "The champion",
  random: "Bids blindly",
  expert: "The best rule of thumb",
};

function open(kind, title, content, closable = true) {
  const dialog = byId("dialog");
  const close = h("button.quiet", { type: "button", onclick: () => dialog.close() }, "Close");
  dialog.onclose = closable ? null : () => dialog.showModal();
  dialog.className = kind;
  fill(dialog, h("div.title", h("h2", { id: "dialog-title" }, title), closable && close), content);
  if (!dialog.open) dialog.showModal();
  dialog.querySelector(".primary")?.focus({ preventScroll: true });
  dialog.scrollTop = 0;
}

function closeAnd(next) {
  return (event) => {
    event.preventDefault();
    byId("dialog").onclose = null;
    byId("dialog").close();
    next();
  };
}

function radios(legend, name, options, chosen) {
  const labels = options.map(([value, label, detail]) =>
    h(
      "label.choice",
      h("input", { type: "radio", name, value, checked: value === chosen }),
      h("span", h("b", label), h("small", detail)),
    ),
  );
  return h("fieldset", h("legend", legend), h("div.radios", labels));
}

const ruleList = (rules) =>
  h(
    "ol.rules",
    rules.map(([title, text]) => h("li", h("b", title), ` ${text}`)),
  );

export function showLobby(setup, message, closable, start) {
  const { board } = setup;
  const levels = setup.levels.map((level) => [
    level,
    level in LEVELS ? capitalised(level) : level,
    LEVELS[level],
  ]);
  const lengths = [
    ["full", "Full campaign", "From the first state"],
    ["late", "Home stretch", "Take over a close race"],
  ];
  const begin = () => {
    const chosen = new FormData(form);
    setup.level = chosen.get("level");
    setup.late = chosen.get("length") === "late";
    start({ level: setup.level, late: setup.late });
  };
  const form = h(
    "form",
    { onsubmit: closeAnd(begin) },
    radios("Opponents", "level", levels, setup.level),
    board.game === "presidency" && radios("Length", "length", lengths, setup.late ? "late" : "full"),
    h("div.actions", h("button.primary", "Take your seat")),
  );
  const { aim, steps } = rulesOf(setup);
  open(
    "lobby",
    board.title,
    [message && h("p.warning", message), h("p.aim", aim), ruleList(steps), form],
    closable,
  );
}

export function showRules(setup) {
  const { aim, steps, more } = rulesOf(setup);
  open("help", "How to play", [
    h("p.aim", aim),
    ruleList(steps),
    more.map(([title, text]) => h("p", h("b", title), ` ${text}`)),
  ]);
}

export function showLeaving(finish, newGame) {
  open("leaving", "Leave this game?", [
    h("p", "An agent can play your seat to the end, so that you get the review and the replay."),
    h(
      "div.actions",
      h("button.primary", { type: "button", onclick: closeAnd(finish) }, "Finish it for me"),
      h("button", { type: "button", onclick: newGame }, "Start a new game"),
    ),
  ]);
}

export function showReview(review, names, actions = []) {
  const places = review.standings.map(({ seat, score }) => {
    const won = review.winners.includes(seat);
    return h(
      `li.seat-${seat}`,
      { is: { won } },
      h("b", mark(seat), names[seat], won && h("em", "Winner")),
      score,
    );
  });
  const sections = review.sections.map(({ title, text, columns, rows }) => {
    const head = h(
      "tr",
      columns.map((column) => h("th", { scope: "col" }, column)),
    );
    const body = rows.map(([first, ...cells]) =>
      h(
        "tr",
        h("th", { scope: "row" }, first),
        cells.map((cell) => h("td", cell)),
      ),
    );
    const table = rows.length > 0 && h("div.wide", h("table", h("thead", head), h("tbody", body)));
    return h("section", h("h3", title), text && h("p", text), table);
  });
  open("review", review.headline, [
    h("ol.standings", places),
    sections,
    actions.length > 0 && h("div.actions", actions),
  ]);
}
