/** Menus of a tag or the conditions, and of its values; and fields that a checkbox adds. */

import { find, findAll } from "./page.js";
import { sideControl } from "./sides.js";

/** @param {HTMLSelectElement} menu */
function offerValues(menu) {
  /** @type {string[]} */
  const values = JSON.parse(menu.dataset.factors ?? "")[menu.value];
  const form = menu.form ?? document;
  for (const [place, present] of findAll("[data-values]", HTMLElement, form).entries()) {
    const side = sideControl(present, !values.length, place);
    side.replaceChildren(...values.map((value) => new Option(value, value)));
    side.value = values[place] ?? "";
  }
  for (const control of findAll("[data-for-tags]", HTMLSelectElement, form)) {
    control.disabled = menu.value === "condition";
  }
}

/** Even disabled fields would send an empty object. @param {HTMLInputElement} box */
function addFields(box) {
  const place = find(`#${box.dataset.adds}`, HTMLElement);
  const template = find("template", HTMLTemplateElement, place);
  const fields = box.checked ? [document.importNode(template.content, true)] : [];
  place.replaceChildren(template, ...fields);
}

document.addEventListener("change", ({ target }) => {
  if (target instanceof HTMLSelectElement && target.dataset.factors) offerValues(target);
  if (target instanceof HTMLInputElement && target.dataset.adds) addFields(target);
});
