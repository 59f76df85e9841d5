/** Follows unfinished work until it ends, and ticks or clears a whole list of pictures. */

import { findAll, showProblem } from "../dashboard/page.js";
import { redraw } from "../dashboard/redraw.js";
import "../report/saving.js";

const PAUSE_MS = 1000;

/** @param {Error} error */
function explain({ cause, message }) {
  return Error(cause === 404 ? "This has been deleted." : `${message} Trying again.`);
}

async function follow() {
  const offline = document.querySelector("#offline");
  if (offline && !document.hidden) {
    await redraw().then(
      () => showProblem(offline),
      (error) => showProblem(offline, explain(error)),
    );
  }
  setTimeout(follow, PAUSE_MS);
}

setTimeout(follow, PAUSE_MS);

document.addEventListener("click", ({ target }) => {
  if (!(target instanceof HTMLElement && target.dataset.choose)) return;
  for (const box of findAll('[name="pictures[]"]', HTMLInputElement))
    box.checked = target.dataset.choose === "all";
});
