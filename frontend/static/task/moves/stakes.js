/** From a best guess and a sureness to stakes, and from stakes to points. */

import { levelsOf } from "../turn.js";

export const PURSE = 4096;
const SUREST_SHARE = 0.99;
/** Stakes fall away as a power of the distance, so a sure bet that is far off is not ruinous. */
const FALL = 4;

/**
 * Each level gets 1, and the rest is shared in proportion to (1 + distance / width) ** -FALL. The
 * width is found by bisection, so that the best guess's share is linear in sureness wherever it
 * lies: an even share at 0, and SUREST_SHARE at 1. What rounding leaves goes to the best guess.
 *
 * @type {(count: number, best: number, sureness: number) => number[]}
 */
export function stakesFor(count, best, sureness) {
  const weights = (/** @type {number} */ spread) =>
    levelsOf(count).map((level) => (1 + Math.abs(level - best) * (1 / spread - 1)) ** -FALL);
  const share = 1 / count + sureness * (SUREST_SHARE - 1 / count);
  let spread = 1;
  for (let step = 1 / 2; step > 1e-6; step /= 2) {
    if (sum(weights(spread - step)) * share >= 1) spread -= step;
  }
  const shape = weights(spread);
  const unit = (PURSE - count) / sum(shape);
  const stakes = shape.map((weight) => 1 + Math.floor(weight * unit));
  stakes[best] += PURSE - sum(stakes);
  return stakes;
}

/** @type {(stakes: number[], truth: number) => number} */
export const pointsFor = (stakes, truth) => Math.log2((stakes.length * stakes[truth]) / PURSE);

/** @type {(numbers: number[]) => number} */
const sum = (numbers) => numbers.reduce((total, number) => total + number);
