/** The referee of practice. Its pictures are made in the page, and nothing of it is sent. */

/** @import {Guess, Playing, PlayState, Verdict} from "./turn.js" */
/** @import {Game} from "./games.js" */

import { truthIn } from "./turn.js";

/** The comprehension check. Someone who clicks at random passes at most one try in forty. */
export const CHECK = { pixels: 4, needed: 3 };

export class Practice {
  /** Trials that fell short of the move's pass mark. */
  misses = 0;
  /** @type {number[]} */
  wrong = [];

  /**
   * @param {Game} game
   * @param {number} size
   * @param {number} count
   */
  constructor(game, size, count) {
    this.game = game;
    this.puzzles = game.board.puzzles(size, count);
  }

  /** @type {(guess: Guess) => Verdict} */
  judge(guess) {
    const { move } = this.game;
    const { truth } = this.puzzles[guess.trial - 1];
    const ruling = move.judge(guess, truth);
    const ended = truthIn(ruling, guess.level) !== null;
    this.wrong = ended ? [] : [...this.wrong, guess.level];
    if (ended && !move.passes(guess, truth)) this.misses++;
    /** @type {PlayState} */
    const done = { state: "onboarding", check: "comprehension", attempt: 1 };
    const number = guess.trial + Number(ended);
    return { ...ruling, next: number > this.puzzles.length ? done : this.playing(number) };
  }

  passed() {
    return this.puzzles.length - this.misses >= CHECK.needed;
  }

  /** @type {(number: number) => Playing} */
  playing(number) {
    const { x, y, picture } = this.puzzles[number - 1];
    const trial = { number, x, y, wrong: this.wrong, block: 0 };
    return { state: "playing", trial, tile: { ...picture, ...this.game } };
  }
}
