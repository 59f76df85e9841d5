/** The state machine of a block, as pure functions. Nothing here knows of a page or a network. */

/** @import {Picture, Game} from "./games.js" */

/**
 * @typedef {Picture & Game & {blockGame?: Game}} Tile A catch trial's game may not be its block's.
 * @typedef {{number: number, x: number, y: number, wrong: number[], block: number}} Trial
 * @typedef {{code: string | null, link: string | null}} Exit
 * @typedef {{trials: number, first_guesses: number, mean_guesses: number,
 *   machine_first_guesses: number, machine_mean_guesses: number, points: ?number}} Debrief
 * @typedef {{state: "onboarding", check: "display" | "comprehension", attempt: number}} Onboarding
 * @typedef {{state: "playing", trial: Trial, tile?: Tile, elsewhere?: boolean}} Playing
 *   `elsewhere` says that another window took the run there.
 * @typedef {{state: "finished", exit: Exit & {reason: "finished" | "device" | "practice"},
 *   debrief: Debrief | null, sittings_done?: number}} Finished
 * @typedef {Onboarding | Playing | Finished} PlayState
 * @typedef {{trial: number, attempt: number, level: number, stakes?: number[]}} Guess
 * @typedef {{correct: boolean, truth?: number, points?: number, overtaken?: boolean,
 *   next: PlayState}} Verdict
 */

/**
 * A turn is one attempt at a trial. It goes from aiming to waiting for the verdict, then on to
 * solved or straight to the next turn. It is over when the next state lies outside its block.
 * Only an aiming turn takes input.
 *
 * @typedef {object} Turn
 * @property {"aiming" | "waiting" | "solved" | "over"} phase
 * @property {Trial} trial
 * @property {Tile} tile
 * @property {number | null} preview The level painted on the target.
 * @property {number} [sureness] From 0 to 1, in a move that asks for it.
 * @property {{truth: number, points?: number}} [outcome] Once the trial is solved.
 * @property {PlayState} next The latest word from the referee.
 */

/**
 * @param {Playing} state
 * @param {Tile} [tile] The tile to keep when the state brings none.
 * @returns {Turn}
 */
export function begin(state, tile) {
  const shown = state.tile ?? tile;
  if (!shown) throw new Error("A block must start with a tile");
  return { phase: "aiming", trial: state.trial, tile: shown, preview: null, next: state };
}

/** @type {(turn: Turn, level: number | null) => Turn} */
export function preview(turn, level) {
  return turn.phase === "aiming" && level !== turn.preview ? { ...turn, preview: level } : turn;
}

/**
 * Move the preview by some levels, passing over those ruled out. With no preview yet, start from
 * the last wrong guess or else from the middle, which says nothing about the truth.
 *
 * @type {(turn: Turn, by: number) => Turn}
 */
export function step(turn, by) {
  const count = turn.tile.choices.length;
  const from = turn.preview ?? turn.trial.wrong.at(-1) ?? (count - 1) / 2;
  const open = levelsOf(count).filter((level) => !turn.trial.wrong.includes(level));
  if (by < 0) open.reverse();
  const ahead = open.filter((level) => (level - from) * by > 0);
  return preview(turn, ahead[Math.abs(by) - 1] ?? open[open.length - 1]);
}

/** The guess that confirming would make, if any. @type {(turn: Turn) => Guess | null} */
export function guessOf(turn) {
  const { phase, trial, tile, preview: level } = turn;
  if (phase !== "aiming" || level === null || trial.wrong.includes(level)) return null;
  return {
    trial: trial.number,
    attempt: trial.wrong.length + 1,
    level,
    ...tile.move.details(turn),
  };
}

/** @type {(turn: Turn) => Turn} */
export function commit(turn) {
  return guessOf(turn) ? { ...turn, phase: "waiting" } : turn;
}

/**
 * A trial ends when a verdict gives the truth away, by naming it or by calling the guess right.
 *
 * @type {(verdict: Omit<Verdict, "next">, guessed: number | null) => number | null}
 */
export function truthIn({ correct, truth }, guessed) {
  return truth ?? (correct ? guessed : null);
}

/** @type {(turn: Turn, verdict: Verdict) => Turn} */
export function judge(turn, verdict) {
  if (verdict.overtaken) return catchUp(turn, verdict.next);
  const truth = truthIn(verdict, turn.preview);
  const next = noted(verdict.next, placeAfter(turn, truth !== null));
  if (truth === null) return advance({ ...turn, next });
  const { trial, tile } = turn;
  const greys = tile.greys.slice();
  tile.choices[truth].forEach((grey, at) => {
    greys[(trial.y + Math.floor(at / tile.side)) * tile.size + trial.x + (at % tile.side)] = grey;
  });
  const outcome = { truth, points: verdict.points };
  return { ...turn, phase: "solved", tile: { ...tile, greys }, outcome, next };
}

/** @typedef {[number: number, wrong: number]} Position */

/** @type {(turn: Turn, ended: boolean) => Position} */
const placeAfter = ({ trial }, ended) =>
  ended ? [trial.number + 1, 0] : [trial.number, trial.wrong.length + 1];

/** @type {(state: PlayState, position: Position) => boolean} */
export const isAt = (state, [number, wrong]) =>
  state.state === "playing" && state.trial.number === number && state.trial.wrong.length === wrong;

/**
 * A repeat of another window's guess gets its verdict, and then the run is further on.
 *
 * @type {(next: PlayState, expected: Position) => PlayState}
 */
const noted = (next, expected) =>
  next.state !== "playing" || isAt(next, expected) ? next : { ...next, elsewhere: true };

/** Go to where another window has taken the run. @type {(turn: Turn, next: PlayState) => Turn} */
export function catchUp(turn, next) {
  return advance({ ...turn, next: next.state === "playing" ? { ...next, elsewhere: true } : next });
}

/** Whether this turn follows play in another window. @type {(turn: Turn) => boolean} */
export const caughtUp = ({ phase, next }) =>
  phase !== "solved" && next.state === "playing" && Boolean(next.elsewhere);

/** @type {(turn: Turn) => Turn} */
export function advance(turn) {
  const { next } = turn;
  const goesOn = next.state === "playing" && next.trial.block === turn.trial.block;
  return goesOn ? begin(next, turn.tile) : { ...turn, phase: "over" };
}

/** @type {(count: number) => number[]} */
export const levelsOf = (count) => [...Array(count).keys()];

/** The screen value of a level, from 0 to 255. @type {(level: number, bits: number) => number} */
export function greyOf(level, bits) {
  return Math.round((255 * level) / (2 ** bits - 1));
}

/** @type {(base64: string) => Uint8Array} */
export const bytesOf = (base64) => Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0));

/** Points, as they are written. @param {number} points */
export function signed(points) {
  const size = Math.abs(points).toFixed(1);
  return Number(size) ? `${points < 0 ? "−" : "+"}${size}` : size;
}
