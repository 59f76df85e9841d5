import assert from "node:assert/strict";
import { test } from "node:test";
import { pointsFor, stakesFor } from "../../frontend/static/task/moves/stakes.js";
import { levelsOf, signed } from "../../frontend/static/task/turn.js";

const sum = (numbers) => numbers.reduce((total, number) => total + number);
const rises = (numbers) => numbers.every((number, at) => at === 0 || number >= numbers[at - 1]);

/** Every best guess, at every per cent of sureness. */
const gestures = (count) =>
  levelsOf(count).flatMap((best) => levelsOf(101).map((sure) => [best, sure / 100]));

for (const count of [2, 4, 8, 16, 32, 64]) {
  test(`every gesture over ${count} levels gives stakes that the server accepts`, () => {
    for (const [best, sureness] of gestures(count)) {
      const stakes = stakesFor(count, best, sureness);
      assert.deepEqual([stakes.length, sum(stakes)], [count, 4096]);
      assert.ok(stakes.every((stake) => Number.isInteger(stake) && stake >= 1));
      assert.ok(rises(stakes.slice(0, best + 1)) && rises(stakes.slice(best).reverse()));
      if (!sureness) assert.deepEqual(stakes, Array(count).fill(4096 / count));
      // The minimum stake and rounding each move the share by at most one unit for each level.
      const share = 1 / count + sureness * (0.99 - 1 / count);
      assert.ok(Math.abs(stakes[best] - 4096 * share) <= count + 1);
    }
  });
}

test("points are the log of the stake over an even one", () => {
  assert.deepEqual(
    [0, 1, 3].map((at) => pointsFor([2048, 1024, 1023, 1], at)),
    [1, 0, -10],
  );
  assert.deepEqual([1.26, -0.04, -3].map(signed), ["+1.3", "0.0", "−3.0"]);
});
