// Calls to the server, and what the browser remembers between visits.

import { byId, fill, h } from "./dom.js";

/** A refusal throws an Error with the server's sentence and a `status`. */
export async function send(path, body, method = body ? "POST" : "GET") {
  let response;
  try {
    response = await fetch(path, { method, body: body && JSON.stringify(body) });
  } catch {
    throw new Error("The server does not answer. Is bidzoo still running?");
  }
  if (response.ok) return response;
  const { detail = `The server could not give ${path}.` } = await response.json().catch(() => ({}));
  throw Object.assign(new Error(detail), { status: response.status });
}

/** A published site brings its JSON along, since a page on disk can fetch nothing. */
export const call = async (path, ...rest) =>
  globalThis.bundled?.[path] ?? (await send(path, ...rest)).json();

/** An open dialog hides the page, so it has a notice of its own. */
export function complain(error, retry) {
  for (const notice of document.querySelectorAll(".notice")) fill(notice);
  if (!error) return;
  const [label, onclick] = retry ? ["Try again", retry] : ["OK", () => complain(null)];
  const notice = document.querySelector("dialog[open] .notice") ?? byId("notice");
  fill(notice, error.message, h("button.quiet", { type: "button", onclick }, label));
}

// Storage throws where the browser is set to keep nothing; the page then only forgets.
export function recall(name) {
  try {
    return localStorage.getItem(name);
  } catch {
    return null;
  }
}

export function remember(name, value) {
  try {
    localStorage.setItem(name, value);
  } catch {}
}
