// Steps through a replay. The address keeps the place, so a reload or a link returns to it.

import { showReview } from "./dialogs.js";
import { fill, h, keyed } from "./dom.js";
import { focusPrompt } from "./keys.js";
import { showPanel } from "./prompts.js";

const LEAST_MS = 110; // "Instant" still shows every frame, and browsers refuse faster changes of address

export function watch(screen, replay) {
  const { frames } = replay;
  const last = frames.length - 1;
  const turns = [...frames.keys()].filter((index) =>
    frames[index].lines.some((line) => line.kind === "turn"),
  );
  const slider = h("input", { type: "range", min: 0, max: last, "aria-label": "Step", "data-focus": true });
  const place = h("h2");
  const playLabel = h("span", "Play");
  let at = 0;
  let run = null;

  function show(index) {
    at = Math.min(Math.max(index, 0), last);
    screen.reset(
      replay,
      frames.slice(Math.max(at - 100, 0), at).flatMap((frame) => frame.lines),
    );
    screen.draw(frames[at]);
    slider.value = at;
    slider.style.setProperty("--share", at / Math.max(last, 1));
    fill(place, `Step ${at + 1} of ${last + 1}`);
    history.replaceState(null, "", `#${at + 1}`);
  }

  function stopAt(index) {
    run = null;
    fill(playLabel, "Play");
    show(index);
  }

  async function playOrPause() {
    if (run) return stopAt(at);
    const own = (run = {});
    fill(playLabel, "Pause");
    if (at === last) show(0);
    while (at < last) {
      await screen.pause(frames[at], LEAST_MS);
      if (run !== own) return;
      show(at + 1);
    }
    stopAt(last);
  }

  const jump = (label, sign, target) =>
    h("button", { type: "button", "aria-label": label, title: label, onclick: () => stopAt(target()) }, sign);
  const review = () => showReview(replay.review, replay.names);
  slider.oninput = () => stopAt(slider.valueAsNumber);
  showPanel(
    "replay",
    h("div.title", place, keyed("button.quiet", "R", { onclick: review }, "Review")),
    replay.note && h("p.cost", replay.note),
    h("div.amount", slider),
    h(
      "div.steps",
      jump("Previous turn", "«", () => turns.findLast((index) => index < at) ?? 0),
      jump("Previous step", "‹", () => at - 1),
      keyed("button.primary", "P", { "data-enter": true, onclick: playOrPause }, playLabel),
      jump("Next step", "›", () => at + 1),
      jump("Next turn", "»", () => turns.find((index) => index > at) ?? last),
    ),
  );
  window.onhashchange = () => stopAt((parseInt(location.hash.slice(1), 10) || 1) - 1);
  window.onhashchange();
  focusPrompt();
}
