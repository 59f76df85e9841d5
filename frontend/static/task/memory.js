/** What the browser keeps of a run, so that a reload carries on. */

import { config } from "./page.js";

/**
 * @typedef {object} Known
 * @property {string} [joinKey]
 * @property {string} [token]
 * @property {string | null} [withdrawalLink]
 * @property {string[]} [taught] The games taught since the comprehension check.
 * @property {number} [pixelsPerMm] Device pixels, which zooming leaves alone.
 */

/** @typedef {Known & Record<string, any>} Memory Anything that JSON can hold may be added. */

const { api, slug, external_id, preview_token } = config;
const KEY = `pixelguess ${JSON.stringify([api, slug, external_id, preview_token])}`;

/**
 * The tab's history entry holds a copy of everything. It is the only copy of a preview, and of a
 * run in a browser that blocks storage.
 *
 * @template T
 * @param {(storage: Storage) => T} use
 */
function withStorage(use) {
  try {
    return preview_token ? null : use(localStorage);
  } catch {
    return null;
  }
}

/** @returns {Memory} */
export function recall() {
  const stored = withStorage((storage) => JSON.parse(storage.getItem(KEY) ?? "null"));
  return { ...stored, ...history.state?.[KEY] };
}

/** @param {Memory} facts */
export function remember(facts) {
  const memory = { ...recall(), ...facts };
  history.replaceState({ [KEY]: memory }, "");
  withStorage((storage) => storage.setItem(KEY, JSON.stringify(memory)));
}

export function forget() {
  history.replaceState(null, "");
  withStorage((storage) => storage.removeItem(KEY));
}
