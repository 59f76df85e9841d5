/** The editor's entry link, completion codes and return links follow the chosen recruiter. */

import { find, findAll } from "./page.js";

const exits = find("#exits", HTMLDetailsElement);
/** @param {string} selector */
const input = (selector) => find(selector, HTMLInputElement);
const chosen = () => input("[name='recruiter.kind']:checked");
const boxes = findAll("[name^='recruiter.exits.']", HTMLInputElement, exits);
/** What the boxes held for each recruiter, should the researcher go back. @type {Map<string, string[]>} */
const held = new Map();
let shown = "";

/** @param {Record<string, any>} protocol */
export function showEntryLink({ slug, recruiter }) {
  shown = chosen().value;
  held.set(
    shown,
    boxes.map((box) => box.value),
  );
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

// As on the server, a new recruiter takes over no link, and Connect shares no codes.
find("#recruiters", HTMLElement).addEventListener("input", () => {
  const sharesCodes = ![shown, chosen().value].includes("connect");
  boxes.forEach((box, place) => {
    const inherited = sharesCodes && box.name.endsWith(".code") ? box.value : "";
    box.value = held.get(chosen().value)?.[place] ?? inherited;
  });
});
