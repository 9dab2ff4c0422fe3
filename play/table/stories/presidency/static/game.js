// Presidency at the table: its scene and rules, and the prompts that hold a question or a limit.

import { put } from "../js/prompts.js";
import { questionCard, verdictCard } from "./question.js";
import { rulesOf } from "./rules.js";
import { makeScene } from "./scene.js";

const LENGTH = {
  legend: "Length",
  name: "late",
  options: [
    [false, "Full campaign", "From the first state"],
    [true, "Home stretch", "Take over a close race"],
  ],
};
const SUBJECTS = { legend: "Subjects", name: "subjects", count: 3 };

export async function makeGame(setup) {
  return {
    draw: await makeScene(setup.board),
    rules: rulesOf(setup),
    lobby: setup.choosable?.length ? [LENGTH, { ...SUBJECTS, options: setup.choosable }] : [LENGTH],
    put: putPrompt,
    passing: (frame, skip) => frame.verdict && verdictCard(frame.verdict, skip),
  };
}

function putPrompt(prompt, table) {
  if (prompt.kind === "ready") return table.move("reveal");
  const answer = prompt.kind === "answer" && ((given) => table.move("answer", given));
  const card = prompt.question && questionCard(prompt.question, answer, table.refresh);
  const limit = {
    key: "U",
    name: "bid up to",
    title: "Make the lowest raise each time, as far as this amount, and then pass",
    label: ({ label }) => label.replace("Bid", "Up to"),
    use: ({ action }) => table.move("bid_up_to", action),
  };
  const canRise = prompt.kind === "bid" && prompt.options.filter((option) => option.amount).length > 1;
  put(prompt, table, { card, uses: canRise ? [limit] : [] });
}
