// A frontend's questions and accuracies, whatever its categories, as ours.

import { plain, stated, whole } from "bidzoo/checks.js";
import { sum } from "bidzoo/seats.js";
import { CATEGORIES, DIFFICULTIES } from "./rules.js";

/** Its category, which may be empty, and its difficulty. Undefined if it is no question. */
export function splitQuestion(text) {
  const words = typeof text === "string" ? plain(text).split(" ") : [];
  const difficulty = words.pop();
  return DIFFICULTIES.includes(difficulty) ? { category: words.join(" "), difficulty } : undefined;
}

/** `ask hard`, and `ask sports hard`, stand for a hard question of any category. */
export function meanings(name) {
  const question = name.startsWith("ask ") && splitQuestion(name.slice("ask ".length));
  if (!question) return [];
  const categories = CATEGORIES.includes(question.category) ? [question.category] : CATEGORIES;
  return categories.map((category) => `ask ${category} ${question.difficulty}`);
}

/** `{easy, hard}` by category. Each of ours that is not named gets the mean of the frontend's own. */
export function readSkills(given, field) {
  const allOurs = (pair) => CATEGORIES.map((category) => [category, pair]);
  if (typeof given !== "object") return new Map(allOurs(byDifficulty(() => whole(given, field, 0, 100))));
  const named = stated(given, field);
  if (DIFFICULTIES.some((level) => level in named)) return new Map(allOurs(readPair(named, field)));
  const skills = new Map(
    Object.entries(named).map(([name, pair]) => [plain(name), readPair(pair, `${field}.${name}`)]),
  );
  const others = [...skills].filter(([name]) => !CATEGORIES.includes(name)).map(([, pair]) => pair);
  const mean = (level) => Math.floor(sum(others.map((pair) => pair[level])) / others.length);
  for (const category of CATEGORIES.filter((ours) => !skills.has(ours))) {
    skills.set(category, others.length ? byDifficulty(mean) : readPair(undefined, `${field}.${category}`));
  }
  return skills;
}

const byDifficulty = (percent) => ({ easy: percent("easy"), hard: percent("hard") });

function readPair(given, field) {
  const pair = stated(given, field, DIFFICULTIES);
  return byDifficulty((level) => whole(pair[level], `${field}.${level}`, 0, 100));
}
