// Calls to the server, and what the browser remembers between visits.

import { byId, fill, h } from "./dom.js";

/** A refusal throws an Error with the server's sentence and a `status`. */
export async function call(path, body, method = body ? "POST" : "GET") {
  let response;
  try {
    response = await fetch(path, { method, body: body && JSON.stringify(body) });
  } catch {
    throw new Error("The server does not answer. Is bidzoo still running?");
  }
  const reply = await response.json().catch(() => ({}));
  if (response.ok) return reply;
  throw Object.assign(new Error(reply.detail ?? "The server failed."), { status: response.status });
}

export function complain(error, retry) {
  const again = retry && h("button", { type: "button", onclick: retry }, "Try again");
  fill(byId("notice"), error?.message, again);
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
