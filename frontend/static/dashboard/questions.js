/** A question in the editor shows only the fields that its kind has a use for. */

import { addRow, fill } from "./fields.js";
import { find, findAll } from "./page.js";

/** A field that is put away keeps its value, but is not sent. @param {HTMLElement} row */
export function tidyQuestion(row) {
  const kind = find("[name$='.kind']", HTMLSelectElement, row).value;
  for (const field of findAll("[data-kinds]", HTMLElement, row)) {
    field.hidden = !field.dataset.kinds?.split(" ").includes(kind);
    find("[name]", HTMLElement, field).toggleAttribute("disabled", field.hidden);
  }
}

/**
 * Those that the study does not have yet.
 * @param {HTMLElement} button
 * @param {{name: string}[]} present
 */
export function addReadyQuestions(button, present) {
  for (const [name, question] of JSON.parse(button.dataset.ready ?? "")) {
    if (present.some((each) => each.name === name)) continue;
    fill(addRow(find("#questions", HTMLElement)), { name, ...question }, "questions[].");
  }
}
