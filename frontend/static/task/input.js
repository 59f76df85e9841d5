/** Turns the mouse, wheel, touch and keys into three wishes: point, press a key, confirm. */

import { currentScreen, find, reading } from "./page.js";

/**
 * @typedef {"mouse" | "touch" | "keyboard"} Input
 * @typedef {{along: number, up: number, height: number}} Spot From 0 to 1 along the palette,
 *   and CSS pixels up from its foot, of its height.
 * @typedef {object} Wishes
 * @property {(input: Input) => void} use
 * @property {(spot: Spot | null) => void} point
 * @property {string[]} keys Those that the move has a use for.
 * @property {(key: string) => void} press
 * @property {() => void} confirm
 */

/** A hand that has just clicked trembles by about this many CSS pixels. */
const TREMOR = 6;
/** A wheel's click is at least this many CSS pixels of scrolling; a touchpad adds up to it. */
const NOTCH = 40;

/**
 * Listen for one attempt. A click or a key counts only if it began after this call, so nothing
 * pressed during the last verdict guesses in the next attempt.
 *
 * @type {(wishes: Wishes, signal: AbortSignal) => void}
 */
export function listen(wishes, signal) {
  listenToMouse(wishes, signal);
  listenToTouch(wishes, signal);
  listenToKeys(wishes, signal);
}

const [board, palette] = [find("#board"), find("#palette")];
const views = /** @type {HTMLElement[]} */ ([...board.querySelectorAll("[role=img]")]);

// A link or button that kept the focus would take the next Enter, which is meant as a guess.
for (const type of ["click", "auxclick", "contextmenu"]) {
  find("#board-head").addEventListener(type, () => reading() || palette.focus());
}

/** @param {MouseEvent} event */
function spotOf(event) {
  const { left, bottom, width, height } = palette.getBoundingClientRect();
  return { along: (event.clientX - left) / width, up: bottom - event.clientY, height };
}

/**
 * Where the last click or turn of the wheel fell, until the mouse has really moved.
 *
 * @type {MouseEvent | null}
 */
let rest = null;

/** @type {typeof listen} */
function listenToMouse(wishes, signal) {
  let [pressed, wheeled, rolled] = [false, false, 0];
  /** @type {Spot | null} */
  let lifted = null;
  /** @param {PointerEvent} event */
  const follow = (event) => {
    if (event.pointerType !== "mouse") return;
    // Turning a phone can slide the palette from under a mouse that nobody is using.
    if (event.type === "pointerleave" && board.dataset.input !== "mouse") return;
    if (rest && Math.hypot(event.x - rest.x, event.y - rest.y) < TREMOR) return;
    [rest, wheeled] = [null, false];
    wishes.use("mouse");
    wishes.point(event.type === "pointerleave" ? null : spotOf(event));
  };
  /** @param {PointerEvent} event */
  const press = (event) => {
    pressed = event.pointerType === "mouse";
  };
  /** @param {MouseEvent} event */
  const release = (event) => {
    if (!pressed || event.button !== 0 || event.detail > 1) return;
    if (!wheeled && event.currentTarget !== palette) return;
    rest = event;
    wishes.use("mouse");
    // A click reports whole CSS pixels, so its grey is read where the pointer came up instead.
    if (!wheeled) wishes.point(lifted);
    wishes.confirm();
  };
  /** @param {PointerEvent} event */
  const lift = (event) => {
    lifted = spotOf(event);
  };
  /** @param {WheelEvent} event */
  const roll = (event) => {
    if (event.ctrlKey) return;
    event.preventDefault();
    rolled += (event.deltaMode ? NOTCH : 1) * (event.deltaX - event.deltaY);
    if (Math.abs(rolled) < NOTCH) return;
    wishes.use("mouse");
    wishes.press(rolled > 0 ? "ArrowRight" : "ArrowLeft");
    [rest, wheeled, rolled] = [event, true, 0];
  };
  board.addEventListener("wheel", roll, { signal, passive: false });
  palette.addEventListener("pointermove", follow, { signal });
  palette.addEventListener("pointerleave", follow, { signal });
  palette.addEventListener("pointerup", lift, { signal });
  for (const part of [palette, ...views]) {
    part.addEventListener("pointerdown", press, { signal });
    part.addEventListener("click", release, { signal });
  }
}

/** @type {typeof listen} */
function listenToTouch(wishes, signal) {
  /** @param {PointerEvent} event */
  const drag = (event) => {
    if (event.pointerType === "mouse" || !event.buttons) return;
    wishes.use("touch");
    wishes.point(spotOf(event));
  };
  palette.addEventListener("pointerdown", drag, { signal });
  palette.addEventListener("pointermove", drag, { signal });
  find("#confirm").addEventListener("click", wishes.confirm, { signal });
  for (const view of views) view.addEventListener("click", () => wishes.point(null), { signal });
  for (const button of board.querySelectorAll(".step")) {
    const key = /** @type {HTMLButtonElement} */ (button).value;
    button.addEventListener("click", () => wishes.press(key), { signal });
  }
}

/** @type {typeof listen} */
function listenToKeys(wishes, signal) {
  const down = new Set();
  /** @param {KeyboardEvent} event */
  const press = (event) => {
    const { key, target } = event;
    if (currentScreen() !== "board" || reading()) return;
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (key === "Tab") wishes.use("keyboard");
    const confirms =
      ["Enter", " "].includes(key) &&
      !(/** @type {Element} */ (target).matches("a, button:not(#confirm)"));
    if (!confirms && key !== "Escape" && !wishes.keys.includes(key)) return;
    event.preventDefault();
    if (event.repeat && (confirms || !down.has(key))) return;
    down.add(key);
    palette.focus();
    wishes.use("keyboard");
    if (confirms) wishes.confirm();
    else if (key === "Escape") wishes.point(null);
    else wishes.press(key);
  };
  addEventListener("keydown", press, { signal });
}
