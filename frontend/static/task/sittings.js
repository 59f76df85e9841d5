/** A run in several sittings: where one stands, and the screens between two. */

/** @import {Finished, PlayState, Trial} from "./turn.js" */

import { api } from "./api.js";
import { handOver } from "./arriving.js";
import { withExit } from "./exits.js";
import { note, notes } from "./memory.js";
import { ask, config, find, say, show, write } from "./page.js";

/** A trial and its block, counted within their sitting, of `total` trials. @param {Trial} trial */
export function inSitting({ number, block }) {
  const earlier = Math.floor((block - 1) / config.blocks);
  const scored = (config.trials - config.catch_trials) / config.sittings;
  const before = earlier && config.catch_trials + earlier * scored;
  const total = earlier ? scored : config.catch_trials + scored;
  return { number: number - before, block: block - earlier * config.blocks, total };
}

/**
 * A sitting starts only when it is asked for, and a reload at the end of one stays there.
 *
 * @type {(state: Finished, justPlayed: boolean) => Promise<PlayState>}
 */
export async function nextSitting({ exit, sittings_done: done = 0 }, justPlayed) {
  write(find("#sitting-done .count"), say("sitting_done", { done }));
  write(find("#sitting-next .count"), say("sitting_next", { number: done + 1 }));
  if (justPlayed || notes().rested === done || (await ask("sitting-next")) === "later") {
    note({ rested: done });
    if ((await ask(withExit("sitting-done", exit))) === "other") await new Promise(handOver);
  }
  show("waiting");
  return api.nextSitting();
}
