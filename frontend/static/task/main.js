/** A participant's way through a study, from consent to an exit. */

/** @import {Finished, Playing} from "./turn.js" */

import { api, Refusal } from "./api.js";
import { playBlocks } from "./blocks.js";
import { compare } from "./debrief.js";
import { ownExit, withExit } from "./exits.js";
import { calibrate, checkDevice } from "./fitting.js";
import { forget, recall, remember } from "./memory.js";
import { ask, config, offerWithdrawal, show } from "./page.js";
import { runner } from "./runner.js";

async function run() {
  const returning = Boolean(recall().token);
  const admitted = returning ? null : await join();
  api.token = recall().token ?? "";
  offerWithdrawal(recall().withdrawalLink);
  const state = admitted ?? (await api.state());
  if (state.state !== "finished") await calibrate();
  const resumed = state.state === "playing" && (returning || begun(state));
  finish(await playBlocks(state, resumed));
}

/** @param {Playing} state */
function begun({ trial }) {
  return trial.number > 1 || trial.wrong.length > 0;
}

/** The card comes before the device check, so that a screen too small for it takes no place. */
async function join() {
  while ((await ask("consent")) !== "agree") {
    await ask(ownExit("no_consent"));
  }
  await calibrate();
  await checkDevice();
  show("waiting");
  if (!config.preview_token) return enrol();
  remember({ token: config.preview_token });
  return null;
}

async function enrol() {
  const joinKey = recall().joinKey ?? crypto.getRandomValues(new Uint32Array(5)).join("-");
  remember({ joinKey });
  const { slug, consent_version, external_id } = config;
  const body = { consent: true, consent_version, external_id, join_key: joinKey };
  const { token, withdrawal_link, next } = await api.enrol(slug, body);
  remember({ token, withdrawalLink: withdrawal_link });
  return next;
}

/** @param {Finished} state */
function finish({ exit, debrief }) {
  if (debrief) compare(debrief);
  const screens = { finished: "finished", device: "failed-display", practice: "failed-practice" };
  show(withExit(screens[exit.reason], exit));
}

/** @param {unknown} error */
async function stop(error) {
  const status = error instanceof Refusal ? error.status : null;
  runner.view.clear();
  if (status === 401) {
    forget();
    offerWithdrawal(null);
    show("gone");
  } else if (status === 412) {
    await ask("changed");
    location.reload();
  } else if (status === 409 && !api.token) {
    show(ownExit("full"));
  } else {
    show(ownExit("fault"));
    if (!status) throw error;
  }
}

run().catch(stop);
