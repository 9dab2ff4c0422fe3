export type Action = `bid ${number}`;

export interface Player {
  /** By default, the whole budget. A seat that has had to pay needs it. */
  tokens?: number;
  /** It may be left out if the others' points account for every prize that has left the bag. */
  points?: number;
}

export interface View extends CommonView {
  /** The prize that is up. */
  prize: number;
  /** The prizes still to come. By default, all the others. */
  bag?: readonly number[];
  players?: readonly Player[];
  /** Who bids again after a tie for highest. `rebids` is 1 for the first rebid on this prize. */
  tie?: {
    seats: readonly Seat[];
    rebids?: number;
    first_bids?: readonly number[];
    /** Each rebid so far, by seat. The rule `tie_history` needs these and `first_bids`. */
    bids?: readonly (readonly (number | null)[])[];
  } | null;
  /** The latest sales, oldest first. The rule `history` needs it once a prize is sold. */
  history?: readonly { prize: number; first_bids: readonly number[] }[];
  /** The agent does not read it. */
  shown?: unknown;
}

export interface About extends CommonAbout {
  game: "paper_auction";
  rules: {
    players: number;
    tokens: number[];
    prizes: number[];
    max_rebids: number;
    payment: "first" | "second" | "all";
    history: boolean;
    tie_history: boolean;
  };
}
