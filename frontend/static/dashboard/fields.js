/**
 * Between a form's controls and the JSON that the API takes.
 *
 * A control's name is its path, as in `recruiter.kind`. Checkboxes named `pictures[]` make a list
 * of their values, and rows of controls named like `conditions[].fill` make a list of objects. Each
 * list lies inside an element whose `data-list` names it. Disabled controls are left out, and so is
 * a textarea left as it came. A menu marked `data-open` takes a value that it did not offer, and
 * a textarea marked `data-lines` shows a list, which goes back as text.
 */

import { find, findAll } from "./page.js";
import { patchBetween } from "./patch.js";

/** @typedef {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} Control */
/** @typedef {Record<string, any>} Values */

/** @param {ParentNode} within */
function controls(within) {
  return /** @type {Control[]} */ ([
    ...within.querySelectorAll(":is(input,select,textarea)[name]"),
  ]);
}

/** Fifteen digits drop the noise that scaling by 100 adds. @param {number} number */
const tidy = (number) => Number(number.toPrecision(15));

/** @param {Control} control */
export function get(control) {
  if ("json" in control.dataset) return JSON.parse(control.value);
  if (control.type === "checkbox") return control.matches(":checked");
  if (control.value === "" && (control.type === "number" || "nullable" in control.dataset)) {
    return null;
  }
  if ("percent" in control.dataset) return tidy(Number(control.value) / 100);
  return control.type === "number" ? Number(control.value) : control.value;
}

/**
 * @param {Control} control
 * @param {any} value
 */
function set(control, value) {
  if (control instanceof HTMLInputElement && ["checkbox", "radio"].includes(control.type)) {
    control.checked = value === (control.type === "radio" ? control.value : true);
  } else if ("lines" in control.dataset && Array.isArray(value)) {
    control.value = value.map((line) => [line].flat().join("\t")).join("\n");
  } else {
    if (value && "open" in control.dataset) control.append(new Option(value, value));
    control.value = "percent" in control.dataset ? tidy(value * 100) : (value ?? "");
  }
}

/** @param {Control} control */
function speaks(control) {
  if (control.disabled) return false;
  if (control instanceof HTMLTextAreaElement) return control.value !== control.defaultValue;
  return control.matches(':checked, :not([type="radio"], [name$="[]"])');
}

/** @type {WeakMap<HTMLFormElement, Values>} */
const settled = new WeakMap();

/** Take the form as it stands for what is stored. @param {HTMLFormElement} form */
export const settle = (form) => settled.set(form, read(form));

/** What has changed since then. @param {HTMLFormElement} form */
export const edits = (form) => patchBetween(settled.get(form) ?? {}, read(form));

/**
 * Take the fields at these paths, as in `texts.consent`, for unedited.
 * @param {HTMLFormElement} form
 * @param {string[]} paths
 */
export function dropEdits(form, paths) {
  for (const path of paths) {
    const steps = path.split(".");
    const key = steps.pop() ?? "";
    /** @param {Values} values */
    const parent = (values) => steps.reduce((within, step) => descend(within, step, key), values);
    parent(settled.get(form) ?? {})[key] = parent(read(form))[key];
  }
}

/** A PATCH holds only the edits, so that it undoes nobody else's. @param {HTMLFormElement} form */
export function toSend(form) {
  return form.dataset.method === "PATCH" && settled.has(form) ? edits(form) : read(form);
}

/** @param {HTMLElement} form */
export function read(form) {
  /** @type {Values} */
  const values = {};
  for (const list of findAll("[data-list]", HTMLElement, form))
    values[list.dataset.list ?? ""] = [];
  for (const control of controls(form)) {
    const path = control.name.split(".");
    const key = path.pop() ?? "";
    let parent = values;
    for (const step of path) parent = descend(parent, step, key);
    if (!speaks(control)) continue;
    if (key.endsWith("[]")) parent[key.slice(0, -2)].push(get(control));
    else parent[key] = get(control);
  }
  return values;
}

/**
 * The object at `step` in which `key` goes. In a list, a repeated key starts the next object.
 * @param {Values} parent
 * @param {string} step
 * @param {string} key
 * @returns {Values}
 */
function descend(parent, step, key) {
  if (!step.endsWith("[]")) {
    parent[step] ??= {};
    return parent[step];
  }
  const list = parent[step.slice(0, -2)];
  if (!list.length || key in list.at(-1)) list.push({});
  return list.at(-1);
}

/**
 * Put values into the controls, and give the names of those that have no control.
 * @param {ParentNode} within
 * @param {Values} values
 * @returns {string[]}
 */
export function fill(within, values, prefix = "") {
  return Object.entries(values).flatMap(([key, value]) => {
    const name = prefix + key;
    const list = within.querySelector(`[data-list="${CSS.escape(name)}"]`);
    if (list && Array.isArray(value)) return fillList(list, name, value);
    if (value?.constructor === Object) return fill(within, value, `${name}.`);
    const named = controls(within).filter((control) => control.name === name);
    for (const control of named) set(control, value);
    return named.length ? [] : [name];
  });
}

/**
 * @param {Element} list
 * @param {string} name
 * @param {any[]} items
 */
function fillList(list, name, items) {
  const template = list.querySelector("template");
  if (template) {
    list.replaceChildren(template);
    return items.flatMap((item) => fill(addRow(list), item, `${name}[].`));
  }
  const boxes = new Map(controls(list).map((box) => [get(box), box]));
  for (const [value, box] of boxes) set(box, items.includes(value));
  // The order is part of the value, so the chosen ones move to the front.
  list.prepend(...items.flatMap((item) => boxes.get(item)?.parentElement ?? []));
  return items.filter((item) => !boxes.has(item)).map((item) => `${name} ${item}`);
}

/** @param {Element} list */
export function addRow(list) {
  const { content } = find("template", HTMLTemplateElement, list);
  return list.appendChild(find("*", HTMLElement, document.importNode(content, true)));
}
