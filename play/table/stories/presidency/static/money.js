// The hands, and the last payment.

import { h, mark, sum } from "../js/dom.js";

export const money = (amount) => `$${amount}M`;

/** Equal cards lie in one stack, so a hand of any size fits. */
function notes(values) {
  const kinds = [...new Set(values)].sort((a, b) => b - a);
  return kinds.map((value) => {
    const count = values.filter((each) => each === value).length;
    const attributes = { "data-value": value, is: { stack: count > 1 } };
    return h("span.note", attributes, h("b", value), count > 1 && h("i", `×${count}`));
  });
}

export function hand(values, seat, name) {
  const total = h("h2", name ? [mark(seat), name] : "Your hand", h("b", money(sum(values))));
  return h("div.hand", total, h("div.notes", values.length ? notes(values) : h("small", "No cards")));
}

export function outcome({ outcome: ended, settled }) {
  if (!ended)
    return h("div.outcome.panel", h("h2", "Payments"), h("p", "Each sale and penalty is explained here."));
  const title = h(
    "h2",
    ended.seat !== null && mark(ended.seat),
    ended.title,
    !settled && h("small", "last turn"),
  );
  const { receipt } = ended;
  const terms =
    receipt && h("div.sum", { role: "img", "aria-label": ended.text }, sumOf(receipt, ended.payee));
  return h("div.outcome.panel", { is: { settled } }, title, terms ?? h("p", ended.text));
}

/** A penalty has no bid. */
function sumOf({ bid, trivia, border, owed, paid, lost }, payee) {
  const term = (value, label) => h("span.term", h("b", value), h("small", label));
  const less = (value, label) => [h("i", "−"), term(value, label)];
  const credits =
    trivia + border
      ? [trivia > 0 && less(trivia, "trivia"), border > 0 && less(border, "border")]
      : less(0, "credits");
  const debt = bid
    ? [term(bid, "bid"), credits, h("i", "="), term(money(owed), "owed")]
    : term(money(owed), "penalty");
  const change = lost > 0 ? `, ${lost} lost in change` : lost < 0 ? ", and had no more" : "";
  const unpaid = owed ? "had no cards to pay with" : bid ? "credits cover it" : "nothing to pay";
  const caption = paid.length ? `paid to ${payee}${change}` : unpaid;
  return [debt, h("span.term.paid", h("span.notes", notes(paid)), h("small", caption))];
}
