/** The editor's entry link and completion codes follow the chosen recruiter. */

import { find, findAll } from "./page.js";

const exits = find("#exits", HTMLDetailsElement);
/** @param {string} selector */
const input = (selector) => find(selector, HTMLInputElement);
const chosen = () => input("[name='recruiter.kind']:checked");

/** @param {Record<string, any>} protocol */
export function showEntryLink({ slug, recruiter }) {
  const { link = "", parameter = "" } = chosen().dataset;
  input("[name='recruiter.parameter']").placeholder = parameter || "none";
  input("#entry-link").value = link
    .replace("{slug}", slug || "…")
    .replace("{id}", recruiter.parameter ?? parameter);
}

/** Fill empty boxes with the codes that the server drew. Connect knows only codes of its own. */
export function offerCodes() {
  const drawn = new RegExp(exits.dataset.pattern ?? "");
  for (const box of findAll("[data-drawn]", HTMLInputElement, exits)) {
    if (chosen().value !== "connect") box.value ||= box.dataset.drawn ?? "";
    else if (drawn.test(box.value)) box.value = "";
  }
  exits.open = chosen().value !== "open";
}
