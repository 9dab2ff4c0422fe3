// Starts the page as a table or as a replay viewer, whichever it is given.

import { makeGame } from "../game/game.js";
import { call, complain, recall, remember } from "./api.js";
import { showRules } from "./dialogs.js";
import { byId } from "./dom.js";
import { listenToKeys } from "./keys.js";
import { play } from "./playing.js";
import { Screen } from "./screen.js";
import { watch } from "./watching.js";

async function start() {
  const stored = new URLSearchParams(location.search).get("game"); // in a plain folder, with no server of ours
  const setup = await call(stored ? `games/${encodeURIComponent(stored)}.json` : "api/setup");
  const game = await makeGame(setup);
  document.title = `${setup.board.title} · bidzoo`;
  byId("title").textContent = setup.board.title;
  byId("rules").onclick = () => showRules(game.rules);
  byId("pace").value = recall("pace") ?? "1";
  byId("pace").onchange = () => remember("pace", byId("pace").value);
  if (setup.back) Object.assign(byId("back"), { href: setup.back, hidden: false });
  listenToKeys();

  const screen = new Screen(game.draw);
  await (setup.replay ? watch(screen, setup.replay) : play(screen, setup, game));
}

start().catch((error) => complain(error, () => location.reload()));
