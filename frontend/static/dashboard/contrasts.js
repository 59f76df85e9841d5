/** A planned contrast is chosen from what the study's pictures and conditions have. */

import { find, findAll } from "./page.js";
import { chosenBoxes, tagsInStudy } from "./picker.js";
import { sideControl } from "./sides.js";

/** @typedef {{name: string, kind: string, choices?: string}} Question */

/**
 * Each thing in which cells or people differ, with its values. A number or a scale lists none.
 * @param {{name: string}[]} conditions
 * @param {Question[]} questions
 */
function factors(conditions, questions) {
  /** @type {Map<string, Set<string>>} */
  const found = new Map([["version", new Set()]]);
  for (const [name, value] of tagsInStudy().flatMap(Object.entries)) {
    if (name !== "scene") found.set(name, (found.get(name) ?? new Set()).add(value));
  }
  found.set("condition", new Set(conditions.map(({ name }) => name)));
  /** @type {(a: string, b: string) => number} */
  const originalFirst = (a, b) => Number(b === "original") - Number(a === "original");
  const varying = [...found].filter(([, values]) => values.size > 1);
  const all = new Map(varying.map(([name, values]) => [name, [...values].sort(originalFirst)]));
  for (const { name, kind, choices = "" } of questions) {
    if (name && kind !== "text") all.set(name, choices.match(/\S(.*\S)?/g) ?? []);
  }
  return all;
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
 * @param {{conditions: {name: string}[], questions: Question[]}} design
 * @param {Element} touched
 */
export function offerContrasts({ conditions, questions }, touched) {
  const [offered, names] = [factors(conditions, questions), conditions.map(({ name }) => name)];
  /** A contrast follows a condition that is renamed. @param {string} name */
  const renamed = (name) =>
    (names.length === namesBefore.length &&
      !names.includes(name) &&
      names[namesBefore.indexOf(name)]) ||
    name;
  for (const row of findAll(".contrast", HTMLElement)) {
    const [by, within] = findAll("[name$='.by'], [name$='.within']", HTMLSelectElement, row);
    offer(by, [...offered.keys()], by.value || [...offered.keys()][0]);
    const values = offered.get(by.value) ?? [];
    const typed = offered.has(by.value) && !values.length;
    const sides = findAll("[name$='.a'], [name$='.b']", HTMLElement, row);
    for (const [place, present] of sides.entries()) {
      const side = sideControl(present, typed, place);
      const kept = by.value === "condition" ? renamed(side.value) : side.value;
      const chosen = (touched !== by && kept) || values[place];
      if (side instanceof HTMLSelectElement) offer(side, values, chosen);
      else if (touched === by) side.value = "";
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
