// Starts the page as a table or as a replay viewer, whichever the server holds.

import { call, complain, recall, remember } from "./api.js";
import { showRules } from "./dialogs.js";
import { byId } from "./dom.js";
import { paperAuction } from "./paper.js";
import { play } from "./playing.js";
import { presidency } from "./presidency.js";
import { Screen } from "./screen.js";
import { watch } from "./watching.js";

function pressByKey(event) {
  const typing = event.target.matches("input[type=text]");
  if (event.repeat && event.key === "Enter") event.preventDefault();
  if (typing || event.repeat || event.ctrlKey || event.metaKey || event.altKey || byId("dialog").open) return;
  const buttons = [...document.querySelectorAll("[data-key]:enabled")];
  const button = buttons.find((each) => each.dataset.key === event.key.toLowerCase());
  if (button) {
    event.preventDefault();
    button.click();
  }
}

/** The second click of a double click would land on the next prompt's button. */
function dropSecondClick(event) {
  if (event.detail === 2 && event.target.closest("button.choice, [data-action]")) {
    event.preventDefault();
    event.stopPropagation();
  }
}

async function start() {
  const setup = await call("api/setup");
  const { board } = setup;
  document.title = `${board.title} · bidzoo`;
  document.body.className = board.game;
  byId("title").textContent = board.title;
  byId("rules").onclick = () => showRules(setup);
  byId("pace").value = recall("pace") ?? "1";
  byId("pace").onchange = () => remember("pace", byId("pace").value);
  document.addEventListener("keydown", pressByKey);
  byId("prompt").addEventListener("click", dropSecondClick, true);

  const screen = new Screen(board.game === "presidency" ? await presidency(board) : paperAuction(board));
  await (setup.replay ? watch(screen, setup.replay) : play(screen, setup));
}

start().catch((error) => complain(error, () => location.reload()));
