/** A side of a contrast is chosen from a menu, unless it is a range of numbers, which is typed. */

const RANGES = ["18 to 39", "40 or more"];

/**
 * The control, or the one of the other sort that has taken its place.
 * @param {HTMLElement} side
 * @param {boolean} typed
 * @param {number} place 0 for the baseline.
 */
export function sideControl(side, typed, place) {
  const control = /** @type {HTMLInputElement | HTMLSelectElement} */ (side);
  if (control instanceof HTMLInputElement === typed) return control;
  const other = document.createElement(typed ? "input" : "select");
  for (const { name, value } of control.attributes) other.setAttribute(name, value);
  if (other instanceof HTMLInputElement) {
    Object.assign(other, { value: control.value, placeholder: `such as ${RANGES[place]}` });
  }
  control.replaceWith(other);
  return other;
}
