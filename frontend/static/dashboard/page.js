/** Small helpers that the dashboard's scripts share. */

import { markFields } from "./problems.js";

/**
 * The element that the templates promise.
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @param {ParentNode} within
 * @returns {T}
 */
export function find(selector, type, within = document) {
  const element = within.querySelector(selector);
  if (!(element instanceof type)) throw new Error(`The page has no ${selector}`);
  return element;
}

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @param {ParentNode} within
 * @returns {T[]}
 */
export function findAll(selector, type, within = document) {
  return [...within.querySelectorAll(selector)].flatMap((one) =>
    one instanceof type ? [one] : [],
  );
}

let fading = 0;

/** @param {string} text */
export function announce(text) {
  const toast = find("#toast", HTMLElement);
  toast.textContent = text;
  clearTimeout(fading);
  fading = setTimeout(() => toast.replaceChildren(), 2000 + 60 * text.length);
}

/**
 * Show what went wrong beside its fields and in its place, or announce it if it has none. An alert
 * follows a press of the form's button, so it leads to the first field at fault.
 * @param {Element | null} place
 * @param {unknown} [error] Nothing clears the problem.
 */
export function showProblem(place, error) {
  const faults = markFields(place, error);
  const alert = place?.role === "alert";
  const said = faults.filter(({ control }) => !(alert && control));
  const text = said.map(({ sentence }) => sentence).join(" ");
  if (!place) return announce(text);
  const signedOut = error instanceof Error && error.cause === 401;
  const parts = signedOut ? [`${text} `, signInLink(), ", then try again."] : [text];
  const whole = parts.map((part) => (typeof part === "string" ? part : part.text)).join("");
  // Screen readers speak an alert again each time that it is written.
  if (place.textContent !== whole) place.replaceChildren(...parts.filter(Boolean));
  if (alert) lookAt(faults.find(({ control }) => control)?.control);
}

function signInLink() {
  const href = `${find(".brand", HTMLElement).getAttribute("href")}sign-in`;
  const link = { href, target: "_blank", text: "Sign in again in a new tab" };
  return Object.assign(document.createElement("a"), link);
}

/** @param {HTMLElement} [control] */
function lookAt(control) {
  control?.closest("details")?.setAttribute("open", "");
  control?.focus();
}

/**
 * Run `work` one call at a time. Calls made in the meantime share one more run after it, so a slow
 * reply never overwrites a newer one.
 * @param {() => Promise<void>} work
 * @returns {() => Promise<void>}
 */
export function inTurn(work) {
  let last = Promise.resolve();
  let waiting = false;
  function start() {
    waiting = false;
    return work();
  }
  return () => {
    if (!waiting) last = last.then(start, start);
    waiting = true;
    return last;
  };
}
