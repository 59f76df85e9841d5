/** The study's settings and texts, and the screens that the template holds. */

/** @import {Exit} from "./turn.js" */
/** @import {Names, Game, Look} from "./games.js" */

import { nameOf, simplestFirst } from "./games.js";

/**
 * @typedef {object} Config
 * @property {string} api
 * @property {string} slug
 * @property {string | null} external_id
 * @property {string} consent_version
 * @property {boolean} onboarding
 * @property {boolean} closeup
 * @property {number} hole The largest radius of a hole, or 0.
 * @property {(Names & {looks: Look[]})[]} games
 * @property {number | null} pixel_mm Where it is to be set with a card.
 * @property {number | null} pixels_per_mm Of a stated display.
 * @property {number | null} scale Device pixels to a picture pixel, if that display settles it.
 * @property {number[]} greys What that display is to show for each grey, if not the grey itself.
 * @property {number} size The largest tile of the study.
 * @property {number} bits
 * @property {number} trials
 * @property {number} catch_trials
 * @property {number} blocks In one sitting.
 * @property {number} sittings
 * @property {string} [invitation] The key of an observer whom the researcher has invited.
 * @property {string | null} [kiosk] At a lab's computer, what that observer is called.
 * @property {string[]} earlier The studies whose participants cannot join.
 * @property {boolean} own_device
 * @property {string | null} preview_token
 * @property {Record<"no_consent" | "device" | "full" | "fault", Exit>} exits
 * @property {Record<string, string>} texts
 */

/** @type {Config} */
export const config = JSON.parse(find("#config").textContent);
export const games = simplestFirst(config.games);

/**
 * @template {HTMLElement} [T=HTMLElement]
 * @param {string} selector
 * @param {ParentNode} [within]
 * @returns {T}
 */
export function find(selector, within = document) {
  return /** @type {T} */ (within.querySelector(selector));
}

/** @type {(key: string, values?: Record<string, string | number>) => string} */
export function say(key, values = {}) {
  return config.texts[`live_${key}`].replace(/\{(\w+)\}/g, (all, name) => `${values[name] ?? all}`);
}

/**
 * Says a text in a game's own words: its move's, or those for a target whose neighbours are
 * covered, or its board's, or else the usual ones.
 *
 * @type {(game: Game & {covered?: boolean}) => typeof say}
 */
export function wording({ board, move, covered }) {
  const names = [move.name, ...(covered ? ["covered"] : []), board.name];
  return (key, values) => {
    const own = names.find((name) => `live_${name}_${key}` in config.texts);
    return say(own ? `${own}_${key}` : key, values);
  };
}

/** @type {WeakMap<HTMLElement, string>} */
const written = new WeakMap();

/**
 * Text is set only when it changes, judged from memory: the browser may have translated it.
 *
 * @type {(element: HTMLElement, text: string) => void}
 */
export function write(element, text) {
  if (written.get(element) !== text) element.textContent = text;
  written.set(element, text);
}

export function currentScreen() {
  return find("[data-screen]:not([hidden])").id;
}

/**
 * Focus goes to the heading, not a button, so that a key still held presses nothing.
 *
 * @param {string} id
 */
export function show(id) {
  const screen = find(`#${id}`);
  find(`#${currentScreen()}`).hidden = true;
  screen.hidden = false;
  document.body.dataset.showing = id;
  find("[data-focus]", screen).focus({ preventScroll: true });
  scrollTo(0, 0);
  return screen;
}

/**
 * Show a screen and wait for one of its buttons.
 *
 * @param {string} id
 * @returns {Promise<string>} The button's value.
 */
export function ask(id) {
  const screen = show(id);
  return new Promise((resolve) => {
    screen.onclick = (event) => {
      const button = /** @type {Element} */ (event.target).closest("button");
      // The second half of a double click was aimed at the screen before.
      if (button && event.detail < 2) resolve(button.value);
    };
  });
}

/** @param {string | null | undefined} link */
export function offerWithdrawal(link) {
  document.body.classList.toggle("can-withdraw", Boolean(link));
  for (const anchor of document.querySelectorAll("a.withdraw")) {
    anchor.setAttribute("href", link ?? "");
  }
  find("#withdrawal-address").textContent = link ?? "";
}

// A dialog, such as the instructions, can be opened over any screen of the task.

export const reading = () => Boolean(document.querySelector("dialog[open]"));

/** @type {(dialog: HTMLDialogElement, event: Event) => void} */
export function read(dialog, event) {
  // To the screen beneath, any click on a button would be its answer.
  event.stopPropagation();
  dialog.showModal();
  dispatchEvent(new Event("reading"));
}

/** Make the instructions those of one game. @param {Game} game */
export function explain(game) {
  for (const part of document.querySelectorAll("[data-game]")) {
    part.toggleAttribute("hidden", part.getAttribute("data-game") !== nameOf(game));
  }
}

for (const button of document.querySelectorAll(".help")) {
  button.addEventListener("click", (event) => read(find("#help"), event));
}

for (const dialog of document.querySelectorAll("dialog")) {
  find('[type="button"]', dialog).addEventListener("click", () => dialog.close());
  dialog.addEventListener("close", () => {
    find(`#${currentScreen()} [data-focus]`).focus();
    dispatchEvent(new Event("reading"));
  });
}
