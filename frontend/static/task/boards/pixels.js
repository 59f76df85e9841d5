/** What the boards that ask for one pixel's grey have in common. */

/** @import {Board, Picture} from "../games.js" */

import { centreOf, fillPatch } from "../canvas.js";
import { shuffled } from "../chance.js";
import { bytesOf, greyOf, levelsOf } from "../turn.js";

export const PRACTICE_BITS = 4;

/** @type {Pick<Board, "read" | "marker" | "paintSwatch">} */
export const pixels = {
  read: ({ levels, bits }) => pictureOf(bytesOf(levels), bits),

  marker({ target, scale, ratio }) {
    const { x, y } = centreOf(target);
    const [path, reach] = [new Path2D(), Math.max(4.5 * scale, 18 * ratio)];
    path.arc(x, y, reach, 0, 2 * Math.PI);
    return { path, reach };
  },

  paintSwatch: (context, box, { choices }, level) => fillPatch(context, box, choices[level]),
};

/** @type {(levels: Uint8Array, bits: number) => Picture} */
export function pictureOf(levels, bits) {
  return {
    size: Math.sqrt(levels.length),
    greys: levels.map((level) => greyOf(level, bits)),
    side: 1,
    choices: levelsOf(2 ** bits).map((level) => Uint8Array.of(greyOf(level, bits))),
  };
}

/** A lit ball over a plain, under a sky. @param {number} size */
export function scene(size) {
  const ballX = 0.35 + 0.3 * Math.random();
  return Uint8Array.from({ length: size * size }, (_, at) => {
    const [x, y] = [(at % size) / size, Math.floor(at / size) / size];
    if (Math.hypot(x - ballX, y - 0.52) < 0.24) {
      return 15.9 - 30 * Math.hypot(x - ballX + 0.09, y - 0.42);
    }
    if (y < 0.62) return 8 + 8 * y;
    return Math.hypot((x - ballX - 0.1) / 4, y - 0.76) < 0.06 ? 2 : 4 + 8 * (y - 0.62);
  });
}

/** @type {(at: number, size: number) => number[]} */
export function neighbourhood(at, size) {
  return [at - size, at, at + size].flatMap((middle) => [middle - 1, middle, middle + 1]);
}

/**
 * Pixels that equal all eight neighbours, so that the answer is plain; one of each grey.
 *
 * @type {(levels: Uint8Array, size: number) => {at: number, x: number, y: number, truth: number}[]}
 */
export function plainPixels(levels, size) {
  const plain = [...levels]
    .map((truth, at) => ({ at, x: at % size, y: Math.floor(at / size), truth }))
    .filter(({ x, y }) => Math.min(x, y) > 2 && Math.max(x, y) < size - 3)
    .filter(({ at, truth }) => neighbourhood(at, size).every((near) => levels[near] === truth));
  return shuffled([...new Map(shuffled(plain).map((pixel) => [pixel.truth, pixel])).values()]);
}
