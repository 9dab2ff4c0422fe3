// The panel in which the person chooses.

import { bidBox } from "./bidbox.js";
import { byId, fill, h, keyed } from "./dom.js";
import { focusPrompt, promptShown } from "./keys.js";

export function showPanel(kind, ...content) {
  const panel = byId("prompt");
  panel.dataset.kind = kind;
  panel.setAttribute("aria-busy", String(kind === "waiting"));
  const hadFocus = panel.contains(document.activeElement);
  fill(panel, content);
  if (hadFocus) panel.focus({ preventScroll: true });
}

/**
 * `table` offers move(kind, value), hint() and refresh(). A game may add a `card` above the options, and
 * further `uses` of an amount, as `bidBox` takes them.
 */
export function put(prompt, table, { card, uses = [] } = {}) {
  const act = ({ action }) => table.move("act", action);
  const bid = { key: "↵", name: "bid", label: ({ label }) => label, use: act };
  const box = prompt.amounts && bidBox(prompt, [bid, ...uses], table.move);
  const advice = h("div.advice", { "aria-live": "polite" });
  const follow = (option) => {
    if (!("amount" in option)) return act(option);
    box.choose(option);
    focusPrompt(); // or Enter would press the hint's row again
  };
  const askForHint = async () => {
    const hint = await table.hint();
    if (hint) fill(advice, hinted(hint, prompt.options, follow));
  };
  const hintButton = prompt.options && keyed("button.quiet", "H", { onclick: askForHint }, "Hint");
  showPanel(
    prompt.kind,
    h("div.title", h("h2", prompt.title), hintButton),
    advice,
    card,
    box ? box.element : prompt.options && choices(prompt.options, act),
  );
  fill(byId("asked"), `${prompt.title} ${card?.querySelector(".text")?.textContent ?? ""}`);
  promptShown();
  const choosingPace = CSS.supports("selector(:open)") && byId("pace").matches(":open");
  if (!choosingPace) focusPrompt();
}

function choices(options, act) {
  const buttons = options.map((option, index) => {
    const { action, label, detail, key = String(index + 1) } = option;
    const attributes = { "data-action": action, onclick: () => act(option) };
    const words = h("span", h("b", label), h("small", detail));
    return key.length > 1
      ? h("button.choice", attributes, words)
      : keyed("button.choice", key, attributes, words);
  });
  return h("div.choices", buttons);
}

/** A row with an amount sets it. Any other makes its move. */
function hinted({ text, choices }, options, follow) {
  const rows = choices.map(({ action, chance }) => {
    const option = options.find((each) => each.action === action);
    const attributes = { type: "button", "--share": chance, onclick: () => follow(option) };
    return h("li", h("button", attributes, h("span", option.label), h("b", `${Math.round(100 * chance)}%`)));
  });
  return [h("p", text), h("ul", rows)];
}
