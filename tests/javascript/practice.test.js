import assert from "node:assert/strict";
import { test } from "node:test";
import { gameOf } from "../../frontend/static/task/games.js";
import { pointsFor, stakesFor } from "../../frontend/static/task/moves/stakes.js";
import { checkFor, Practice } from "../../frontend/static/task/practice.js";
import { greyOf, levelsOf } from "../../frontend/static/task/turn.js";

const PLAIN = { deleted: 0.01, fill: "noise", annulus: false };
const DEPTHS = [1, 2, 3, 4, 5, 6];
const EDGE = [1, 1, -1, -1];

function practice(board, look, { size = 64, bits = 4, move = "guess", seed = 0.3 } = {}) {
  const full = { ...PLAIN, ...look };
  const looks = Array(checkFor(bits, full).pixels).fill(full);
  return new Practice(gameOf({ board, move }), { size, bits }, looks, seed);
}

function* puzzles(board, look) {
  for (const size of [32, 40, 65]) {
    for (const bits of DEPTHS) {
      const { puzzles } = practice(board, look, { size, bits, seed: (size * bits) / 400 });
      for (const { x, y, truth, picture } of puzzles) {
        assert.deepEqual([picture.size, picture.choices.length], [size, 2 ** bits]);
        const at = (across, down) => picture.greys[(y + down) * size + x + across];
        yield { at, truth, picture, bits, grey: (level) => greyOf(level, bits) };
      }
    }
  }
}

const ring = (far) =>
  [-far, 0, far].flatMap((x) => [-far, 0, far].map((y) => [x, y])).toSpliced(4, 1);

test("a deleted pixel is hidden and equals its neighbours, however much is deleted", () => {
  for (const look of [{}, { deleted: 1 }, { deleted: 0.5, fill: "black" }, { window: 1 }]) {
    for (const { at, truth, grey } of puzzles("deleted", look)) {
      assert.notEqual(at(0, 0), grey(truth));
      for (const near of ring(1)) assert.equal(at(...near), grey(truth));
    }
  }
});

test("a hole, the annulus and a window look as in the task, and leave the truth in view", () => {
  for (const hole of [1, 3, 12]) {
    for (const { at, truth, grey, bits } of puzzles("deleted", { hole })) {
      for (const near of [[0, 0], ...ring(hole)]) assert.equal(at(...near), grey(2 ** bits / 2));
      for (const near of ring(hole + 1)) assert.equal(at(...near), grey(truth));
    }
  }
  for (const { at, truth, grey, bits } of puzzles("deleted", { annulus: true, window: 2 })) {
    const rings = [1, 2, 3].map((far) => [...new Set(ring(far).map((near) => at(...near)))]);
    assert.ok(truth > 0 || bits === 1);
    assert.deepEqual(rings, [[0], [grey(truth)], [grey(2 ** bits / 2)]]);
  }
  for (const { at, truth, grey, picture } of puzzles("deleted", { hole: 64 })) {
    assert.equal(at(picture.hole + 1, 0), grey(truth));
  }
});

test("in uncovering, the pixels before the target are its grey and the rest are covered", () => {
  for (const { at, truth, grey, bits } of puzzles("uncovering", {})) {
    const expected = [...Array(3).fill(truth), ...Array(3).fill(2 ** bits / 2)].map(grey);
    assert.deepEqual([at(-1, 0), at(0, -1), at(1, -1), at(0, 0), at(1, 0), at(0, 1)], expected);
  }
});

test("of a band's own patterns, the truth and no other matches the patches on each side", () => {
  for (const pattern of [Array(64).fill(1), [EDGE, EDGE, EDGE, EDGE].flat(), [1, -1, -1, 1]]) {
    for (const { at, truth, picture } of puzzles("coefficients", { pattern })) {
      const { side, choices } = picture;
      assert.equal(side ** 2, pattern.length);
      for (const [x, y] of ring(side)) {
        const fits = (level) =>
          choices[level].every((grey, n) => grey === at(x + (n % side), y + Math.floor(n / side)));
        assert.deepEqual(levelsOf(choices.length).filter(fits), [truth]);
      }
    }
  }
});

test("a seed gives the same practice again", () => {
  const made = (seed) => practice("deleted", {}, { seed }).puzzles;
  assert.deepEqual(made(0.5), made(0.5));
  assert.notDeepEqual(made(0.5), made(0.6));
});

test("the comprehension check allows one miss", () => {
  // An answer is the guesses taken, or the stake on the truth.
  for (const [move, answers, passed] of [
    ["guess", [1, 1, 1, 1], true],
    ["guess", [3, 3, 3, 16], true],
    ["guess", [1, 4, 1, 4], false],
    ["bet", [512, 4000, 1, 512], true],
    ["bet", [4000, 4000, 511, 256], false],
  ]) {
    const check = practice("deleted", {}, { move });
    for (const [at, answer] of answers.entries()) {
      const stakes = Array(16).fill(answer);
      check.judge({ trial: at + 1, level: check.puzzles[at].truth, attempt: answer, stakes });
    }
    assert.equal(check.passed(), passed, `${move} ${answers}`);
  }
});

test("at every depth a sure bet can pass, and random guesses or bets seldom do", () => {
  for (const bits of DEPTHS) {
    const count = 2 ** bits;
    const won = levelsOf(count).flatMap((best) =>
      levelsOf(21).flatMap((sure) => {
        const stakes = stakesFor(count, best, sure / 20);
        return stakes.map((_, truth) => pointsFor(stakes, truth));
      }),
    );
    for (const look of [PLAIN, { hole: 3 }]) {
      const { pixels, needed, guesses, points } = checkFor(bits, look);
      assert.ok(pixels <= 9 && needed === pixels - 1);
      for (const hit of [
        guesses / count,
        won.filter((each) => each >= points).length / won.length,
      ]) {
        const luck = hit ** pixels + pixels * (1 - hit) * hit ** needed;
        assert.ok(0 < luck && luck <= 1 / 40, `${bits} bits: ${luck}`);
      }
    }
  }
});
