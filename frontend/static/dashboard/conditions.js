/** A condition in the editor shows only the fields that its game has a use for. */

import { get } from "./fields.js";
import { namesOf } from "./names.js";
import { find, findAll } from "./page.js";

/**
 * @param {HTMLElement} row
 * @param {string} name
 */
function control(row, name) {
  const found = find(`[name="conditions[].${name}"]`, HTMLElement, row);
  return /** @type {HTMLInputElement | HTMLSelectElement} */ (found);
}

/**
 * The server lists the moves and then the boards. Of each, the earliest field that is in use and
 * chooses one decides; failing that, the first in the list is played.
 *
 * @param {HTMLElement} row
 */
function unusedFields(row) {
  /** @type {{chosenBy: [string, unknown][], unused: string[]}[][]} */
  const choices = JSON.parse(find("#conditions", HTMLElement).dataset.choices ?? "");
  /** @type {string[]} */
  const unused = [];
  for (const parts of choices) {
    const inUse = fieldsOf(row).filter((name) => !unused.includes(name));
    const [played = parts[0]] = inUse.flatMap((name) =>
      parts.filter(({ chosenBy }) =>
        chosenBy.some(([field, value]) => field === name && value === get(control(row, name))),
      ),
    );
    unused.push(...played.unused);
  }
  return unused;
}

/** @param {HTMLElement} row */
function fieldsOf(row) {
  return findAll("[data-field]", HTMLElement, row).map(({ dataset }) => dataset.field ?? "");
}

/** @param {HTMLElement} row */
function offerBands(row) {
  const band = control(row, "band");
  for (const group of findAll("optgroup", HTMLOptGroupElement, band)) {
    group.hidden = group.disabled = group.label !== control(row, "basis").value;
    if (!group.hidden && !group.querySelector(":checked")) band.value = group.dataset.usual ?? "";
  }
}

/** A folded option in a few words, if it is not as usual. @param {Element} field */
function chosen(field) {
  const name = field.ariaLabel?.toLowerCase();
  if (field instanceof HTMLSelectElement) {
    return field.querySelector("[selected]:checked") ? [] : `${name} ${field.value}`;
  }
  if (!(field instanceof HTMLInputElement)) return [];
  if (field.type === "checkbox") return field.checked ? name : [];
  return field.value === field.defaultValue ? [] : `${name} ${field.value}`;
}

/** @type {WeakMap<HTMLElement, string[]>} The names that were true of each row at the last look. */
const trueNames = new WeakMap();

/** @param {HTMLElement} row */
function rename(row) {
  const inUse = fieldsOf(row).filter((field) => !control(row, field).disabled);
  const names = namesOf(
    Object.fromEntries(inUse.map((field) => [field, get(control(row, field))])),
  );
  const name = control(row, "name");
  const renamed = names[trueNames.get(row)?.indexOf(name.value) ?? -1];
  if (renamed && renamed !== name.value) name.value = renamed;
  trueNames.set(row, names);
}

/** A field that is put away keeps its value, but is not sent. @param {HTMLElement} row */
export function tidy(row) {
  const unused = unusedFields(row);
  for (const name of fieldsOf(row)) {
    const field = find(`[data-field=${name}]`, HTMLElement, row);
    field.hidden = control(row, name).disabled = unused.includes(name);
  }
  offerBands(row);
  rename(row);
  const options = findAll("details [name]:enabled", HTMLElement, row).flatMap(chosen);
  find("[data-chosen]", HTMLElement, row).textContent = options.join(", ");
}
