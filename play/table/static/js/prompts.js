// The panel in which the person chooses.

import { bidBox } from "./bidbox.js";
import { byId, fill, h, keyed } from "./dom.js";
import { questionCard } from "./question.js";

export function showPanel(kind, ...content) {
  const panel = byId("prompt");
  panel.dataset.kind = kind;
  panel.setAttribute("aria-busy", String(kind === "waiting"));
  const hadFocus = panel.contains(document.activeElement);
  fill(panel, content);
  if (hadFocus) panel.focus({ preventScroll: true });
  return panel;
}

/** `table` offers move(kind, value), hint() and timeUp(). */
export function put(prompt, table) {
  const advice = h("div.advice", { "aria-live": "polite" });
  const askForHint = () =>
    table.hint().then(
      (hint) => fill(advice, hinted(hint)),
      (error) => fill(advice, error.message),
    );
  const hintButton = prompt.kind !== "answer" && keyed("button.quiet", "H", { onclick: askForHint }, "Hint");
  const answer = prompt.kind === "answer" && ((given) => table.move("answer", given));
  const panel = showPanel(
    prompt.kind,
    h("div.title", h("h2", prompt.title), hintButton),
    advice,
    prompt.question && questionCard(prompt.question, answer, table.timeUp),
    prompt.options && (["bid", "sealed"].includes(prompt.kind) ? bidBox : choices)(prompt, table.move),
  );
  fill(byId("asked"), `${prompt.title} ${prompt.question?.text ?? ""}`);
  const choosingPace = CSS.supports("selector(:open)") && byId("pace").matches(":open");
  if (!choosingPace) {
    (panel.querySelector("[data-focus]") ?? panel).focus({ preventScroll: true });
  }
}

function choices(prompt, move) {
  const buttons = prompt.options.map(({ action, label, detail, state }, index) => {
    const attributes = { "data-action": action, "data-state": state, onclick: () => move("act", action) };
    const words = h("span", h("b", label), h("small", detail));
    const key = prompt.kind === "call" ? label[0] : String(index + 1);
    return key.length > 1
      ? h("button.choice", attributes, words)
      : keyed("button.choice", key, attributes, words);
  });
  return h("div.choices", { is: { pairs: prompt.kind === "ask" && buttons.length > 3 } }, buttons);
}

function hinted({ text, choices }) {
  const rows = choices.map(({ action, chance }) =>
    h("li", { "--share": chance }, h("span", action), h("b", `${Math.round(100 * chance)}%`)),
  );
  return [h("p", text), rows.length > 1 && h("ul", rows)];
}
