// Choosing an amount, with what it would cost shown as it changes.

import { fill, h, keyed } from "./dom.js";

export function bidBox(prompt, move) {
  const bids = prompt.options.filter((option) => "amount" in option);
  const canPass = bids.length < prompt.options.length;
  const slider = h("input", {
    type: "range",
    min: 0,
    max: bids.length - 1,
    value: 0,
    "aria-label": "Amount",
  });
  const chosen = () => bids[slider.valueAsNumber];
  const cost = h("p.cost");
  const submit = h("button.primary", { "data-action": "bid" });
  const limitLabel = h("span");
  const limit = keyed(
    "button",
    "U",
    {
      "data-action": "bid up to",
      title: "Make the lowest raise each time, as far as this amount, and then pass",
      onclick: () => move("bid_up_to", chosen().action),
    },
    limitLabel,
  );

  function update() {
    const { label, detail } = chosen();
    fill(submit, h("kbd", { "aria-hidden": "true" }, "↵"), label);
    fill(limitLabel, label.replace("Bid", "Up to"));
    fill(cost, detail);
    slider.setAttribute("aria-valuetext", `${label}. ${detail}`);
    slider.style.setProperty("--share", slider.valueAsNumber / Math.max(bids.length - 1, 1));
  }

  function stepper(label, sign, steps) {
    const onclick = () => {
      slider.stepUp(steps);
      update();
    };
    return h("button.stepper", { type: "button", "aria-label": label, onclick }, sign);
  }

  slider.dataset.focus = "";
  slider.oninput = update;
  update();
  const onsubmit = (event) => {
    event.preventDefault();
    move("act", chosen().action);
  };
  return h(
    "form.bidbox",
    { onsubmit },
    h("div.amount", stepper("Lower", "−", -1), slider, stepper("Higher", "+", 1)),
    cost,
    h(
      "div.actions",
      submit,
      prompt.kind === "bid" && bids.length > 1 && limit,
      canPass && keyed("button", "P", { "data-action": "pass", onclick: () => move("act", "pass") }, "Pass"),
    ),
  );
}
