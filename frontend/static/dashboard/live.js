/** Keeps the live view current while it can be seen, and says so when it is not. */

import { find, showProblem } from "./page.js";
import { redraw } from "./redraw.js";

const PAUSE_MS = Number(document.body.dataset.pauseMs ?? 1000);
const offline = find("#offline", HTMLElement);

/** @param {Error} error */
function warn({ cause, message }) {
  const gone = "This study has been deleted or renamed, or is no longer shared with you.";
  showProblem(offline, Error(cause === 404 ? gone : `${message} What you see may be out of date.`));
  document.body.classList.toggle("gone", cause === 404);
}

function resume() {
  showProblem(offline);
  document.body.classList.remove("gone");
}

async function follow() {
  if (!document.hidden) await redraw().then(resume, warn);
  setTimeout(follow, PAUSE_MS);
}

setTimeout(follow, PAUSE_MS);
