/** Guarding the editor's unsaved work: from ways out of the page, and from a colleague's save. */

import { request } from "./api.js";
import { dropEdits, edits, settle } from "./fields.js";
import { find } from "./page.js";

const form = find("#editor", HTMLFormElement);
const clash = find("#clash", HTMLElement);
let left = false;
/** @type {string[]} */
let clashing = [];

const unsaved = () => !left && Object.keys(edits(form)).length > 0;

/** Whether to go on with something that would lose edits. @param {string} consequence */
export function mayLose(consequence) {
  return !unsaved() || confirm(`You have unsaved changes. ${consequence} Go on?`);
}

/** From here on, whatever differs in the form is an edit. */
export function guard() {
  settle(form);
  addEventListener("beforeunload", (event) => unsaved() && event.preventDefault());
}

function leave() {
  left = true;
}
document.addEventListener("leaving", leave);
addEventListener("pagehide", leave);

document.addEventListener("click", (event) => {
  const wayOut = event.target instanceof Element && event.target.closest("[data-unsaved]");
  const inDialog = event.target instanceof Element && event.target.closest("[popover]");
  if (!(wayOut instanceof HTMLElement) || inDialog) return;
  if (!mayLose(wayOut.dataset.unsaved ?? "")) event.preventDefault();
});

form.addEventListener("refused", (event) => {
  const refusal = event instanceof CustomEvent ? event.detail : {};
  clash.hidden = refusal.cause !== 412;
  clashing = Object.keys(refusal.fields ?? {});
});

find("#yield", HTMLElement).addEventListener("click", () => {
  dropEdits(form, clashing);
  form.requestSubmit();
});

// Should the edition not arrive, the save is refused again, and says why.
find("#overwrite", HTMLElement).addEventListener("click", async () => {
  const address = new URL(form.action);
  const study = await request(address.pathname).then(
    (reply) => reply.json(),
    () => null,
  );
  if (study) address.searchParams.set("edition", study.edition);
  form.action = address.href;
  form.requestSubmit();
});
