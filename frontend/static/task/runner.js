/** Plays a block: joins the turns to the view, the input and a referee. */

/** @import {Turn, Guess, Playing, PlayState, Verdict} from "./turn.js" */
/** @import {Input} from "./input.js" */

import { sleep, stopwatch } from "./clock.js";
import { listen } from "./input.js";
import { find, games, show, wording, write } from "./page.js";
import { advance, begin, commit, guessOf, judge, preview } from "./turn.js";
import { View } from "./view.js";

/**
 * @typedef {{elapsed_ms: number, display: object}} Facts
 * @typedef {object} Block
 * @property {Playing} start
 * @property {number} size The largest tile to leave room for.
 * @property {(guess: Guess, facts: Facts) => Promise<Verdict>} referee
 * @property {(turn: Turn, input: Input) => {title: string, done: number, hint: string}} caption
 */

export class BlockRunner {
  view = new View();
  /** @type {Input} */
  input = matchMedia("(pointer: coarse)").matches ? "touch" : "mouse";

  /** The board gets its hint at once, so that the device check allows room for it. */
  constructor() {
    this.view.element.dataset.input = this.input;
    write(find("#hint"), wording(games[0])(`hint_${this.input}`));
  }

  /**
   * @param {Block} block
   * @returns {Promise<PlayState>} What comes after the block.
   */
  async play(block) {
    let turn = begin(block.start);
    this.view.size = block.size;
    show("board");
    while (turn.phase !== "over") {
      const attempt = await this.attempt(block, turn);
      turn = judge(attempt.turn, await block.referee(attempt.guess, attempt.facts));
      if (turn.phase === "solved") {
        this.present(block, turn);
        await sleep(turn.tile.move.pauseMs);
        turn = advance(turn);
      }
    }
    this.view.clear();
    return turn.next;
  }

  /**
   * Take input until an answer is confirmed.
   *
   * @param {Block} block
   * @param {Turn} turn
   * @returns {Promise<{turn: Turn, guess: Guess, facts: Facts}>}
   */
  attempt(block, turn) {
    this.present(block, turn);
    const stop = stopwatch();
    const listening = new AbortController();
    const { move } = turn.tile;
    /** @param {Turn} changed */
    const update = (changed) => {
      if (changed !== turn) this.present(block, changed);
      turn = changed;
    };
    return new Promise((resolve) => {
      const confirm = () => {
        const guess = guessOf(turn);
        if (!guess || !this.view.layout) return;
        listening.abort();
        const facts = this.facts(stop());
        update(commit(turn));
        resolve({ turn, guess, facts });
      };
      listen(
        {
          use: (input) => {
            if (input === this.input) return;
            this.input = input;
            this.present(block, turn);
          },
          point: (spot) => update(spot ? move.point(turn, spot) : preview(turn, null)),
          keys: Object.keys(move.keys),
          press: (key) => update(move.keys[key](turn)),
          confirm,
        },
        listening.signal,
      );
    });
  }

  /** @type {(times: {elapsedMs: number, awayMs: number}) => Facts} */
  facts({ elapsedMs, awayMs }) {
    const display = { ...this.view.display(), input: this.input, away_ms: awayMs };
    return { elapsed_ms: elapsedMs, display };
  }

  /** @type {(block: Block, turn: Turn) => void} */
  present(block, turn) {
    const { title, done, hint } = block.caption(turn, this.input);
    write(find("#board-title"), title);
    write(find("#hint"), hint);
    find("#progress").setAttribute("value", `${done}`);
    this.view.element.dataset.input = this.input;
    this.view.show(turn);
  }
}

export const runner = new BlockRunner();
