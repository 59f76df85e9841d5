/** The screens on which a participant leaves. */

/** @import {Exit} from "./turn.js" */

import { note, notes } from "./memory.js";
import { config, find } from "./page.js";

/**
 * A code that is `held` must be asked for. `left` is the way out of an id that has done so.
 *
 * @type {Record<string, Exit & {held?: boolean}>}
 */
export const exits = config.exits;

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

/** A fault is often the server's own, so this keeps trying. @param {string} name */
async function count(name) {
  const url = `${config.api}/studies/${config.slug}/exits/${name}`;
  const request = fetch(url, { method: "POST", credentials: "omit", keepalive: true });
  const status = await request.then(
    (reply) => reply.status,
    () => 500,
  );
  if (status >= 500) setTimeout(() => count(name), 5000);
}

/** The screen of an exit that the server would not know of, and is told once. @param {string} name */
export function ownExit(name) {
  const [id, counted] = [name.replace("_", "-"), notes().counted ?? []];
  if (!config.preview_token && !counted.includes(name)) {
    count(name);
    note({ counted: [...counted, name] });
  }
  find(`#${id}`).classList.toggle("held", Boolean(exits[name].held));
  return withExit(id, exits[name]);
}

/**
 * Wait for someone to ask for a code that is held, whatever else its screen is waiting for.
 *
 * @returns {Promise<string>} The exit's name.
 */
export function codeWanted() {
  return new Promise((resolve) => {
    for (const button of document.querySelectorAll("button")) {
      if (!button.matches(".leave")) continue;
      button.onclick = (event) => {
        event.stopPropagation();
        // It cannot be undone, so the second half of a double click on the screen before will not do.
        if (event.detail < 2) resolve(button.value);
      };
    }
  });
}
