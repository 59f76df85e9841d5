/** Who is here: someone who comes back to a run, or a newcomer who must consent first. */

/** @import {PlayState} from "./turn.js" */

import { api, Refusal } from "./api.js";
import { ownExit } from "./exits.js";
import { calibrate, checkDevice } from "./fitting.js";
import { forget, hasJoined, note, notes, recall, remember } from "./memory.js";
import { ask, config, show } from "./page.js";

/** Only the browser knows whose a run on an open link is, and a browser can change hands. */
export const openLink = !config.external_id && !config.preview_token && !config.invitation;

/** What the server knows: "joined", or what keeps a newcomer out. @type {string | null} */
const standing = /** @type {any} */ (config).standing;

/** @returns {Promise<PlayState | null>} Their run, if they have one. */
export async function comeBack() {
  const { token } = recall();
  if (standing === "withdrew") throw new Refusal(409, standing);
  if (!token) return standing === "joined" ? enrol() : null;
  const { own, handedOver } = notes();
  note({ handedOver: false });
  if (handedOver) return null;
  api.token = token;
  const state = await api.state();
  if (!openLink || (own && reloaded() && state.state !== "finished")) return state;
  note({ own: false });
  note({ own: (await ask("returning")) === "me" });
  return notes().own ? state : null;
}

function reloaded() {
  const [navigation] = performance.getEntriesByType("navigation");
  return /** @type {PerformanceNavigationTiming} */ (navigation)?.type === "reload";
}

/** The last person's run stays in the browser until the next one has consented. */
export function handOver() {
  note({ own: false, handedOver: true });
  location.reload();
}

/** The card comes before the device check, so that a screen too small for it takes no place. */
export async function join() {
  const { token, joinKey } = recall();
  api.token = "";
  // If the reply to their joining was lost, the last place may be their own.
  if (standing && (token || !joinKey)) throw new Refusal(409, standing);
  if (await tookPartEarlier()) throw new Refusal(409, "took_part");
  await consent();
  if (token) forget();
  await calibrate();
  await checkDevice();
  show("waiting");
  note({ agreedTo: "", own: true });
  if (!config.preview_token) return enrol();
  api.token = config.preview_token;
  remember({ token: api.token });
  return api.state();
}

/** The server knows only ids. Where people take turns at a browser, the visitor is asked. */
async function tookPartEarlier() {
  if (notes().agreedTo || !config.earlier.some(hasJoined)) return false;
  return config.own_device || (await ask("earlier")) === "me";
}

async function consent() {
  while (notes().agreedTo !== config.consent_version) {
    if (notes().declined) await ask(ownExit("no_consent"));
    note({ declined: false });
    const declined = (await ask("consent")) !== "agree";
    note(declined ? { declined } : { agreedTo: config.consent_version });
    // The id may have joined elsewhere since this page was loaded, and then something is stored.
    if (declined && config.external_id) await new Promise(() => location.reload());
  }
}

async function enrol() {
  const joinKey = recall().joinKey ?? crypto.getRandomValues(new Uint32Array(5)).join("-");
  remember({ joinKey });
  const { consent_version, external_id, invitation } = config;
  const who = { external_id, invitation, join_key: joinKey };
  const application = { consent: true, consent_version, ...who, next_sitting: false };
  const { token, withdrawal_link, next } = await api.enrol(application);
  api.token = token;
  remember({ token, withdrawalLink: withdrawal_link });
  if (!withdrawal_link && next.state !== "finished") await ask("elsewhere");
  return next;
}
