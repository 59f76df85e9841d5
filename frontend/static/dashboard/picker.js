/** The editor's pictures: filtering and choosing them, and the versions that are to join them. */

import { request, send } from "./api.js";
import { fill, get } from "./fields.js";
import { find, findAll } from "./page.js";
import { mainOf } from "./redraw.js";
import { makeVersions } from "./versions.js";

/** @typedef {Record<string, string>} Tags */

const boxes = () => findAll(".pick input", HTMLInputElement);
const menus = () => findAll("[data-filter]", HTMLSelectElement);
export const chosenBoxes = () => findAll(".pick input:checked", HTMLInputElement);
/** @type {(box: HTMLInputElement) => Tags} */
const tagsOf = (box) => JSON.parse(box.dataset.tags ?? "");
/** @returns {string[]} */
const transforms = () => findAll("[name='versions[]']:checked", HTMLInputElement).map(get);

/** @returns {Tags[]} The tags of each version that is asked for and is not among the chosen. */
export function joining() {
  const chosen = chosenBoxes();
  const present = new Set(chosen.map((box) => box.dataset.made));
  const photographs = chosen.filter((box) => !box.dataset.made);
  return transforms().flatMap((transform) =>
    photographs
      .filter((box) => !present.has(`${transform} ${box.value}`))
      .map(tagsOf)
      .map((tags) => ({
        ...tags,
        version: `${tags.version}+${transform}`.replace(/^original\+/, ""),
      })),
  );
}

export const tagsInStudy = () => [...chosenBoxes().map(tagsOf), ...joining()];

function filter() {
  const words = find("#filter", HTMLInputElement).value.toLowerCase();
  const wanted = menus().flatMap(({ value }) => value || []);
  for (const box of boxes()) {
    const held = Object.entries(tagsOf(box)).map(([name, value]) => [name, `${name}:${value}`]);
    /** @param {string} tag A name and a value, or only the name for pictures without that tag. */
    const has = (tag) =>
      held.some(([, pair]) => pair === tag) ||
      (tag.endsWith(":") && held.every(([name]) => `${name}:` !== tag));
    const shown = box.dataset.name?.toLowerCase().includes(words) && wanted.every(has);
    box.parentElement?.toggleAttribute("hidden", !shown);
  }
}

export function showPicker() {
  const [chosen, more] = [chosenBoxes().length, joining().length];
  find("#picked", HTMLElement).textContent = `${chosen} chosen`;
  if (!boxes().length) return;
  filter();
  for (const box of boxes()) box.setCustomValidity(chosen ? "" : "Choose a picture.");
  find("#joining", HTMLElement).hidden = !more;
  const versions = more === 1 ? "1 version joins" : `${more} versions join`;
  find("#joining small", HTMLElement).textContent =
    `${versions} the study when you save it. Any that your library lacks are made then.`;
}

/** Tick or untick every picture that the filter shows. @param {boolean} checked */
export function pick(checked) {
  for (const box of findAll(".pick:not([hidden]) input", HTMLInputElement)) box.checked = checked;
}

/** For a template that adds the versions itself. */
export function showPhotographs() {
  for (const option of findAll("[value='version:original']", HTMLOptionElement)) {
    option.selected = true;
  }
}

/** @param {HTMLFormElement} form */
export async function addVersions(form) {
  const pictures = chosenBoxes().map(get);
  const [address, body] = [`${form.dataset.api}/versions`, { pictures, transforms: transforms() }];
  await makeVersions(address, body, find("#joining progress", HTMLProgressElement));
  const { versions } = await send("POST", address, body);
  const fresh = await mainOf(await request(location.href));
  for (const id of ["#filters", "#picker"]) {
    find(id, HTMLElement).replaceChildren(...find(id, HTMLElement, fresh).children);
  }
  fill(form, { pictures: [...new Set([...pictures, ...versions])] });
}
