/** The library: filtering it, selecting pictures for the forms that act on them, and tag sheets. */

import { request } from "./api.js";
import { announce, find, findAll, showProblem } from "./page.js";
import { redraw } from "./redraw.js";

const library = find("#library", HTMLElement);
const boxes = () => findAll(".pick input", HTMLInputElement);
/** @returns {number[]} The pictures that pass the filter, on every page. */
const matching = () => JSON.parse(library.dataset.matching ?? "");
/** @type {Set<number>} */
let selected = new Set();
/** @type {HTMLInputElement | undefined} */
let lastTicked;

/** A picture that the filter hides is dropped, so that nothing unseen is changed. */
function showSelection() {
  selected = new Set(matching().filter((id) => selected.has(id)));
  for (const box of boxes()) box.checked = selected.has(Number(box.value));
  for (const field of findAll("[name=pictures]", HTMLInputElement)) {
    field.value = JSON.stringify([...selected].reverse());
  }
  const count = selected.size ? [`${selected.size.toLocaleString("en")} selected`] : [];
  library.querySelector("#selected")?.replaceChildren(...count);
}

/**
 * @param {HTMLInputElement} box
 * @param {boolean} fromLast Also those between it and the one before, as with Shift in a file list.
 */
function tick(box, fromLast) {
  const all = boxes();
  const ends = [box, fromLast && lastTicked?.isConnected ? lastTicked : box];
  const [first, last] = ends.map((end) => all.indexOf(end)).sort((a, b) => a - b);
  for (const each of all.slice(first, last + 1)) {
    selected[box.checked ? "add" : "delete"](Number(each.value));
  }
  lastTicked = box;
}

function filter() {
  const tags = findAll("[data-filter]", HTMLSelectElement).map(({ value }) => ["tag", value]);
  const query = [["name", find("#filter", HTMLInputElement).value], ...tags];
  history.replaceState(null, "", `?${new URLSearchParams(query.filter(([, value]) => value))}`);
  return redraw();
}

/** @param {HTMLInputElement} chooser */
async function sendSheet(chooser) {
  const [body] = chooser.files ?? [];
  if (!body) return;
  const reply = await request(chooser.dataset.address ?? "", { method: "POST", body });
  const { changed } = await reply.json();
  await redraw();
  announce(`Tags changed on ${changed.length} ${changed.length === 1 ? "picture" : "pictures"}`);
}

library.addEventListener("click", ({ target, shiftKey }) => {
  if (target instanceof HTMLInputElement && target.matches(".pick input")) tick(target, shiftKey);
  else if (target instanceof HTMLElement && target.dataset.select) {
    const page = boxes().map((box) => Number(box.value));
    selected = new Set({ all: matching(), page }[target.dataset.select]);
  } else return;
  showSelection();
});

library.addEventListener("input", async ({ target }) => {
  if (!(target instanceof HTMLElement)) return;
  if (target.closest("#filters")) await filter().catch((error) => announce(error.message));
  if (!(target instanceof HTMLInputElement && target.id === "sheet")) return;
  const fault = await sendSheet(target).catch((error) => error);
  showProblem(find("#sheet-problem", HTMLElement), fault);
  target.value = "";
});

new MutationObserver(showSelection).observe(library, { attributeFilter: ["data-matching"] });
