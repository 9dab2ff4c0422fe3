// A person's game: sends each move, plays back what followed, and puts the next prompt.

import { call, complain, recall, remember, send } from "./api.js";
import { isCovered, showLeaving, showLobby, showReview, uncovered } from "./dialogs.js";
import { byId, fill, h, keyed } from "./dom.js";
import { put, showPanel } from "./prompts.js";

const SLOW_MS = 4000;
const SLOW =
  "Still waiting for the server. An opponent's first game on a machine can take a minute to compile.";

/** `game` may have its own `put(prompt, table)`, and a `passing(frame, skip)` for frames that it shows itself. */
export async function play(screen, setup, game) {
  const memory = `table of ${setup.board.game}`;
  let key = location.hash.slice(1) || recall(memory);
  let table = null;
  let latest = 0; // playback stops when a newer reply arrives
  let busy = false;
  const path = (rest = "") => `api/tables/${encodeURIComponent(key)}${rest}`;

  async function request(ask, animate = true, warning = null) {
    if (busy) return;
    busy = true;
    byId("prompt").setAttribute("aria-busy", "true");
    const slow = setTimeout(() => complain(new Error(SLOW)), SLOW_MS);
    const reply = await ask().catch((error) => error);
    clearTimeout(slow);
    if (byId("notice").textContent.startsWith(SLOW)) complain(null);
    busy = false;
    if (reply instanceof Error) return recover(reply);
    await present(reply, animate, warning);
  }

  function recover(error) {
    byId("prompt").setAttribute("aria-busy", "false");
    if (error.status === 409)
      refresh(false, error); // the clock ran out, or another tab moved first
    else if (error.status === 404) {
      const message = table || location.hash ? "That table is closed. Start a new game." : "";
      [table, latest] = [null, latest + 1];
      lobby(message);
    } else if (table) complain(error, () => refresh(false));
    else lobby(error.message);
  }

  const refresh = (animate = true, warning) => request(() => call(path()), animate, warning);
  const move = (kind, value) => request(() => call(path("/moves"), { step: table.step, kind, value }));
  const hint = () => call(path(`/hint?step=${table.step}`)).catch(recover);

  function lobby(message = "") {
    showLobby(setup, game, message, Boolean(table) && !message, (choice) =>
      request(async () => {
        const opened = await call("api/tables", { ...choice, after: key });
        key = opened.key;
        remember(memory, key);
        return opened;
      }),
    );
  }

  async function present(reply, animate, warning) {
    const turn = ++latest;
    const isNews = table !== null && reply.step !== table.step; // not so after a reload
    table = reply;
    setup.level = table.level;
    history.replaceState(null, "", `#${key}`);
    byId("menu").hidden = false;
    // A warning outlives the moves that the page makes by itself.
    if (warning || byId("prompt").dataset.kind !== "waiting") complain(warning);
    screen.reset(table, table.log);
    const hurry = () => {
      animate = false;
      screen.wake();
    };
    const skip = keyed("button.quiet", "S", { onclick: hurry }, "Skip");
    for (const frame of table.frames) {
      screen.draw(frame);
      const mustSee = frame.must_see && isNews;
      if (!mustSee && (!animate || (frame === table.frames.at(-1) && table.prompt))) continue;
      showPanel("waiting", game.passing?.(frame, skip) ?? passing(frame, skip));
      await uncovered();
      await screen.pause(frame);
      if (turn !== latest) return;
    }
    if (table.prompt?.question && byId("dialog").open) return move("cover");
    if (isCovered() && !table.prompt?.question) {
      showPanel("waiting", h("div.passing", h("p", "The game waits for you.")));
      await uncovered();
      if (turn !== latest) return;
    }
    if (table.prompt) return (game.put ?? put)(table.prompt, { move, hint, refresh });
    finished();
    if (warning) complain(warning);
  }

  function finished() {
    const save = saver(path("/replay"), `${setup.board.game}-replay.json`);
    const actions = () => [
      h("button.primary", { type: "button", "data-enter": true, onclick: () => lobby() }, "Play again"),
      h("a.button", { href: path("/replay"), onclick: save }, "Save replay"),
    ];
    const review = () => showReview(table.review, table.names, actions());
    const again = h("button", { type: "button", onclick: review }, "Review");
    showPanel("over", h("h2", table.review.headline), h("div.actions", actions(), again));
    review();
  }

  byId("menu").onclick = () =>
    table?.prompt
      ? showLeaving(
          () => move("finish"),
          () => lobby(),
        )
      : lobby();
  // A question's clock must not run behind a dialog.
  byId("dialog").addEventListener("open", () => table?.prompt?.question && move("cover"));
  fill(byId("prompt"));
  if (key) await refresh(false);
  else lobby();
}

function passing(frame, skip) {
  const told = frame.lines.map((line) => h("p", line.text));
  return h("div.passing", h("div", told), skip);
}

/** Fetches the file now, so that it can still be saved once the server has gone. */
function saver(path, name) {
  const fetchFile = async () => (await send(path)).blob();
  const early = fetchFile().catch(() => null);
  return async (event) => {
    event.preventDefault();
    try {
      const href = URL.createObjectURL((await early) ?? (await fetchFile()));
      h("a", { href, download: name }).click();
      complain(null);
    } catch (error) {
      complain(new Error(`The replay was not saved. ${error.message}`));
    }
  };
}
