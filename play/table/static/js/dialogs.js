// The lobby, the rules, leaving a game, and the review.

import { byId, capitalised, fill, h, mark } from "./dom.js";
import { focusPrompt, promptShown } from "./keys.js";

const MOST_NARROW_COLUMNS = 4;

function open(kind, title, content, closable = true) {
  const dialog = byId("dialog");
  const close = h("button.quiet", { type: "button", onclick: () => dialog.close() }, "Close");
  dialog.onclose = closable ? focusPrompt : () => dialog.showModal();
  dialog.className = kind;
  const heading = h("div.title", h("h2", { id: "dialog-title" }, title), closable && close);
  fill(dialog, heading, content, h("div.notice", { role: "alert" }));
  if (!dialog.open) dialog.showModal();
  dialog.querySelector(".primary")?.focus({ preventScroll: true });
  dialog.scrollTop = 0;
  promptShown();
  dialog.dispatchEvent(new Event("open"));
}

export const isCovered = () => byId("dialog").open || document.hidden;

/** Waits until the person can see the table. */
export async function uncovered() {
  while (isCovered()) {
    await new Promise((resolve) => {
      byId("dialog").addEventListener("close", resolve, { once: true });
      document.addEventListener("visibilitychange", resolve, { once: true });
    });
  }
}

function closeAnd(next) {
  return (event) => {
    event.preventDefault();
    byId("dialog").onclose = null;
    byId("dialog").close();
    next();
  };
}

/** Sets `chosen[name]` to the value of the option that is checked. */
function radios({ legend, name, options }, chosen) {
  const labels = options.map(([value, label, detail]) =>
    h(
      "label.choice",
      h("input", {
        type: "radio",
        name,
        checked: value === chosen[name],
        onchange: () => (chosen[name] = value),
      }),
      h("span", h("b", label), h("small", detail)),
    ),
  );
  return h("fieldset", h("legend", legend), h("div.radios", labels));
}

/** Sets `chosen[name]` to the options that its `count` menus show. Each may be left at "Any". */
function menus({ legend, name, options, count }, chosen) {
  const onchange = () => (chosen[name] = all.map(({ value }) => value).filter(Boolean));
  const all = Array.from({ length: count }, (_, place) =>
    h(
      "select",
      { "aria-label": `${legend} ${place + 1}`, onchange },
      h("option", { value: "" }, "Any"),
      options.map((value) => h("option", { value, selected: value === chosen[name]?.[place] }, value)),
    ),
  );
  return h("fieldset", h("legend", legend), h("div.menus", all));
}

const ruleList = (rules) =>
  h(
    "ol.rules",
    rules.map(([title, text]) => h("li", h("b", title), ` ${text}`)),
  );

export function showLobby(setup, game, message, closable, start) {
  const levels = setup.levels.map((level) => {
    const about = setup.about[level];
    return [level, about ? capitalised(level) : level, about];
  });
  const fields = [{ legend: "Opponents", name: "level", options: levels }, ...(game.lobby ?? [])];
  const begin = () => start(Object.fromEntries(fields.map(({ name }) => [name, setup[name]])));
  const { aim, steps } = game.rules;
  const form = h(
    "form",
    { onsubmit: closeAnd(begin) },
    ruleList(steps),
    fields.map((field) => (field.count ? menus : radios)(field, setup)),
    h("div.actions", h("button.primary", "Take your seat")),
  );
  const content = [message && h("p.warning", message), h("p.aim", aim), form];
  open("lobby", setup.board.title, content, closable);
}

export function showRules({ aim, steps, more }) {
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
    const shape = { is: { wide: columns.length > MOST_NARROW_COLUMNS }, "--cells": columns.length - 1 };
    const table = rows.length > 0 && h("table", shape, h("thead", head), h("tbody", body));
    return h("section", h("h3", title), text && h("p", text), table);
  });
  open("review", review.headline, [
    review.reason && h("p.aim", review.reason),
    h("ol.standings", places),
    sections,
    actions.length > 0 && h("div.actions", actions),
  ]);
}
