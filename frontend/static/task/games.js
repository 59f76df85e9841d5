/**
 * A game is a board, which says what is shown and asked for, and a move, which says how one
 * answers. Each is one file, listed here under the name that the server gives it.
 */

/** @import {Turn, Guess, Tile, Verdict} from "./turn.js" */
/** @import {Spot} from "./input.js" */
/** @import {Box} from "./arrangements.js" */
/** @import {Context} from "./canvas.js" */

import { coefficients } from "./boards/coefficients.js";
import { deleted } from "./boards/deleted.js";
import { uncovering } from "./boards/uncovering.js";
import { bet } from "./moves/bet.js";
import { guess } from "./moves/guess.js";

/**
 * @typedef {{board: string, move: string}} Names
 * @typedef {{board: Board, move: Move}} Game
 * @typedef {Game & {looks: Look[]}} StudyGame With its conditions' looks, the easiest first.
 * @typedef {[key: string, values?: Record<string, string | number>]} Phrase
 *
 * @typedef {object} Picture
 * @property {number} size
 * @property {Uint8Array} greys Screen greys, row by row.
 * @property {number} side The target is a square of this many pixels each way.
 * @property {Uint8Array[]} choices The target's screen greys under each level.
 * @property {number} [hole] Pixels this near the target are covered.
 * @property {boolean} [covered] Whether the target's neighbours are hidden, in any way.
 *
 * @typedef {object} Look What a condition hides.
 * @property {number} deleted
 * @property {"noise" | "black"} fill
 * @property {boolean} annulus
 * @property {number} [window]
 * @property {number} [hole]
 * @property {number[]} [pattern] A coefficient's, from −1 to 1, row by row.
 *
 * @typedef {{size: number, bits: number, look: Look, truth: number, random: () => number}} Order
 * @typedef {{picture: Picture, x: number, y: number}} Puzzle
 * @typedef {{frame: Box, picture: Box, target: Box, scale: number, ratio: number}} Place The
 *   frame is the part of the picture that is in view.
 * @typedef {{guesses: number, points: number}} PassMark For one trial of practice.
 */

/**
 * @typedef {object} Board
 * @property {string} name
 * @property {(sent: any) => Picture} read Decodes a tile from the server.
 * @property {(order: Order) => Puzzle} puzzle Practice, with a plain answer.
 * @property {(place: Place, tile: Tile) => {path: Path2D, reach: number}} marker What surrounds
 *   the target, and how far that is from its centre.
 * @property {(context: Context, place: Place, turn: Turn) => void} [paintReminder] What stays near
 *   the target during a preview.
 * @property {(context: Context, box: Box, tile: Tile, level: number) => void} paintSwatch
 */

/**
 * @typedef {object} Move
 * @property {string} name
 * @property {number} headroom CSS pixels that its palette needs beyond the usual height.
 * @property {number} pauseMs How long the end of a trial is shown.
 * @property {(turn: Turn, spot: Spot) => Turn} point
 * @property {Record<string, (turn: Turn) => Turn>} keys
 * @property {(turn: Turn) => object} details What is sent besides the level.
 * @property {(turn: Turn) => {value: Phrase, status?: Phrase, readout?: Phrase}} describe The
 *   first two are for screen readers, and the readout is written on the palette.
 * @property {(context: Context, box: Box, ratio: number, turn: Turn) => void} paintPalette
 * @property {(guess: Guess, truth: number) => Omit<Verdict, "next">} judge For practice.
 * @property {(guess: Guess, truth: number, mark: PassMark) => boolean} passes Of a practice
 *   trial's last answer.
 */

/** Simplest first. */
const BOARDS = [deleted, uncovering, coefficients];
const MOVES = [guess, bet];

/** @type {(names: Names) => Game} */
export function gameOf(names) {
  const board = BOARDS.find(({ name }) => name === names.board);
  const move = MOVES.find(({ name }) => name === names.move);
  if (!board || !move) throw new Error(`The page has no game ${names.board}, ${names.move}`);
  return { board, move };
}

/** @type {(game: Game) => string} */
export const nameOf = ({ board, move }) => `${board.name} ${move.name}`;

/** @type {(games: (Names & {looks: Look[]})[]) => StudyGame[]} */
export function simplestFirst(games) {
  const rank = (/** @type {Game} */ { board, move }) =>
    MOVES.indexOf(move) * BOARDS.length + BOARDS.indexOf(board);
  return games.map((game) => ({ ...game, ...gameOf(game) })).sort((a, b) => rank(a) - rank(b));
}

/** @type {(sent: Names & {block_board?: string}) => Tile} */
export function readTile(sent) {
  const game = gameOf(sent);
  const blockGame = gameOf({ ...sent, board: sent.block_board ?? sent.board });
  return { ...game.board.read(sent), ...game, blockGame };
}
