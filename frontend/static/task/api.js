/** The participants' REST routes. Every call is safe to repeat, and is repeated until answered. */

/** @import {Exit, Guess, PlayState, Verdict} from "./turn.js" */

import { sleep } from "./clock.js";
import { readTile } from "./games.js";
import { addToPast, past } from "./memory.js";
import { watchOutage } from "./outage.js";
import { config } from "./page.js";

const STUDY = `/studies/${config.slug}`;
const TIMEOUT_MS = 20_000;
const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 5000;

/** An answer that asking again would not change. */
export class Refusal extends Error {
  /**
   * @param {number} status
   * @param {string} [cause]
   */
  constructor(status, cause) {
    super(`The server answered ${status}`, { cause });
    this.status = status;
  }
}

class Api {
  token = "";

  /**
   * @param {string} root
   * @param {typeof watchOutage} onWait Called as a call starts; what it returns, as the call ends.
   */
  constructor(root, onWait) {
    this.root = root;
    this.onWait = onWait;
  }

  /**
   * @param {object} application
   * @returns {Promise<{token: string, withdrawal_link: ?string, next: PlayState}>}
   */
  async enrol(application) {
    const browser = { seen: past("scenes"), shared_browser: past("studies").includes(config.slug) };
    const reply = await this.call(`${STUDY}/participants`, { ...application, ...browser });
    addToPast("studies", [config.slug]);
    return withNext(reply);
  }

  /** @type {(exit: string) => Promise<Exit>} */
  leave(exit) {
    return this.call(`${STUDY}/departures`, { exit, external_id: config.external_id });
  }

  async state() {
    return decoded(await this.call("/play"));
  }

  async nextSitting() {
    return decoded(await this.call("/play/sittings", {}));
  }

  /** @param {{check: string, attempt: number, passed: boolean}} result */
  async report(result) {
    return decoded(await this.call("/play/checks", { ...result, seen: past("scenes") }));
  }

  /**
   * Another tab may have played on. Then the guess is `overtaken`: it was neither stored nor
   * judged, and the verdict carries the run's present state, tile and all.
   *
   * @param {Guess} guess
   * @param {object} facts What is recorded with the guess.
   * @returns {Promise<Verdict & {overtaken?: boolean}>}
   */
  async guess(guess, facts) {
    try {
      return withNext(await this.call("/play/guesses", { ...guess, ...facts }));
    } catch (error) {
      if (!(error instanceof Refusal && error.status === 409)) throw error;
      return { correct: false, overtaken: true, next: await this.state() };
    }
  }

  /** @type {(path: string, body?: object) => Promise<any>} */
  async call(path, body) {
    const request = {
      method: body ? "POST" : "GET",
      body: JSON.stringify(body),
      headers: {
        ...(body && { "Content-Type": "application/json" }),
        ...(this.token && { Authorization: `Bearer ${this.token}` }),
      },
    };
    return persist(this.root + path, request).finally(this.onWait());
  }
}

export const api = new Api(config.api, watchOutage);

/** @type {(url: string, request: RequestInit) => Promise<any>} */
export async function persist(url, request) {
  for (let pause = FIRST_PAUSE_MS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
    const { reply, retryAfterMs = 0 } = await send(url, request);
    if (reply) return reply;
    // The jitter keeps a crowd that failed together from coming back together.
    await sleep(retryAfterMs + pause * (0.5 + Math.random() / 2));
  }
}

/** @type {(url: string, request: RequestInit) => Promise<{reply?: any, retryAfterMs?: number}>} */
async function send(url, request) {
  const patience = new AbortController();
  const timer = setTimeout(() => patience.abort(), TIMEOUT_MS);
  try {
    const response = await fetch(url, { ...request, cache: "no-store", signal: patience.signal });
    const { status, headers } = response;
    if (response.ok) return { reply: await response.json() };
    if (status < 500 && status !== 408 && status !== 429) {
      throw new Refusal(status, (await response.json().catch(() => null))?.cause);
    }
    return { retryAfterMs: 1000 * Number(headers.get("Retry-After")) || 0 };
  } catch (error) {
    if (error instanceof Refusal) throw error;
    return {};
  } finally {
    clearTimeout(timer);
  }
}

/** @type {(state: any) => PlayState} */
function decoded(state) {
  if (!state.tile) return state;
  addToPast("scenes", state.tile.scenes);
  return { ...state, tile: readTile(state.tile) };
}

/** @param {any} reply */
function withNext(reply) {
  return { ...reply, next: decoded(reply.next) };
}
