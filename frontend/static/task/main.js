/** A participant's way through a study, from their arrival to an exit. */

/** @import {Finished, Playing} from "./turn.js" */

import { api, Refusal } from "./api.js";
import { comeBack, handOver, join, openLink } from "./arriving.js";
import { playBlocks } from "./blocks.js";
import { compare } from "./debrief.js";
import { codeWanted, exits, ownExit, withExit } from "./exits.js";
import { calibrate } from "./fitting.js";
import "./kiosk.js";
import { forget, recall } from "./memory.js";
import { ask, find, offerWithdrawal, show } from "./page.js";
import { askAfter, askBefore } from "./questions.js";
import { runner } from "./runner.js";
import { nextSitting } from "./sittings.js";

async function run() {
  document.body.classList.toggle("open-link", openLink);
  const known = await comeBack();
  let state = known ?? (await join());
  const { withdrawalLink } = recall();
  offerWithdrawal(withdrawalLink);
  find("#no-link").hidden = withdrawalLink !== null;
  let resumed = state.state === "playing" && (Boolean(known) || begun(state));
  for (;;) {
    const playing = state.state !== "finished";
    if (playing) await calibrate().then(askBefore);
    const end = await playBlocks(state, resumed);
    if (!end.sittings_done) return finish(end);
    [state, resumed] = [await nextSitting(end, playing), false];
  }
}

/** @param {Playing} state */
function begun({ trial }) {
  return trial.number > 1 || trial.wrong.length > 0;
}

/** @param {Finished} state */
async function finish({ exit, debrief }) {
  if (exit.reason === "finished") await askAfter();
  if (debrief) compare(debrief);
  const screens = { finished: "finished", device: "failed-display", practice: "failed-practice" };
  return ask(withExit(screens[exit.reason], exit)).then(handOver);
}

async function leave() {
  const exit = await codeWanted();
  show("waiting");
  show(withExit("left", await api.leave(exit)));
}

/** @param {string} cause */
function turnAway(cause) {
  if (!recall().token || cause === "withdrew") forget();
  if (cause === "left" && exits.left) show(withExit("left", exits.left));
  else if (cause in exits) show(ownExit(cause));
  else if (["withdrew", "bad_link"].includes(cause)) show(cause.replace("_", "-"));
  // The id has joined or left in another browser since this page was loaded.
  else location.reload();
}

/** On an open link the dead token stays, since nothing else would tell them what happened. */
async function gone() {
  if (!openLink) forget();
  offerWithdrawal(null);
  find("#no-link").hidden = true;
  await ask("gone");
  handOver();
}

/** @param {unknown} error */
async function stop(error) {
  const refusal = error instanceof Refusal ? error : null;
  runner.view.clear();
  if (refusal?.status === 401) return gone();
  if (refusal?.cause) return turnAway(`${refusal.cause}`);
  ask(refusal?.status === 412 ? "changed" : ownExit("fault")).then(() => location.reload());
  if (!refusal) throw error;
}

run().catch(stop);
leave().catch(stop);
