/** A finisher's score, beside the machine's. */

/** @import {Debrief} from "./turn.js" */

import { api, persist } from "./api.js";
import { find, say, write } from "./page.js";
import { signed } from "./turn.js";

/** @param {Debrief} debrief */
export function compare(debrief) {
  const { trials, first_guesses, mean_guesses } = debrief;
  const { machine_first_guesses, machine_mean_guesses } = debrief;
  const rows = {
    you: [first_guesses, mean_guesses],
    machine: [machine_first_guesses, machine_mean_guesses],
  };
  for (const [who, [count, mean]] of Object.entries(rows)) {
    write(find(`#${who} .first`), say("debrief_count", { count, scored: trials }));
    write(find(`#${who} .mean`), mean.toFixed(2));
  }
  const lead = Number(machine_mean_guesses.toFixed(2)) - Number(mean_guesses.toFixed(2));
  const outcome = ["debrief_behind", "debrief_level", "debrief_ahead"][Math.sign(lead) + 1];
  write(find("#outcome"), say(outcome));
  write(find("#points"), say("debrief_points", { points: signed(debrief.points ?? 0) }));
  find("#points").hidden = debrief.points === null;
  find("#debrief").hidden = false;
  showEntropies();
}

/** The server words them. The code is on the screen already, so a failure here raises no alarm. */
async function showEntropies() {
  const place = find("#entropies");
  const request = { headers: { Authorization: `Bearer ${api.token}` } };
  const reply = await persist(`${api.root}/play/debrief`, request).catch(() => null);
  if (!reply) return;
  const pressed = place.contains(document.activeElement);
  place.innerHTML = reply.html;
  const again = place.querySelector("button");
  if (!again) return;
  if (pressed) again.focus();
  again.onclick = (event) => {
    // To the screen, any click on a button would be its answer.
    event.stopPropagation();
    showEntropies();
  };
}
