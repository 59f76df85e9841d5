/** One bet for each trial: sideways picks the best guess, and upwards says how sure. */

/** @import {Turn, Guess} from "../turn.js" */
/** @import {Move, Phrase} from "../games.js" */
/** @import {Box} from "../arrangements.js" */
/** @import {Context} from "../canvas.js" */

import { AMBER, bandOf, columnOf, fill, GREEN } from "../canvas.js";
import { signed, step } from "../turn.js";
import { PURSE, pointsFor, stakesFor } from "./stakes.js";
import { clamp, MARGIN, paintFrame, paintStrip, pointAlong, SIDEWAYS } from "./strip.js";

/** From the top of the palette, in CSS pixels: the readout, the bars, and the strip. */
const READOUT = 22;
const STRIP = 34;
const [FIELD, RULE, WINNING, LOSING] = ["#00000038", "#ffffff24", "#e4e4e4", "#a8a8a8"];
const KEYBOARD_SURENESS = 0.4;

/** @type {Move} */
export const bet = {
  name: "bet",
  headroom: 52,
  pauseMs: 900,

  point(turn, { along, up, height }) {
    return withSureness(pointAlong(turn, along), (up - STRIP) / (height - STRIP - READOUT));
  },
  keys: {
    ...SIDEWAYS,
    ArrowDown: raiseBy(-0.1),
    ArrowUp: raiseBy(0.1),
    PageDown: raiseBy(-0.3),
    PageUp: raiseBy(0.3),
  },
  details: (turn) => ({ stakes: stakesOf(turn) }),

  describe(turn) {
    if (turn.preview === null) return { value: ["palette_none"], readout: ["idle"] };
    const [stakes, best] = [stakesOf(turn), turn.preview];
    const offer = offerOf(stakes, best);
    const share = Math.round((100 * stakes[best]) / PURSE);
    const status = resultOf(turn);
    const values = { grey: best + 1, greys: stakes.length, share, ...offer };
    const even = stakes[best] === PURSE / stakes.length;
    const terms = even ? "even" : stakes.length === 2 ? "either" : "offer";
    return { value: ["palette_value", values], status, readout: status ?? [terms, offer] };
  },

  paintPalette(context, box, ratio, turn) {
    const field = bandOf(box, READOUT * ratio, box.height - STRIP * ratio);
    const strip = bandOf(
      box,
      box.height - (STRIP - MARGIN / 2) * ratio,
      box.height - MARGIN * ratio,
    );
    paintField(context, field, ratio);
    paintStrip(context, strip, turn.tile);
    if (turn.preview === null) return;
    paintBars(context, field, turn);
    if (!turn.outcome) paintHeight(context, field, ratio, turn);
    const swatch = (/** @type {number} */ level) =>
      columnOf(strip, level, turn.tile.choices.length);
    paintFrame(context, swatch(turn.preview), AMBER, ratio);
    if (turn.outcome) paintFrame(context, swatch(turn.outcome.truth), GREEN, ratio);
  },

  judge: (guess, truth) => ({ correct: guess.level === truth, truth, points: won(guess, truth) }),
  passes: (guess, truth, mark) => won(guess, truth) >= mark.points,
};

/** @type {(guess: Guess, truth: number) => number} */
const won = ({ stakes = [] }, truth) => pointsFor(stakes, truth);

/** @param {Turn} turn */
function stakesOf({ tile, preview, sureness = KEYBOARD_SURENESS }) {
  return stakesFor(tile.choices.length, Number(preview), sureness);
}

/** @type {(turn: Turn, wanted: number) => Turn} */
function withSureness(turn, wanted) {
  const sureness = Math.round(100 * clamp(wanted, 0, 1)) / 100;
  return sureness === turn.sureness ? turn : { ...turn, sureness };
}

/** @param {number} by @returns {(turn: Turn) => Turn} */
function raiseBy(by) {
  return (turn) => {
    const aimed = turn.preview === null ? step(turn, 1) : turn;
    return withSureness(aimed, (turn.sureness ?? KEYBOARD_SURENESS) + by);
  };
}

/** What a bet would win if right, if one level off, and at worst. */
function offerOf(/** @type {number[]} */ stakes, /** @type {number} */ best) {
  const levels = [best, best ? best - 1 : 1, stakes.indexOf(Math.min(...stakes))];
  const [right, near, worst] = levels.map((level) => signed(pointsFor(stakes, level)));
  return { right, near, worst };
}

/** @type {(turn: Turn) => Phrase | undefined} */
function resultOf({ outcome, preview }) {
  if (!outcome) return undefined;
  const off = Math.abs(outcome.truth - Number(preview));
  return [off ? "wrong" : "right", { off, points: signed(Number(outcome.points)) }];
}

/** @type {(context: Context, field: Box, turn: Turn) => void} */
function paintBars(context, field, turn) {
  stakesOf(turn).forEach((stake, level, stakes) => {
    const column = columnOf(field, level, stakes.length);
    const gap = Math.ceil(column.width / 12);
    const height = Math.ceil((field.height * stake) / PURSE);
    const top = field.top + field.height - height;
    const bar = { left: column.left + gap, top, width: column.width - 2 * gap, height };
    if (level === turn.outcome?.truth) fill(context, bar, GREEN);
    else if (level === turn.preview) fill(context, bar, AMBER);
    else fill(context, bar, pointsFor(stakes, level) > 0 ? WINNING : LOSING);
  });
}

/**
 * Ruled at the quarters, so that it reads as a scale.
 *
 * @type {(context: Context, field: Box, ratio: number) => void}
 */
function paintField(context, field, ratio) {
  fill(context, field, FIELD);
  for (const quarter of [1, 2, 3]) {
    const depth = Math.round((quarter * field.height) / 4);
    fill(context, bandOf(field, depth, depth + ratio), RULE);
  }
}

/**
 * A line across the field, at the height of the bet.
 *
 * @type {(context: Context, field: Box, ratio: number, turn: Turn) => void}
 */
function paintHeight(context, field, ratio, turn) {
  const depth = field.height - Math.ceil((field.height * Math.max(...stakesOf(turn))) / PURSE);
  fill(context, bandOf(field, depth, depth + ratio), `${AMBER}80`);
}
