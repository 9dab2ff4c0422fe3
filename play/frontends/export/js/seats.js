// Seats, and the fields that the views of all games share.

import { AGENT } from "bidzoo/agent.js";
import { distinct, listing, refuse, shown, stated, whole } from "bidzoo/checks.js";

export const SEATS = Array.from({ length: AGENT.rules.players }, (_, seat) => seat);

export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
export const copiesOf = (value, values) => values.filter((each) => each === value).length;

/** Every seat, clockwise from `start`. */
export function clockwise(start) {
  return SEATS.map((steps) => (start + steps) % SEATS.length);
}

/** Each seat with its name in the observation of `viewer`: "me", then "rival_1" and so on. */
export function seenFrom(viewer) {
  return clockwise(viewer).map((seat, steps) => [steps ? `rival_${steps}` : "me", seat]);
}

export function readSeat(value, field) {
  return whole(value, field, 0, SEATS.length - 1);
}

export function readSeats(value, field) {
  const seats = listing(value, field, 0, SEATS.length).map((seat) => readSeat(seat, `Each seat in ${field}`));
  return distinct(seats, field);
}

export function onePerSeat(value, field) {
  return listing(value, field, SEATS.length, SEATS.length);
}

/** The view without its nulls, if it has only the common fields and a game's `own`. */
export function readCommon(given, own) {
  const view = stated(given, "view", [...own, "format", "seed", "answered", "forfeit"]);
  if ((view.format ?? AGENT.viewFormat) !== AGENT.viewFormat) {
    refuse(`The view has format ${shown(view.format)}, but this module reads ${AGENT.viewFormat}.`);
  }
  if ("forfeit" in view) refuseFinished();
  return view;
}

export function readPlayers(players, known) {
  if (Array.isArray(players) && players.length !== SEATS.length) {
    refuse(
      `This agent plays ${SEATS.length} players, but the view has ${players.length}; ` +
        `export one with --rule players=${players.length}.`,
    );
  }
  return onePerSeat(players, "players").map((player, seat) => stated(player, `players[${seat}]`, known));
}

export function refuseFinished() {
  refuse("The game in this view is over, so nobody is asked.");
}

/** Refuses a seat that is not among `asked`, or has answered. Sealed choices may be asked in any order. */
export function checkAsked(view, asked, seat) {
  const answered = listing(view.answered ?? [], "answered", 0, asked.length - 1);
  answered.forEach((entry, place) => {
    if (stated(entry, `answered[${place}]`, ["seat", "action"]).seat !== asked[place]) {
      refuse(`answered[${place}].seat must be ${asked[place]}, who is asked before the others.`);
    }
  });
  const waiting = asked.slice(answered.length);
  if (!waiting.includes(seat)) {
    refuse(`This view asks ${waiting.map((other) => `player_${other}`).join(" and ")}, not player_${seat}.`);
  }
}
