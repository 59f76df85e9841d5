/** The screens on which a participant leaves. */

/** @import {Exit} from "./turn.js" */
/** @import {Config} from "./page.js" */

import { config, find } from "./page.js";

const counted = new Set();

/**
 * Put the recruiter's code and link on an exit's screen.
 *
 * @type {(id: string, exit: Exit) => string}
 */
export function withExit(id, { code, link }) {
  /** @type {HTMLAnchorElement} */
  const anchor = find(`#${id} .return`);
  find(`#${id} .code`).hidden = !code;
  find(`#${id} .code code`).textContent = code;
  anchor.hidden = !link;
  anchor.href = link ?? "";
  return id;
}

/**
 * The screen of an exit that the server would not know of. It is told once, to add one to a count,
 * and nobody waits to hear whether that worked.
 *
 * @param {keyof Config["exits"]} name
 */
export function ownExit(name) {
  if (!config.preview_token && !counted.has(name)) {
    const url = `${config.api}/studies/${config.slug}/exits/${name}`;
    fetch(url, { method: "POST", credentials: "omit", keepalive: true }).catch(() => {});
  }
  counted.add(name);
  return withExit(name.replace("_", "-"), config.exits[name]);
}
