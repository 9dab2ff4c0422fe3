// Checks on the values in a view. Each error names the field.

/** A view, seat or option that cannot be used. The message is one sentence that names the cause. */
export class ViewError extends Error {
  name = "ViewError";
}

export function refuse(cause) {
  throw new ViewError(cause);
}

/** A caller's value as it appears in a message. */
export function shown(value) {
  if (Array.isArray(value)) return "a list";
  if (typeof value === "object" && value !== null) return "an object";
  const text = typeof value === "string" ? JSON.stringify(value) : String(value);
  return text.length > 40 ? `${text.slice(0, 39)}…` : text;
}

export function wrong(field, expected, value) {
  refuse(`${field} must be ${expected}, not ${shown(value)}.`);
}

export function whole(value, field, low, high) {
  if (Number.isInteger(value) && low <= value && value <= high) return value;
  wrong(field, `a whole number from ${low} to ${high}`, value);
}

export function within(value, field, low, high) {
  if (typeof value === "number" && low <= value && value <= high) return value;
  wrong(field, `a number from ${low} to ${high}`, value);
}

/** In lower case, with single spaces between its words. */
export function plain(text) {
  return text
    .toLowerCase()
    .replace(/[_\s]+/g, " ")
    .trim();
}

/** One of `choices`, whatever its letter case and spacing. */
export function oneOf(value, field, choices) {
  if (choices.includes(value)) return value;
  const found = choices.find((choice) => typeof value === "string" && plain(choice) === plain(value));
  return found ?? wrong(field, `one of ${abridged(choices, 8)}`, value);
}

export function abridged(names, most) {
  return (names.length <= most ? names : [...names.slice(0, 3), "…", names.at(-1)]).join(", ");
}

export function listing(value, field, shortest, longest) {
  if (!Array.isArray(value)) wrong(field, "a list", value);
  if (shortest <= value.length && value.length <= longest) return [...value];
  const span = shortest === longest ? shortest : `${shortest} to ${longest}`;
  refuse(`${field} must hold ${span} entries, not ${value.length}.`);
}

/** An object that has no fields but `known`, if given. A field that is null counts as left out. */
export function stated(value, field, known) {
  if (typeof value !== "object" || value === null || Array.isArray(value)) wrong(field, "an object", value);
  const all = Object.keys(value);
  const names = all.filter((name) => value[name] != null);
  for (const name of names) {
    if (known && !known.includes(name))
      refuse(`Unknown ${field} field ${shown(name)}; the fields are ${known.join(", ")}.`);
  }
  return names.length === all.length ? value : Object.fromEntries(names.map((name) => [name, value[name]]));
}

export function distinct(items, field) {
  const twice = items.find((item, place) => items.indexOf(item) < place);
  return twice === undefined ? items : refuse(`${field} names ${twice} twice.`);
}
