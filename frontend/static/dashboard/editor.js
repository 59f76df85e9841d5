/** The study editor: filling the form, and asking the server about the design as it is typed. */

import { draw, send } from "./api.js";
import { tidy } from "./conditions.js";
import { offerContrasts } from "./contrasts.js";
import { addRow, fill, read } from "./fields.js";
import { announce, find, findAll, inTurn, showProblem } from "./page.js";
import { addVersions, chosenBoxes, joining, pick, showPhotographs, showPicker } from "./picker.js";
import { plan, plannedPlaces } from "./planner.js";
import { addReadyQuestions, tidyQuestion } from "./questions.js";
import { offerCodes, showEntryLink } from "./recruiting.js";
import { guard, mayLose } from "./unsaved.js";

const form = find("#editor", HTMLFormElement);
const saved = JSON.parse(form.dataset.protocol ?? "");
const conditions = form.querySelector("#conditions");
const current = () => ({ ...saved, ...read(form) });

/** A name that is still to be typed is no fault of the design. */
function named() {
  const { versions: _, ...protocol } = current();
  return { ...protocol, slug: protocol.slug || "untitled", title: protocol.title || "Untitled" };
}

const consult = inTurn(async () => {
  const protocol = named();
  const outcomes = await Promise.allSettled([check(protocol), conditions && showTile(protocol)]);
  const refused = outcomes.find((outcome) => outcome.status === "rejected");
  showProblem(find("#fault", HTMLElement), refused?.reason);
});

const replan = inTurn(async () => {
  if (!joining().length) return plan(form.dataset.api ?? "", named());
  find("#plan", HTMLElement).hidden = true;
  const fault = new Error("A plan needs the versions. Press “Add them now”, under Pictures.");
  showProblem(find("#plan-fault", HTMLElement), fault);
});

/**
 * Versions that are still to join add cells but no scenes. Contrasts are checked once they have.
 * @param {any} protocol
 */
async function factsOf(protocol) {
  const more = joining().length * protocol.conditions.length;
  const design = more ? { ...protocol, contrasts: [] } : protocol;
  const facts = await send("POST", form.dataset.checks ?? "", design);
  return { ...facts, cells: facts.cells + more };
}

/** @param {any} protocol */
async function check(protocol) {
  /** @type {Record<string, number>} */
  let facts = {};
  try {
    if (protocol.pictures.length) facts = await factsOf(protocol);
  } finally {
    for (const place of findAll("[data-fact]", HTMLElement)) {
      place.textContent = facts[place.dataset.fact ?? ""]?.toLocaleString("en") ?? "–";
    }
    const size = facts.pixel_size ? `A picture pixel will be ${facts.pixel_size}.` : "";
    form.querySelector("#pixel-size")?.replaceChildren(size);
    form.querySelector("#confound")?.toggleAttribute("hidden", !(facts.blocks_per_picture > 1));
  }
}

/** @param {any} protocol */
async function showTile(protocol) {
  const picture = find("#sample-picture", HTMLSelectElement).value;
  const condition = protocol.conditions[find("#sample-condition", HTMLSelectElement).selectedIndex];
  const tile = find("#tile", HTMLImageElement);
  const sample = { ...condition, trials: protocol.trials_per_block };
  if (picture && condition)
    await draw(tile, `${form.dataset.api}/pictures/${picture}/tile.png`, sample);
  tile.hidden = !(picture && condition);
}

/**
 * @param {string} selector
 * @param {HTMLOptionElement[]} options
 * @param {string} [wanted] By default the choice stays, if it is still on offer.
 */
function offer(selector, options, wanted) {
  const menu = find(selector, HTMLSelectElement);
  const value = wanted ?? menu.value;
  menu.replaceChildren(...options);
  menu.disabled = !options.length;
  menu.selectedIndex = Math.max(
    0,
    options.findIndex((option) => option.value === value),
  );
}

/** The tile follows the picture or condition that was touched last. @param {Element} touched */
function offerSamples(touched) {
  const picked = chosenBoxes();
  const names = findAll("[name='conditions[].name']", HTMLInputElement);
  const row = names.findIndex((name) => name.closest(".condition")?.contains(touched));
  const pictures = picked.map((box) => new Option(box.dataset.name, box.value));
  offer("#sample-picture", pictures, picked.find((box) => box === touched)?.value);
  const rows = names.map((name, index) => new Option(name.value, String(index)));
  offer("#sample-condition", rows, row < 0 ? undefined : String(row));
}

/** @param {Element} touched */
function changed(touched = form) {
  findAll(".condition", HTMLElement).forEach(tidy);
  findAll(".question", HTMLElement).forEach(tidyQuestion);
  if (conditions) {
    showPicker();
    offerSamples(touched);
    offerContrasts(current(), touched);
  }
  showEntryLink(current());
  consult();
  replan();
}

/** @param {string} title */
function slugOf(title) {
  const words = title
    .toLowerCase()
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .match(/[a-z0-9]+/g);
  return (words ?? []).join("-").slice(0, 40);
}

/** @param {File} file */
async function load(file) {
  if (!mayLose("The file will replace them.")) return;
  const content = await file
    .arrayBuffer()
    .then((bytes) => JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes)))
    .catch((error) => error);
  if (content instanceof TypeError) return announce(`Save ${file.name} as UTF-8, and try again.`);
  if (!Array.isArray(content?.pictures)) return announce(`${file.name} is not a study file.`);
  const notice = find("#loaded", HTMLElement);
  notice.hidden = false;
  const protocol = await send("POST", `${form.dataset.api}/study-files`, content).catch((error) => {
    notice.textContent = `${file.name} was not loaded. ${error.message}`;
  });
  if (!protocol) return;
  const { published: _, ...fields } = protocol;
  form.reset();
  fill(form, saved);
  const unknown = fill(form, fields);
  offerCodes();
  for (const choice of findAll("[name=template]", HTMLInputElement)) choice.checked = false;
  notice.textContent = `Loaded ${file.name}.`;
  if (unknown.length) notice.append(` Not found here, and left out: ${unknown.join(", ")}.`);
  changed();
}

/** The template that is chosen, and the conditions as it left them. */
const applied = () => ({
  choice: findAll("[name=template]", HTMLInputElement).find((choice) => choice.checked),
  conditions: JSON.stringify(current().conditions),
});

/** These suit any design, so they stay as the researcher left them, unless a template set them. */
const OWN = ["catch_trials", "exclude_cheats", "closeup", "abandon_minutes"];

/** @param {HTMLInputElement} choice */
function applyTemplate(choice) {
  const edited = applied().conditions !== template.conditions;
  if (edited && !mayLose("The template will replace your conditions.")) {
    choice.checked = false;
    if (template.choice) template.choice.checked = true;
    return;
  }
  // Whatever any template sets goes back to its default first.
  const designs = findAll("[name=template]", HTMLInputElement).map(designOf);
  const last = template.choice ? designOf(template.choice) : {};
  const keys = designs.flatMap(Object.keys).filter((key) => key in last || !OWN.includes(key));
  const defaults = keys.map((key) => [key, saved[key]]);
  fill(form, { ...Object.fromEntries(defaults), ...designOf(choice) });
  findAll(".condition", HTMLElement).forEach(tidy);
  if (designOf(choice).versions) showPhotographs();
  template = applied();
}

/** @param {HTMLElement} choice */
const designOf = (choice) => JSON.parse(choice.dataset.design ?? "");

let suggested = "";

/** @param {HTMLInputElement} field */
function respond(field) {
  if (field.id === "load" && field.files?.length) {
    load(field.files[0]).finally(() => Object.assign(field, { value: "" }));
  } else if (field.name === "template") {
    applyTemplate(field);
  } else if (field.name === "recruiter.kind") {
    offerCodes();
  } else if (field.id === "title" && current().slug === suggested) {
    suggested = slugOf(field.value);
    fill(form, { slug: suggested });
  }
}

document.addEventListener("input", ({ target }) => {
  if (target instanceof HTMLInputElement) respond(target);
  if (target instanceof Element) changed(target);
});

find("#planner", HTMLElement).addEventListener("toggle", replan);

form.addEventListener("click", (event) => {
  const target = event.target instanceof Element && event.target.closest("button");
  if (!(target && target.type === "button")) return;
  if (target.id === "add-condition" && conditions) {
    const name = find("input", HTMLInputElement, addRow(conditions));
    name.value = `condition ${current().conditions.length}`;
    name.focus();
  } else if (target.id === "add-contrast") {
    find("select", HTMLElement, addRow(find("#contrasts", HTMLElement))).focus();
  } else if (target.id === "add-question") {
    find("input", HTMLElement, addRow(find("#questions", HTMLElement))).focus();
  } else if (target.id === "add-ready") {
    addReadyQuestions(target, current().questions);
  } else if (target.dataset.remove) {
    target.closest("[data-list] > *")?.remove();
    find(`#${target.dataset.remove}`, HTMLElement).focus();
  } else if (target.id === "add-versions") {
    addVersions(form).then(
      () => changed(),
      (error) => announce(error.message),
    );
  } else if (target.id === "fill-places") {
    fill(form, { max_participants: plannedPlaces() });
    announce(`Places set to ${plannedPlaces()}. Save the study to keep them.`);
  } else if (target.dataset.pick) {
    pick(target.dataset.pick === "all");
  }
  changed(document.activeElement ?? form);
});

// The browser cannot point at a wrong field that is folded away.
form.addEventListener(
  "invalid",
  ({ target }) => target instanceof Element && target.closest("details")?.setAttribute("open", ""),
  { capture: true },
);

// Enter in the filter must not create the study.
form.querySelector("#filter")?.addEventListener("keydown", (event) => {
  if (event instanceof KeyboardEvent && event.key === "Enter") event.preventDefault();
});

fill(form, saved);
changed();
let template = applied();
guard();
