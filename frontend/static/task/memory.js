/** What the browser keeps of a run, so that a reload carries on. */

import { config } from "./page.js";

/**
 * @typedef {object} Known
 * @property {string} [joinKey]
 * @property {string} [token]
 * @property {string | null} [withdrawalLink]
 * @property {string[]} [taught] The games taught since the comprehension check.
 * @property {Record<string, {seed: number, guesses: import("./turn.js").Guess[]}>} [practices]
 * @property {number} [pixelsPerMm] Device pixels, which zooming leaves alone.
 */

/** @typedef {Known & Record<string, any>} Memory Anything that JSON can hold may be added. */

/**
 * What only this tab knows, for as long as it stays on the page or reloads it. All that is known
 * of someone who has not joined is here, so it is gone when they close the tab.
 *
 * @typedef {object} Notes
 * @property {boolean} [declined]
 * @property {string} [agreedTo] A version of the consent form.
 * @property {string[]} [counted] The exits that the server has been told of.
 * @property {Record<string, string>} [draft] An answer that is still being typed.
 * @property {boolean} [own] Whoever is at this tab began the run, or said that they did.
 * @property {number} [rested] The sitting whose end this tab has shown.
 * @property {string} [seated] The key of the observer whom a kiosk has in this tab.
 * @property {boolean} [handedOver] They have just said that it is not theirs.
 */

/** The server takes no more. */
const MOST_KEPT = 200;
const { api, slug, external_id, preview_token, invitation } = config;
const passing = preview_token || invitation || null;
const KEY = `pixelguess ${JSON.stringify([api, slug, external_id, passing])}`;

/**
 * The tab's history entry holds a copy of everything. It is the only copy of a preview, of an
 * invited observer's run, and of a run in a browser that blocks storage.
 *
 * @template T
 * @param {(storage: Storage) => T} use
 */
function withStorage(use) {
  try {
    return passing ? null : use(localStorage);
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
  history.replaceState({ ...history.state, [KEY]: memory }, "");
  withStorage((storage) => storage.setItem(KEY, JSON.stringify(memory)));
}

export function forget() {
  history.replaceState({ notes: notes() }, "");
  withStorage((storage) => storage.removeItem(KEY));
}

/** @returns {Notes} */
export function notes() {
  return history.state?.notes ?? {};
}

/** @param {Notes} facts */
export function note(facts) {
  history.replaceState({ ...history.state, notes: { ...notes(), ...facts } }, "");
}

/**
 * What this browser has been used for, by anyone. It outlasts a run, and a withdrawal.
 *
 * @type {(kind: "studies" | "scenes") => string[]}
 */
export function past(kind) {
  const key = `pixelguess ${kind} ${api}`;
  return withStorage((storage) => JSON.parse(storage.getItem(key) ?? "null")) ?? [];
}

/** Release 0.1.0 kept no list of studies, only the key to each run. @param {string} study */
export function hasJoined(study) {
  const start = `pixelguess ${JSON.stringify([api, study]).slice(0, -1)},`;
  const stored = withStorage((storage) => Object.entries(storage)) ?? [];
  const holdsRun = stored.some(([key, run]) => key.startsWith(start) && JSON.parse(run).token);
  return holdsRun || past("studies").includes(study);
}

/** @type {(kind: "studies" | "scenes", added: string[]) => void} */
export function addToPast(kind, added) {
  const latest = [...new Set([...added, ...past(kind)])].slice(0, MOST_KEPT);
  withStorage((storage) => storage.setItem(`pixelguess ${kind} ${api}`, JSON.stringify(latest)));
}
