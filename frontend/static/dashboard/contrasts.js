/** A planned contrast is chosen from what the study's pictures and conditions have. */

import { find, findAll } from "./page.js";
import { chosenBoxes, tagsInStudy } from "./picker.js";

/**
 * Each thing in which cells differ, with its values.
 * @param {{name: string}[]} conditions
 */
function factors(conditions) {
  /** @type {Map<string, Set<string>>} */
  const found = new Map([["version", new Set()]]);
  for (const [name, value] of tagsInStudy().flatMap(Object.entries)) {
    if (name !== "scene") found.set(name, (found.get(name) ?? new Set()).add(value));
  }
  found.set("condition", new Set(conditions.map(({ name }) => name)));
  /** @type {(a: string, b: string) => number} */
  const originalFirst = (a, b) => Number(b === "original") - Number(a === "original");
  const varying = [...found].filter(([, values]) => values.size > 1);
  return new Map(varying.map(([name, values]) => [name, [...values].sort(originalFirst)]));
}

/**
 * A choice that is no longer on offer stays, marked, so that the question never changes unseen.
 * @param {HTMLSelectElement} menu
 * @param {string[]} values
 * @param {string} [chosen]
 */
function offer(menu, values, chosen = "") {
  const options = values.map((value) => new Option(value, value));
  if (chosen && !values.includes(chosen)) {
    const mark = chosenBoxes().length ? " (not in the study)" : "";
    options.push(new Option(chosen + mark, chosen));
  }
  menu.replaceChildren(...options);
  menu.value = chosen;
}

/** @type {string[]} The conditions' names at the last look. */
let namesBefore = [];

/**
 * @param {{name: string}[]} conditions
 * @param {Element} touched
 */
export function offerContrasts(conditions, touched) {
  const [offered, names] = [factors(conditions), conditions.map(({ name }) => name)];
  /** A contrast follows a condition that is renamed. @param {string} name */
  const renamed = (name) =>
    (names.length === namesBefore.length &&
      !names.includes(name) &&
      names[namesBefore.indexOf(name)]) ||
    name;
  for (const row of findAll(".contrast", HTMLElement)) {
    const [by, a, b, within] = findAll("select", HTMLSelectElement, row);
    offer(by, [...offered.keys()], by.value || [...offered.keys()][0]);
    const values = offered.get(by.value) ?? [];
    for (const [place, side] of [a, b].entries()) {
      const kept = by.value === "condition" ? renamed(side.value) : side.value;
      offer(side, values, (touched !== by && kept) || values[place]);
    }
    const byTag = by.value !== "condition";
    offer(within, ["", ...names], byTag ? renamed(within.value) : "");
    within.options[0].text = "all conditions alike";
    within.parentElement?.toggleAttribute("hidden", !(within.value || (byTag && names.length > 1)));
  }
  namesBefore = names;
  find("#add-contrast", HTMLButtonElement).disabled = !offered.size;
  find("#no-contrast", HTMLElement).hidden = offered.size > 0;
}
