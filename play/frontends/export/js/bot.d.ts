/** A view, seat or option that cannot be used. The message is one sentence that names the cause. */
export declare class ViewError extends Error {}

/** An index into `view.players`. Clockwise is rising. */
export type Seat = number;

interface CommonView {
  format?: number;
  /** Who has already made a sealed choice in this round. It may be left out. */
  answered?: readonly { seat: Seat; action?: Action }[];
}

export interface Options {
  /** Narrows the choice to these legal actions. A ruled-out bid goes to the nearest one allowed. */
  legal?: readonly Action[];
  /** Returns a number that is at least 0 and below 1. By default, `Math.random`. */
  random?: () => number;
}

/** One action's name, drawn by the agent's probabilities. Throws a `ViewError` on a view that cannot arise. */
export declare function act(view: View, seat: Seat, options?: Options): Action;

/** The chance of each legal action, by name. */
export declare function probabilities(view: View, seat: Seat, options?: Options): Record<string, number>;

/** The names of the actions that the rules allow. */
export declare function legalActions(view: View, seat: Seat): Action[];

/** The inputs of the agent's ONNX file, and the id of each legal action that they hold. */
export declare function observe(
  view: View,
  seat: Seat,
): { observation: Float32Array; actionMask: Float32Array; legal: Record<string, number> };

interface CommonAbout {
  /** The version of this module's interface. */
  format: number;
  /** The version of the game. */
  version: number;
  agent: string;
  observationNames: string[];
}

/** Who this is, and the rules that it plays. */
export declare const about: About;

export {};
