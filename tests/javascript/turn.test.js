import assert from "node:assert/strict";
import { test } from "node:test";
import { readTile } from "../../frontend/static/task/games.js";
import {
  advance,
  begin,
  caughtUp,
  commit,
  greyOf,
  guessOf,
  judge,
  levelsOf,
  preview,
  step,
} from "../../frontend/static/task/turn.js";

const blank = (size, bits, move = "guess") =>
  readTile({ size, bits, levels: btoa("\0".repeat(size * size)), board: "deleted", move });
const playing = (number, wrong = [], block = 1) => ({
  state: "playing",
  trial: { number, x: 1, y: 2, wrong, block },
});
const start = (wrong = [], bits = 4) => begin({ ...playing(1, wrong), tile: blank(4, bits) });
const sent = (level) => commit(preview(start(), level));
const solved = (next) => judge(sent(5), { correct: true, next });
/** The blank tile's greys, with the target painted. */
const painted = (grey) => Uint8Array.from(levelsOf(16), (at) => (at === 9 ? grey : 0));

test("a guess needs a preview that is not ruled out", () => {
  assert.equal(guessOf(start()), null);
  assert.equal(guessOf(preview(start([3, 4]), 4)), null);
  assert.deepEqual(guessOf(preview(start([3, 4]), 0)), { trial: 1, attempt: 3, level: 0 });
});

test("input changes nothing until the next attempt", () => {
  for (const turn of [sent(5), solved(playing(2))]) {
    for (const after of [preview(turn, 9), preview(turn, null), step(turn, 1), commit(turn)]) {
      assert.equal(after, turn);
    }
    assert.equal(guessOf(turn), null);
  }
});

test("a wrong guess is ruled out and leaves the tile alone", () => {
  const turn = judge(sent(5), { correct: false, next: playing(1, [5]) });
  assert.deepEqual([turn.phase, turn.preview, turn.trial.wrong], ["aiming", null, [5]]);
  assert.deepEqual(turn.tile.greys, painted(0));
});

test("a solved pixel stays painted when no tile is sent", () => {
  const turn = advance(solved(playing(2)));
  assert.deepEqual([turn.phase, turn.preview, turn.trial.number], ["aiming", null, 2]);
  assert.deepEqual(turn.tile.greys, painted(85));
});

test("a tile that is sent replaces the old one", () => {
  const { tile } = advance(solved({ ...playing(2), tile: blank(2, 1) }));
  assert.deepEqual([tile.choices.length, [...tile.greys]], [2, [0, 0, 0, 0]]);
});

test("play is over at the end of its block", () => {
  for (const next of [playing(2, [], 2), { state: "finished" }]) {
    assert.equal(advance(solved(next)).phase, "over");
  }
});

test("a lost bet ends the trial and paints the truth", () => {
  const placed = commit(preview(begin({ ...playing(1), tile: blank(4, 4, "bet") }), 5));
  const turn = advance(judge(placed, { correct: false, truth: 2, points: -1, next: playing(2) }));
  assert.deepEqual([turn.trial.number, turn.tile.greys], [2, painted(34)]);
});

test("keys start from the middle or the last miss", () => {
  for (const [wrong, steps, level] of [
    [[], [1], 8],
    [[], [-1], 7],
    [[], [4, 4, 4], 15],
    [[9, 8], [1], 10],
    [[0], [-99], 1],
  ]) {
    assert.equal(steps.reduce(step, start(wrong)).preview, level);
  }
});

test("keys reach every open level and no other", () => {
  let seed = 1;
  const below = (count) => {
    seed = (seed * 48271) % (2 ** 31 - 1);
    return seed % count;
  };
  for (const round of levelsOf(600)) {
    const bits = 1 + (round % 6);
    const open = levelsOf(2 ** bits);
    const wrong = levelsOf(below(open.length)).flatMap(() => open.splice(below(open.length), 1));
    const steps = levelsOf(below(9)).map(() => [-4, -1, 1, 4][below(4)]);
    let turn = step(steps.reduce(step, start(wrong, bits)), -Infinity);
    const reached = new Set();
    for (const _ of levelsOf(2 ** bits)) {
      reached.add(turn.preview);
      turn = step(turn, 1);
    }
    assert.deepEqual([...reached], open, JSON.stringify({ bits, wrong, steps }));
  }
});

test("greys are the whole numbers nearest to equal steps from 0 to 255", () => {
  for (const bits of [1, 2, 3, 4, 5, 6]) {
    for (const level of levelsOf(2 ** bits)) {
      const grey = greyOf(level, bits);
      assert.ok(Number.isInteger(grey) && Math.abs(grey - (255 * level) / (2 ** bits - 1)) < 0.5);
    }
  }
});

test("a guess that another window overtook is neither wrong nor right, and the turn says why", () => {
  const next = { ...playing(4, [2]), tile: blank(4, 4) };
  const turn = judge(sent(5), { correct: false, overtaken: true, next });
  assert.deepEqual([turn.phase, turn.trial, caughtUp(turn)], ["aiming", next.trial, true]);
  // The same guess as the other window's gets its own verdict, and then the jump.
  assert.ok(!caughtUp(solved(next)) && caughtUp(advance(solved(next))));
  assert.ok(caughtUp(judge(sent(5), { correct: false, next })));
  assert.ok(!caughtUp(judge(sent(5), { correct: false, next: playing(1, [5]) })));
  assert.ok(!caughtUp(advance(solved(playing(2)))));
});
