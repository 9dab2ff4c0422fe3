// Builds elements. Strings only ever become text nodes, so nothing from a file or a name is markup.

export const MARKS = ["★", "▲", "●", "■", "◆", "✚"]; // by seat, so that nothing rests on colour

export const byId = (id) => document.getElementById(id);
export const sum = (values) => values.reduce((total, value) => total + value, 0);
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);

/** `h("p.note", {title: "…", onclick}, "text", child)`. The attributes may be left out. */
export const h = (selector, ...rest) => build((tag) => document.createElement(tag), selector, rest);
export const svg = (selector, ...rest) =>
  build((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag), selector, rest);

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child != null && child !== false));
  return element;
}

export const mark = (seat) => h(`span.mark.seat-${seat}`, { "aria-hidden": "true" }, MARKS[seat]);

/** A button that a key presses too. */
export function keyed(selector, key, attributes, ...children) {
  const shortcut = {
    type: "button",
    "data-key": key.toLowerCase(),
    "aria-keyshortcuts": key.replace("↵", "Enter"),
  };
  return h(selector, { ...shortcut, ...attributes }, h("kbd", { "aria-hidden": "true" }, key), children);
}

function build(create, selector, rest) {
  const [tag, ...classes] = selector.split(".");
  const element = create(tag);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const name of classes) element.classList.add(name);
  for (const [name, value] of Object.entries(attributes)) {
    if (name === "is")
      for (const [flag, on] of Object.entries(value)) element.classList.toggle(flag, Boolean(on));
    else if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else if (value != null && value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, rest);
}
