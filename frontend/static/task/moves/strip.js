/** The strip of choices that every move has: pointing along it, stepping through it, drawing it. */

/** @import {Turn, Tile} from "../turn.js" */
/** @import {Box} from "../arrangements.js" */
/** @import {Context} from "../canvas.js" */

import { columnOf, outline } from "../canvas.js";
import { preview, step } from "../turn.js";

/** CSS pixels above and below the strip, for the frame. */
export const MARGIN = 6;

/** @type {(value: number, least: number, most: number) => number} */
export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** @type {(turn: Turn, along: number) => Turn} */
export function pointAlong(turn, along) {
  const count = turn.tile.choices.length;
  return preview(turn, clamp(Math.floor(along * count), 0, count - 1));
}

/** @type {(by: number) => (turn: Turn) => Turn} */
export const stepBy = (by) => (turn) => step(turn, by);

export const SIDEWAYS = {
  ArrowLeft: stepBy(-1),
  ArrowRight: stepBy(1),
  Home: stepBy(-Infinity),
  End: stepBy(Infinity),
};

/** @type {(context: Context, strip: Box, tile: Tile) => void} */
export function paintStrip(context, strip, tile) {
  for (const level of tile.choices.keys()) {
    tile.board.paintSwatch(context, columnOf(strip, level, tile.choices.length), tile, level);
  }
}

/** @type {(context: Context, swatch: Box, colour: string, ratio: number) => void} */
export function paintFrame(context, { left, top, width, height }, colour, ratio) {
  const [frame, margin] = [new Path2D(), Math.round(MARGIN * ratio)];
  frame.rect(left, top - margin / 2, width, height + margin);
  outline(context, frame, colour, 2 * ratio);
}
