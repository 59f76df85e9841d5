/** The colours and strokes that boards and moves draw with. Lengths are in device pixels. */

/** @import {Box} from "./arrangements.js" */
/** @typedef {CanvasRenderingContext2D} Context */

export const AMBER = "#ffc53d";
export const GREEN = "#5ee6a0";
export const RED = "#ff8a7a";
const SHADOW = "#000000a0";

/** @type {(canvas: HTMLCanvasElement) => Context} */
export function contextOf(canvas) {
  return /** @type {Context} */ (canvas.getContext("2d"));
}

/** What the screen is given for each grey. A study with a wanted gamma replaces them. */
export const SCREEN_GREYS = Uint8Array.from({ length: 256 }, (_, grey) => grey);

/** @type {(grey: number) => string} */
export const colourOf = (grey) => `rgb(${Array(3).fill(SCREEN_GREYS[grey])})`;

/** @type {(box: Box) => {x: number, y: number}} */
export function centreOf({ left, top, width, height }) {
  return { x: left + width / 2, y: top + height / 2 };
}

/** The rows of a box between two depths. @type {(box: Box, from: number, to: number) => Box} */
export function bandOf(box, from, to) {
  return { ...box, top: box.top + Math.round(from), height: Math.round(to) - Math.round(from) };
}

/** One of `count` columns that fill a box. @type {(box: Box, at: number, count: number) => Box} */
export function columnOf(box, at, count) {
  const [start, end] = [at, at + 1].map((edge) => Math.round((edge * box.width) / count));
  return { ...box, left: box.left + start, width: end - start };
}

/** @type {(context: Context, box: Box, colour: string) => void} */
export function fill(context, { left, top, width, height }, colour) {
  context.fillStyle = colour;
  context.fillRect(left, top, width, height);
}

/**
 * Stretch a square of greys over a box.
 *
 * @type {(context: Context, box: Box, greys: Uint8Array) => void}
 */
export function fillPatch(context, box, greys) {
  const side = Math.sqrt(greys.length);
  const height = box.height / side;
  greys.forEach((grey, at) => {
    const row = Math.floor(at / side);
    const band = bandOf(box, row * height, (row + 1) * height);
    fill(context, columnOf(band, at % side, side), colourOf(grey));
  });
}

/**
 * A bright line on a dark one shows against every grey.
 *
 * @type {(context: Context, path: Path2D, colour: string, width: number) => void}
 */
export function outline(context, path, colour, width) {
  context.strokeStyle = SHADOW;
  context.lineWidth = 2 * width;
  context.stroke(path);
  context.strokeStyle = colour;
  context.lineWidth = width;
  context.stroke(path);
}

/**
 * The four corners of a square, each with two arms.
 *
 * @type {(box: Box, reach: number, arm: number) => Path2D}
 */
export function cornersRound(box, reach, arm) {
  const { x, y } = centreOf(box);
  const corners = [-1, 1].flatMap((right) =>
    [-1, 1].map(
      (down) => `M${x + right * (reach - arm)} ${y + down * reach}h${right * arm}v${-down * arm}`,
    ),
  );
  return new Path2D(corners.join(""));
}
