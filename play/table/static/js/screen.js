// What a table and a replay both show: the scene, the log, and the pauses between frames.

import { byId, fill, h, mark } from "./dom.js";

const BEAT_MS = { still: 0, move: 600, turn: 850, result: 2000, verdict: 2300 };
const LEAST_MS = 1500; // for a frame that must be seen, at any pace
const LOG_LINES = 150;

export class Screen {
  #drawScene;
  #wake = () => {};

  constructor(drawScene) {
    this.#drawScene = drawScene;
  }

  /** `seats` holds the names and captions; `lines` is the log so far. */
  reset(seats, lines) {
    this.seats = seats;
    fill(byId("log"));
    this.#tell(lines.slice(-LOG_LINES));
  }

  draw({ scene, lines }) {
    byId("heading").textContent = scene.heading;
    this.#drawScene(scene, this.seats);
    this.#tell(lines);
    if (lines.length) byId("spoken").textContent = lines.map((line) => line.text).join(" ");
  }

  /** Waits as long as the frame deserves, or until `wake`. */
  pause(frame, least = frame.must_see ? LEAST_MS : 0) {
    const duration = Math.max(BEAT_MS[frame.beat] * Number(byId("pace").value), least);
    if (!duration) return Promise.resolve();
    return new Promise((resolve) => {
      this.#wake = resolve;
      setTimeout(resolve, duration);
    });
  }

  wake() {
    this.#wake();
  }

  #tell(lines) {
    const log = byId("log");
    for (const { seat, text, kind } of lines) {
      log.append(h(`li.${kind}`, seat !== null && kind !== "turn" && mark(seat), text));
    }
    while (log.children.length > LOG_LINES) log.firstChild.remove();
  }
}
