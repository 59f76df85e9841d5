/** What the boards that ask for one pixel's grey have in common. */

/** @import {Board, Order, Picture} from "../games.js" */

import { centreOf, fillPatch } from "../canvas.js";
import { bytesOf, greyOf, levelsOf } from "../turn.js";

/** The marker's radius, in picture pixels. */
const RING = 4.5;
/** The least radius of the plain spot round a target in practice. */
const SPOT = 7;

/** @type {Pick<Board, "read" | "marker" | "paintSwatch">} */
export const pixels = {
  read: ({ levels, bits, hole }) => ({
    ...pictureOf(bytesOf(levels), bits),
    hole,
    covered: !!hole,
  }),

  /** The ring lies on a large hole's cover, and well clear of a small one's edge. */
  marker({ target, scale, ratio }, { hole = 0 }) {
    const { x, y } = centreOf(target);
    const [path, reach] = [
      new Path2D(),
      Math.max((RING + (hole < RING ? hole : 0)) * scale, 18 * ratio),
    ];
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

/** A lit ball over a plain, under a sky. @type {(size: number, bits: number) => Uint8Array} */
export function scene(size, bits) {
  return new Uint8Array(size * size).map(
    (_, at) => 2 ** bits * lightAt((at % size) / size, Math.floor(at / size) / size),
  );
}

/** From 0 to just under 1. @type {(x: number, y: number) => number} */
function lightAt(x, y) {
  if (Math.hypot(x - 0.45, y - 0.52) < 0.24) return 0.99 - 1.9 * Math.hypot(x - 0.36, y - 0.42);
  if (y < 0.62) return 0.5 + y / 2;
  return Math.hypot((x - 0.55) / 4, y - 0.76) < 0.06 ? 0.13 : y / 2 - 0.06;
}

/**
 * The scene with a round spot of the true grey on it, which shows all round whatever hides the
 * target's neighbours. Beside a hole that is wider than the picture, it shows on one side.
 *
 * @param {Order} order
 * @param {number} hidden The distance to which pixels will be hidden.
 */
export function plainSpot({ size, bits, truth, random }, hidden) {
  const [margin, radius] = [hidden + 3, Math.max(SPOT, 1.5 * (hidden + 2))];
  const room = size - 2 * margin;
  const [x, y] = [0, 0].map(() => (room > 0 ? margin + Math.floor(random() * room) : 1));
  const levels = scene(size, bits).map((level, at) =>
    Math.hypot((at % size) - x, Math.floor(at / size) - y) < radius ? truth : level,
  );
  return { x, y, levels };
}
