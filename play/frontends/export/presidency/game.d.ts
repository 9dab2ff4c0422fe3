/** A postal code, such as "CO". */
export type StateCode = string;
export type Category = "geography" | "history" | "government";
export type Difficulty = "easy" | "hard";
/** The category may be one of your own, or be left out. */
export type Question = `${Category} ${Difficulty}` | `${string} ${Difficulty}` | Difficulty;
export type TurnEvent = "standard" | "october_surprise" | "recount" | "super_tuesday" | "debate";
/** Amounts are in millions of dollars. */
export type Action = "pass" | "challenge" | `pick ${StateCode}` | `ask ${Question}` | `bid ${number}`;
/** How often a player answers rightly, in percent. */
export type Accuracy = Record<Category, Record<Difficulty, number>>;

export interface Player {
  /** In the order gained. */
  states?: readonly StateCode[];
  /** The values of its cards, whatever they are. The seat that is asked needs this or `cash`. */
  hand?: readonly number[];
  /** In place of `hand`. */
  cash?: number;
  /** How many cards a rival holds. By default, as many as the seat that is asked. */
  cards?: number;
  /** In percent. The categories may be your own. */
  accuracy?: number | Record<Difficulty, number> | Record<string, Record<Difficulty, number>>;
  /** How sure it is of the question that it may challenge, in percent. By default, its accuracy. */
  confidence?: number;
  /** Observed only under the rule `history`. */
  history?: {
    paid?: number;
    known?: readonly number[];
    dropped?: { turn: number; state: StateCode; bid: number; credits?: number } | null;
  };
}

export interface Auction {
  state: StateCode;
  /** By default, "bid". */
  phase?: "ask" | "call" | "bid";
  /** During the bids, the challenger has its credit, or else the initiator. Leave it out for no credit. */
  question?: Question | null;
  binary?: boolean;
  challenger?: Seat | null;
  callers?: readonly Seat[];
  /** Each seat's highest bid so far, or null. */
  bids?: readonly (number | null)[];
  passed?: readonly Seat[];
}

export interface View extends CommonView {
  players: readonly Player[];
  /** Leave it out to ask for a pick from `row`, or for a blind bid on it. */
  auction?: Auction | null;
  /** Who picked the state. */
  initiator?: Seat;
  event?: TurnEvent;
  /** The face-up states: up to five, or more if the rules allow. */
  row?: readonly StateCode[];
  /** How many turns are finished. */
  turn?: number;
  /** The agent does not read it. */
  last_turn?: unknown;
}

export interface About extends CommonAbout {
  game: "presidency";
  rules: {
    players: number;
    states: StateCode[];
    cash_cards: Record<string, number>;
    starting_cards: number;
    events: Record<TurnEvent, number>;
    accuracy: (Accuracy | null)[];
    binary_percent: number;
    row_size: number;
    bid_steps: number;
    max_turns: number;
    trivia_credit: number[];
    challenge_penalty: number[];
    border_credit: number;
    most_border_credit: number;
    history: boolean;
  };
  board: Record<StateCode, { name: string; votes: number; neighbours: StateCode[] }>;
}
