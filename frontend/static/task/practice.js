/** The referee of practice. Its pictures are made in the page, and nothing of it is sent. */

/** @import {Guess, Playing, PlayState, Verdict} from "./turn.js" */
/** @import {Game, Look, PassMark} from "./games.js" */

import { seeded, shuffled } from "./chance.js";
import { levelsOf, truthIn } from "./turn.js";

/** Someone who clicks at random passes at most this share of their tries. */
const LUCK = 1 / 40;

/**
 * The comprehension check: all but one of so many pixels must meet the pass mark. It allows 3
 * guesses in 16, or twice that where the neighbours are hidden, and is as long as luck requires.
 *
 * @type {(bits: number, look: Look) => PassMark & {pixels: number, needed: number}}
 */
export function checkFor(bits, { hole, annulus }) {
  const guesses = Math.max(Math.round((2 ** bits * (hole || annulus ? 6 : 3)) / 16), 1);
  const hit = guesses / 2 ** bits;
  let pixels = 4;
  while (hit ** pixels + pixels * (1 - hit) * hit ** (pixels - 1) > LUCK) pixels++;
  return { pixels, needed: pixels - 1, guesses, points: Math.min(bits / 2, 1) };
}

/** @type {PlayState} */
const DONE = { state: "onboarding", check: "comprehension", attempt: 1 };

export class Practice {
  /** Whether each finished trial met the pass mark. @type {boolean[]} */
  passes = [];
  /** @type {number[]} */
  wrong = [];

  /**
   * @param {Game} game
   * @param {{size: number, bits: number}} study
   * @param {Look[]} looks One for each trial.
   * @param {number} seed
   */
  constructor(game, { size, bits }, looks, seed) {
    const random = seeded(seed);
    this.game = game;
    this.puzzles = truths(bits, looks, random).map((truth, at) => ({
      ...game.board.puzzle({ size, bits, look: looks[at], truth, random }),
      truth,
      mark: checkFor(bits, looks[at]),
    }));
  }

  /** @type {(guess: Guess) => Verdict} */
  judge(guess) {
    const { move } = this.game;
    const { truth, mark } = this.puzzles[this.passes.length];
    const ruling = move.judge(guess, truth);
    const ended = truthIn(ruling, guess.level) !== null;
    this.wrong = ended ? [] : [...this.wrong, guess.level];
    if (ended) this.passes.push(move.passes(guess, truth, mark));
    return { ...ruling, next: this.playing() ?? DONE };
  }

  passed() {
    return this.passes.filter(Boolean).length >= this.puzzles[0].mark.needed;
  }

  /** The present trial, unless all are done. @returns {Playing | undefined} */
  playing() {
    const puzzle = this.puzzles[this.passes.length];
    if (!puzzle) return undefined;
    const { x, y, picture } = puzzle;
    const trial = { number: this.passes.length + 1, x, y, wrong: this.wrong, block: 0 };
    return { state: "playing", trial, tile: { ...picture, ...this.game } };
  }
}

/**
 * As varied as can be. A truth near the middle would teach people to match a cover, and a black
 * one to match the annulus.
 *
 * @type {(bits: number, looks: Look[], random: () => number) => number[]}
 */
function truths(bits, looks, random) {
  const [count, levels] = [looks.length, 2 ** bits];
  const all = levelsOf(levels).slice(Number(bits > 1 && looks.some((look) => look.annulus)));
  const plain = all.filter((level) => bits === 1 || Math.abs(level / levels - 0.5) > 1 / 16);
  const rounds = levelsOf(Math.ceil(count / plain.length));
  return shuffled(
    rounds.flatMap(() => plain),
    random,
  ).slice(0, count);
}
