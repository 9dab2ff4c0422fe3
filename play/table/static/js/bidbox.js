// Choosing an amount, by slider or by typing, with what it would cost shown as it changes.

import { fill, h, keyed } from "./dom.js";

/**
 * `uses` are the buttons that take the amount, the first of which Enter presses: {key, name, label(option),
 * title, use(option)}. Gives the element, and `choose(option)` to set the amount.
 */
export function bidBox(prompt, uses, move) {
  const bids = prompt.options.filter((option) => "amount" in option);
  const slider = h("input", {
    type: "range",
    max: bids.length - 1,
    "aria-label": "Amount",
    "data-focus": true,
  });
  const typed = h("input", {
    type: "text",
    inputmode: "decimal",
    autocomplete: "off",
    "aria-label": "Type a bid",
    "data-typed": true,
    onfocus: () => typed.select(),
  });
  const cost = h("p.cost");
  let chosen = null;
  const labels = uses.map(() => h("span"));
  const buttons = uses.map(({ key, name, title, use }, index) => {
    const attributes = { "data-action": name, "data-enter": !index, title, onclick: () => use(chosen) };
    return keyed(index ? "button" : "button.primary", key, attributes, labels[index]);
  });

  /** With no option, what was typed is no legal amount, and nothing can be bid. */
  function show(option) {
    chosen = option;
    typed.setAttribute("aria-invalid", String(!option));
    for (const button of buttons) button.disabled = !option;
    if (!option) return fill(cost, `Type ${prompt.amounts}.`);
    uses.forEach(({ label }, index) => fill(labels[index], label(option)));
    fill(cost, option.detail);
    slider.value = bids.indexOf(option);
    slider.setAttribute("aria-valuetext", `${option.label}. ${option.detail}`);
    slider.style.setProperty("--share", slider.valueAsNumber / Math.max(bids.length - 1, 1));
  }

  function choose(option) {
    typed.value = option.amount;
    show(option);
  }

  function stepper(label, sign, steps) {
    const onclick = () => choose(bids[slider.valueAsNumber + steps] ?? bids[slider.valueAsNumber]);
    return h("button.stepper", { type: "button", "aria-label": label, onclick }, sign);
  }

  slider.oninput = () => choose(bids[slider.valueAsNumber]);
  typed.oninput = () => show(bids.find(({ amount }) => amount === amountIn(typed.value)));
  choose(bids[0]);
  const others = prompt.options
    .filter((option) => !bids.includes(option))
    .map(({ action, label }) =>
      keyed("button", label[0], { "data-action": action, onclick: () => move("act", action) }, label),
    );
  const amount = h("div.amount", stepper("Lower", "−", -1), slider, stepper("Higher", "+", 1), typed);
  return { element: h("div.bidbox", amount, cost, h("div.actions", buttons, others)), choose };
}

/** As in "12", "12,5" or "$12.5M". */
function amountIn(text) {
  const [, number] = text.match(/^\s*\$?(\d+(?:[.,]\d?)?)\s*m?\s*$/i) ?? [];
  return Number(number?.replace(",", "."));
}
