// node ask_module.js MODULE < cases.json: what an exported module says of each { view, seat, only }.
import { readFileSync } from "node:fs";
import { pathToFileURL } from "node:url";

const bot = await import(pathToFileURL(process.argv[2]));

function answer({ view, seat, only, tickets = [] }) {
  const before = JSON.stringify(view);
  try {
    const { observation, actionMask, legal } = bot.observe(view, seat);
    return {
      observation: [...observation],
      action_mask: [...actionMask],
      legal,
      names: bot.legalActions(view, seat),
      probabilities: bot.probabilities(view, seat, { legal: only }),
      drawn: tickets.map((ticket) => bot.act(view, seat, { legal: only, random: () => ticket })),
    };
  } catch (error) {
    if (error instanceof bot.ViewError) return { error: error.message };
    throw new Error(`on ${before}`, { cause: error });
  } finally {
    if (JSON.stringify(view) !== before) throw new Error(`The module changed the view ${before}`);
  }
}

console.log(JSON.stringify(JSON.parse(readFileSync(0, "utf8")).map(answer)));
