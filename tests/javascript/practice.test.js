import assert from "node:assert/strict";
import { test } from "node:test";
import { gameOf } from "../../frontend/static/task/games.js";
import { CHECK, Practice } from "../../frontend/static/task/practice.js";
import { levelsOf } from "../../frontend/static/task/turn.js";

const practice = (board, size, move = "guess") =>
  new Practice(gameOf({ board, move }), size, CHECK.pixels);
const manyChecks = (board, size) => levelsOf(60).map(() => practice(board, size).puzzles);

for (const board of ["deleted", "uncovering", "coefficients"]) {
  test(`on the ${board} board the truth, and no other choice, carries on the row above`, () => {
    for (const size of [32, 33, 48, 64]) {
      for (const puzzles of manyChecks(board, size)) {
        assert.equal(new Set(puzzles.map(({ truth }) => truth)).size, CHECK.pixels);
        for (const { x, y, truth, picture } of puzzles) {
          const { greys, side, choices } = picture;
          const fits = (level) =>
            choices[level].every((grey, at) => grey === greys[(y - 1) * size + x + (at % side)]);
          assert.deepEqual(levelsOf(choices.length).filter(fits), [truth]);
        }
      }
    }
  });
}

for (const [board, offsets] of [
  ["deleted", [-65, -64, -63, -1, 1, 63, 64, 65]],
  ["uncovering", [-65, -64, -63, -1]],
]) {
  test(`on the ${board} board a practice pixel is hidden and equals its visible neighbours`, () => {
    for (const { x, y, truth, picture } of manyChecks(board, 64).flat()) {
      assert.notEqual(picture.greys[64 * y + x], 17 * truth);
      for (const by of offsets) assert.equal(picture.greys[64 * y + x + by], 17 * truth);
    }
  });
}

test("the comprehension check allows one miss", () => {
  // An answer is the guesses taken, or the stake on the truth.
  for (const [move, answers, passed] of [
    ["guess", [1, 1, 1, 1], true],
    ["guess", [3, 3, 3, 16], true],
    ["guess", [1, 4, 1, 4], false],
    ["bet", [512, 4000, 1, 512], true],
    ["bet", [4000, 4000, 511, 256], false],
  ]) {
    const check = practice("deleted", 64, move);
    for (const [at, answer] of answers.entries()) {
      const stakes = Array(16).fill(answer);
      check.judge({ trial: at + 1, level: check.puzzles[at].truth, attempt: answer, stakes });
    }
    assert.equal(check.passed(), passed, `${move} ${answers}`);
  }
});
