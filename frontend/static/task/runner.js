/** Plays a block: joins the turns to the view, the input and a referee. */

/** @import {Turn, Guess, Playing, PlayState, Verdict} from "./turn.js" */
/** @import {Input} from "./input.js" */
/** @import {Caption} from "./view.js" */

import { sleep, stopwatch } from "./clock.js";
import { listen } from "./input.js";
import { say, show } from "./page.js";
import {
  advance,
  begin,
  catchUp,
  caughtUp,
  commit,
  guessOf,
  isAt,
  judge,
  preview,
} from "./turn.js";
import { View } from "./view.js";

/**
 * @typedef {{elapsed_ms: number, display: object}} Facts
 * @typedef {{turn: Turn, guess: Guess, facts: Facts}} Answer
 * @typedef {object} Block
 * @property {Playing} start
 * @property {(guess: Guess, facts: Facts) => Promise<Verdict>} referee
 * @property {(turn: Turn, input: Input) => Caption} caption
 * @property {() => Promise<PlayState>} [latest] Where the run stands, if other windows can play it.
 * @property {() => number | undefined} [pauseMs] In place of the move's own, after a trial.
 */

export class BlockRunner {
  view = new View();
  /** @type {Input} */
  input = matchMedia("(pointer: coarse)").matches ? "touch" : "mouse";

  /**
   * @param {Block} block
   * @returns {Promise<PlayState>} What comes after the block.
   */
  async play(block) {
    let turn = begin(block.start);
    show("board");
    while (turn.phase !== "over") {
      turn = await this.attempt(block, turn);
      if (turn.phase === "solved") {
        this.present(block, turn);
        await sleep(block.pauseMs?.() ?? turn.tile.move.pauseMs);
        turn = advance(turn);
      }
    }
    this.view.clear();
    return turn.next;
  }

  /** @type {(block: Block, turn: Turn) => Promise<Turn>} */
  async attempt(block, turn) {
    const listening = new AbortController();
    const outcome = await Promise.race([
      this.answer(block, turn, listening.signal),
      playedElsewhere(block, turn, listening.signal),
    ]).finally(() => listening.abort());
    if ("state" in outcome) return catchUp(turn, outcome);
    return judge(outcome.turn, await block.referee(outcome.guess, outcome.facts));
  }

  /**
   * Take input until an answer is confirmed.
   *
   * @type {(block: Block, turn: Turn, signal: AbortSignal) => Promise<Answer>}
   */
  answer(block, turn, signal) {
    this.present(block, turn);
    const watch = stopwatch(signal);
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
        const facts = this.facts(watch());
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
        signal,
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
    const caption = block.caption(turn, this.input);
    this.view.element.dataset.input = this.input;
    this.view.show(turn);
    this.view.caption(caughtUp(turn) ? { ...caption, hint: say("elsewhere") } : caption);
  }
}

function nextReturn() {
  return new Promise((resolve) => {
    window.onfocus = document.onvisibilitychange = () => document.hidden || resolve(null);
  });
}

/** It outlasts an attempt, since they may come back during a break. */
let returned = nextReturn();

/**
 * Whenever the participant comes back to this window, ask whether the run has gone on without it.
 *
 * @type {(block: Block, turn: Turn, signal: AbortSignal) => Promise<PlayState>}
 */
async function playedElsewhere({ latest }, { trial }, signal) {
  for (;;) {
    await returned;
    signal.throwIfAborted();
    returned = nextReturn();
    const state = await latest?.();
    if (state && !isAt(state, [trial.number, trial.wrong.length])) return state;
  }
}

export const runner = new BlockRunner();
