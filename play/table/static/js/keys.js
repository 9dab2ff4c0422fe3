// The keyboard works on the prompt wherever the pointer has been, and nothing pressed twice moves twice.

import { byId } from "./dom.js";

const GLANCE_MS = 400; // a key repeated sooner than this after a prompt shows was meant for the one before
const STEPS = { ArrowLeft: -1, ArrowRight: 1 };

let shownAt = 0;
let lastKey = null; // the latest, unless the pointer has been used since
let keyBeforePrompt = null;

export function focusPrompt() {
  const panel = byId("prompt");
  (panel.querySelector("[data-focus]") ?? panel).focus({ preventScroll: true });
}

/** Call when a new choice is put, in the panel or in a dialog. */
export function promptShown() {
  [shownAt, keyBeforePrompt] = [performance.now(), lastKey];
}

export function listenToKeys() {
  document.addEventListener("keydown", pressKey);
  document.addEventListener("click", dropSecondClick, true);
  document.addEventListener("click", returnFocus);
  document.addEventListener("pointerdown", () => (lastKey = keyBeforePrompt = null));
  byId("pace").addEventListener("change", () => lastKey === null && focusPrompt());
}

function pressKey(event) {
  const { key, target } = event;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const writing = target.matches("input[type=text]:not([data-typed])");
  const button = !writing && keyedButton(key);
  if (key !== keyBeforePrompt) keyBeforePrompt = null;
  const again = event.repeat || (keyBeforePrompt && event.timeStamp - shownAt < GLANCE_MS);
  lastKey = key;
  if (again && (button || key === "Enter")) {
    event.preventDefault();
  } else if (!writing && !byId("dialog").open && !target.matches("select")) {
    if (button) button.click();
    if (button || reachPrompt(event)) event.preventDefault();
  }
}

function keyedButton(key) {
  const buttons = [...document.querySelectorAll("[data-key]:enabled")];
  return buttons.find((each) => each.dataset.key === key.toLowerCase());
}

/** Arrows move the slider, digits start an amount, and Enter presses the main button. Whether it is done. */
function reachPrompt({ key, target }) {
  const [slider, typed, main] = ["[type=range]", "[data-typed]", "[data-enter]"].map((selector) =>
    byId("prompt").querySelector(selector),
  );
  if (slider && key in STEPS && target !== slider) {
    slider.stepUp(STEPS[key]);
    slider.dispatchEvent(new Event("input"));
    focusPrompt();
    return true;
  }
  if (main && key === "Enter" && !target.matches("button, a")) {
    main.click();
    return true;
  }
  if (typed && /^\d$/.test(key) && target !== typed) typed.focus();
  return false;
}

/** The second click of a double click would land on the next prompt's button. */
function dropSecondClick(event) {
  if (event.detail > 1 && event.target.closest("button.choice, [data-action], dialog .actions")) {
    event.preventDefault();
    event.stopPropagation();
  }
}

/** A clicked button would keep the focus, and Enter would press it again. */
function returnFocus(event) {
  if (event.detail && event.target.closest("button") && !byId("dialog").open) focusPrompt();
}
