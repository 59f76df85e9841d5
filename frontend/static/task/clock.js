/** Waiting and timing. */

import { reading } from "./page.js";

/** @type {(ms: number) => Promise<void>} */
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * Time an attempt, leaving out any time with the instructions open. The function returned reads
 * the watch.
 *
 * @param {AbortSignal} signal
 */
export function stopwatch(signal) {
  let [since, running, away, elapsedMs, awayMs] = [0, false, false, 0, 0];

  function tally() {
    const now = performance.now();
    if (running) elapsedMs += now - since;
    if (running && away) awayMs += now - since;
    [since, running, away] = [now, !reading(), document.hidden || !document.hasFocus()];
  }

  for (const type of ["blur", "focus", "visibilitychange", "reading"]) {
    addEventListener(type, tally, { signal });
  }
  tally();
  return () => {
    tally();
    return { elapsedMs: Math.round(elapsedMs), awayMs: Math.round(awayMs) };
  };
}
