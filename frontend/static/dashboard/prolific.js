/**
 * The Prolific tab. Its forms are sent with the token, and their replies are stored nowhere, so
 * they are shown from here: in each `data-fact`, and by hiding each `data-if` that is empty.
 */

import { send } from "./api.js";
import { read } from "./fields.js";
import { announce, find, findAll, showProblem } from "./page.js";
import { redraw } from "./redraw.js";

/** @typedef {Record<string, any>} Values */

/** @type {WeakMap<Element, Values>} What was sent for the cost that a dialog shows. */
const costed = new WeakMap();

/** @type {(form: HTMLFormElement, token: string) => Promise<void>} */
async function submit(form, token) {
  const body = { ...costed.get(form), ...read(form) };
  const reply = await send("POST", form.action, { ...body, token });
  const { shows, next, done } = form.dataset;
  const dialog = form.closest("[popover]");
  if (dialog instanceof HTMLElement) dialog.hidePopover();
  // An approval makes the comparison old.
  if (dialog?.id === "approve") find("#comparison", HTMLElement).hidden = true;
  if (done) announce(done);
  if (!shows) return;
  const place = find(`#${shows}`, HTMLElement);
  if (place.popover) openSecondStep(place, body, next);
  show(place, reply.rows ? compared(place, reply) : reply);
}

/**
 * @param {HTMLElement} dialog
 * @param {Values} body
 * @param {string} [address]
 */
function openSecondStep(dialog, body, address) {
  const form = find("form", HTMLFormElement, dialog);
  form.reset();
  showProblem(form.querySelector(".problem"));
  costed.set(form, body);
  if (address) form.action = address;
  dialog.showPopover();
}

/**
 * @param {HTMLElement} place
 * @param {Values} facts
 */
function show(place, facts) {
  const text = (name = "") => [facts[name]].flat().join(" ");
  for (const one of findAll("[data-fact]", HTMLElement, place)) {
    if (one instanceof HTMLInputElement) one.value = text(one.dataset.fact);
    else one.textContent = text(one.dataset.fact);
  }
  for (const one of findAll("[data-if]", HTMLElement, place)) {
    one.hidden = ["", "0", "false"].includes(text(one.dataset.if));
  }
  place.hidden = place.id === "made" && !facts.warnings.length;
}

/**
 * Fill the tables of a comparison, and give its counts.
 * @param {HTMLElement} place
 * @param {Values} reply
 */
function compared(place, { rows, excluded, restored, ...others }) {
  /** @type {(finding?: string) => Values[]} */
  const found = (finding) => rows.filter((/** @type {Values} */ row) => row.finding === finding);
  for (const section of findAll("[data-finding]", HTMLElement, place)) {
    const theirs = found(section.dataset.finding);
    section.hidden = !theirs.length;
    const lines = theirs.map((row) => lineOf(row, place.dataset.participants));
    find("tbody", HTMLElement, section).replaceChildren(...lines);
  }
  const [waiting, agreed] = [found("to_approve"), found("agreed")];
  return {
    ...others,
    submissions: JSON.stringify(waiting.map((row) => row.submission)),
    waiting: waiting.length,
    agreed: agreed.length,
    doubtful: rows.length - waiting.length - agreed.length,
    excluded: excluded.length,
    restored: restored.length,
  };
}

/**
 * @param {Values} row
 * @param {string} [participants] Their pages' address.
 */
function lineOf({ prolific_id, status, code, participant, stage, solved_trials }, participants) {
  const line = document.createElement("tr");
  const link = { href: `${participants}/${participant}`, text: `Participant ${participant}` };
  const run = Object.assign(document.createElement("a"), link);
  const trials = `${solved_trials} ${solved_trials === 1 ? "trial" : "trials"}`;
  const here = participant ? [run, `, ${stage.replace("_", " ")}, ${trials}`] : ["no run"];
  line.insertCell().append(prolific_id);
  line.insertCell().append(status?.toLowerCase() ?? "no submission", code ? `, code ${code}` : "");
  line.insertCell().append(...here);
  return line;
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!(form instanceof HTMLFormElement && "prolific" in form.dataset)) return;
  event.preventDefault();
  if (form.ariaBusy) return;
  const [place, token] = [form.querySelector(".problem"), find("#token", HTMLInputElement)];
  if (!token.value) {
    token.focus();
    return showProblem(place, new Error("Paste your Prolific token first."));
  }
  form.ariaBusy = "true";
  showProblem(place);
  await submit(form, token.value).catch((error) => showProblem(place, error));
  // Also after a failure, which can leave a payment's outcome unknown.
  await redraw().catch(() => {});
  form.ariaBusy = null;
});
