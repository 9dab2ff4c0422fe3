// A trivia question and its verdict. The clock here only shows the server's.

import { capitalised, h, keyed } from "../js/dom.js";

/** Without `answer` the choices are only shown, as when deciding whether to challenge. */
export function questionCard(question, answer, timeUp) {
  const choices = question.choices.map((choice, index) => {
    const missed = choice === question.missed;
    const words = h("span", lettered(question, index), missed && h("small", "tried, and wrong"));
    if (!answer) return h("div.choice", { is: { missed } }, words);
    const attributes = { is: { missed }, disabled: missed, onclick: () => answer(choice) };
    return keyed("button.choice", String(index + 1), attributes, words);
  });
  const typed = answer && !choices.length && typedAnswer(answer);
  return card(question, clock(question, timeUp), choices, typed);
}

export function verdictCard(verdict, skip) {
  const { answer, given } = verdict;
  const marked = (choice, right, wrong, label) => {
    const sign = right ? "✓" : wrong ? "✗" : "";
    return h(
      "div.choice",
      { is: { right, wrong } },
      h("i", sign),
      h("span", label && h("small", label), choice),
    );
  };
  const choices = verdict.choices.length
    ? verdict.choices.map((choice, index) =>
        marked(lettered(verdict, index), choice === answer, choice === given && !verdict.right),
      )
    : [
        given !== null && marked(given, verdict.right, !verdict.right, "You typed"),
        marked(answer, true, false, "The answer"),
      ];
  const title = verdict.right ? "Right!" : verdict.given === null ? "Out of time" : "Wrong";
  return [h("div.title", h("h2", title), skip), card(verdict, null, choices)];
}

/** With its letter, where another choice speaks of it. */
const lettered = ({ choices, letters }, index) =>
  letters.length ? `${letters[index]}) ${choices[index]}` : choices[index];

function card(question, timer, choices, typed) {
  return h(
    "div.question",
    h("div.kind", capitalised(question.kind), timer),
    h("p.text", { dir: "auto" }, question.text),
    h("div.answers", choices),
    typed,
  );
}

function typedAnswer(answer) {
  const attributes = {
    type: "text",
    maxlength: 200,
    autocomplete: "off",
    required: true,
    "data-focus": true,
  };
  const input = h("input", { ...attributes, "aria-label": "Your answer" });
  const onsubmit = (event) => {
    event.preventDefault();
    answer(input.value);
  };
  return h("form.actions", { onsubmit }, input, h("button.primary", "Answer"));
}

function clock({ seconds, seconds_left: secondsLeft }, timeUp) {
  const timer = h("span.clock", { role: "timer" });
  const deadline = performance.now() + 1000 * secondsLeft;
  function tick() {
    const left = Math.max(deadline - performance.now(), 0) / 1000;
    timer.textContent = `${Math.ceil(left)} s`;
    timer.style.setProperty("--share", left / seconds);
    timer.classList.toggle("urgent", left <= 5);
    if (left) setTimeout(() => timer.isConnected && tick(), 100);
    else setTimeout(() => timer.isConnected && timeUp());
  }
  tick();
  return timer;
}
