// A person's game: sends each move, plays back what followed, and puts the next prompt.

import { call, complain, recall, remember } from "./api.js";
import { showLeaving, showLobby, showReview } from "./dialogs.js";
import { byId, fill, h, keyed } from "./dom.js";
import { put, showPanel } from "./prompts.js";
import { verdictCard } from "./question.js";

export async function play(screen, setup) {
  const memory = `table of ${setup.board.game}`;
  let key = location.hash.slice(1) || recall(memory);
  let table = null;
  let latest = 0; // playback stops when a newer reply arrives
  let busy = false;
  const path = (rest = "") => `api/tables/${encodeURIComponent(key)}${rest}`;

  async function request(send, animate = true) {
    if (busy) return;
    busy = true;
    byId("prompt").setAttribute("aria-busy", "true");
    try {
      // 409: the clock ran out, or another tab moved first.
      const reply = await send().catch((error) =>
        error.status === 409 ? call(path()) : Promise.reject(error),
      );
      complain(null);
      busy = false;
      await present(reply, animate);
    } catch (error) {
      busy = false;
      byId("prompt").setAttribute("aria-busy", "false");
      if (error.status === 404)
        lobby(table || location.hash ? "That table is closed. Start a new game." : "");
      else if (table) complain(error, () => refresh(false));
      else lobby(error.message);
    }
  }

  const refresh = (animate) => request(() => call(path()), animate);
  const move = (kind, value) => request(() => call(path("/moves"), { step: table.step, kind, value }));

  function lobby(message = "") {
    showLobby(setup, message, Boolean(table) && !message, (choice) =>
      request(async () => {
        const opened = await call("api/tables", choice);
        if (key) await call(path(), undefined, "DELETE");
        key = opened.key;
        remember(memory, key);
        return opened;
      }),
    );
  }

  async function present(reply, animate) {
    const turn = ++latest;
    table = reply;
    history.replaceState(null, "", `#${key}`);
    byId("menu").hidden = false;
    screen.reset(table, table.log);
    const skip = () => {
      animate = false;
      screen.wake();
    };
    for (const frame of table.frames) {
      screen.draw(frame);
      if (!animate || (frame === table.frames.at(-1) && table.prompt && table.prompt.kind !== "ready"))
        continue;
      showPanel("waiting", waiting(frame, skip));
      await screen.pause(frame);
      if (turn !== latest) return;
    }
    if (!table.prompt) finished();
    else if (table.prompt.kind === "ready") await move("reveal");
    else put(table.prompt, { move, hint: () => call(path("/hint")), timeUp: () => refresh(true) });
  }

  function finished() {
    const file = `${setup.board.game}-replay.json`;
    const actions = () => [
      h("button.primary", { type: "button", onclick: () => lobby() }, "Play again"),
      h("a.button", { href: path("/replay"), download: file }, "Save replay"),
    ];
    const review = () => showReview(table.review, table.names, actions());
    const again = h("button", { type: "button", onclick: review }, "Review");
    showPanel("over", h("h2", table.review.headline), h("div.actions", actions(), again));
    review();
  }

  byId("menu").onclick = () =>
    table.prompt
      ? showLeaving(
          () => move("finish"),
          () => lobby(),
        )
      : lobby();
  fill(byId("prompt"));
  if (key) await refresh(false);
  else lobby();
}

function waiting(frame, skip) {
  const button = keyed("button.quiet", "S", { onclick: skip }, "Skip");
  if (frame.verdict) return verdictCard(frame.verdict, button);
  const told = frame.lines.map((line) => h("p", line.text));
  return h("div.passing", h("div", told), button);
}
