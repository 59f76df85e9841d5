/** A participant's way through a study, from consent to an exit. */

/** @import {Debrief, Finished, Playing, PlayState} from "./turn.js" */

import { Api, Refusal } from "./api.js";
import { ownExit, withExit } from "./exits.js";
import { onReshape, scaleFor } from "./layout.js";
import { checkComprehension, teachIfNew } from "./lessons.js";
import { forget, recall, remember } from "./memory.js";
import { checkDisplay, measureCard } from "./onboarding.js";
import { watchOutage } from "./outage.js";
import { ask, config, find, offerWithdrawal, say, show, wording, write } from "./page.js";
import { BlockRunner } from "./runner.js";
import { begin, signed } from "./turn.js";

const api = new Api(config.api, watchOutage);
const runner = new BlockRunner();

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

async function calibrate() {
  if (!config.pixel_mm) return;
  if (!recall().pixelsPerMm) remember({ pixelsPerMm: await measureCard() });
  runner.view.pixelsPerMm = recall().pixelsPerMm;
}

async function checkDevice() {
  const fits = () => scaleFor(config.size, runner.view.pixelsPerMm);
  const enlarged = new Promise((resolve) => {
    onReshape(() => document.body.dataset.showing === "device" && fits() && resolve(""));
  });
  while (!fits()) {
    find("#device [value=card]").hidden = !config.pixel_mm;
    if (await Promise.race([enlarged, ask(ownExit("device"))])) {
      remember({ pixelsPerMm: 0 });
      await calibrate();
    }
  }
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

/**
 * Whatever must come before a block: the checks, and the lesson of a game that is new.
 *
 * @type {(state: PlayState) => Promise<Playing | Finished>}
 */
async function prepare(state) {
  const checked = state.state === "onboarding";
  while (state.state === "onboarding") {
    const { check, attempt } = state;
    const passed = await (check === "display"
      ? checkDisplay(attempt)
      : checkComprehension(runner, attempt));
    show("waiting");
    state = await api.report({ check, attempt, passed });
  }
  if (state.state === "finished") return state;
  const { tile } = begin(state);
  if ((await teachIfNew(runner, tile.blockGame ?? tile)) || checked) await ask("ready");
  return state;
}

/** @type {(first: PlayState, resumed: boolean) => Promise<Finished>} */
async function playBlocks(first, resumed) {
  let state = await prepare(first);
  while (state.state === "playing") {
    const next = await runner.play({
      start: state,
      size: config.size,
      referee: (guess, { elapsed_ms, display }) => {
        const facts = { elapsed_ms, display: { ...display, resumed } };
        resumed = false;
        return api.guess(guess, facts);
      },
      caption: ({ trial, tile }, input) => ({
        title: wording(tile)("progress", { number: trial.number, block: trial.block }),
        done: (trial.number - 1) / config.trials,
        hint: wording(tile)(`hint_${input}`),
      }),
    });
    if (next.state === "playing") await rest(next);
    state = await prepare(next);
  }
  return state;
}

/** @param {Playing} next */
async function rest({ trial }) {
  const done = trial.number - 1;
  const values = { block: trial.block - 1, done, left: config.trials - done };
  write(find("#break-progress"), say("break_progress", values));
  find("#break progress").setAttribute("value", `${done / config.trials}`);
  await ask("break");
}

/** @param {Finished} state */
function finish({ exit, debrief }) {
  if (debrief) compare(debrief);
  const screens = { finished: "finished", device: "failed-display", practice: "failed-practice" };
  show(withExit(screens[exit.reason], exit));
}

/** @param {Debrief} debrief */
function compare(debrief) {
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
