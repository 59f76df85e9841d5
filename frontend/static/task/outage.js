/** What a participant sees while the server does not answer. */

import { ownExit } from "./exits.js";
import { ask, currentScreen, find, show } from "./page.js";

const NOTICE_MS = 2000;
const WAY_OUT_MS = 60_000;

/** @type {Promise<unknown> | undefined} */
let stopped;

/**
 * Start the notices' timers. The function returned ends them. If the participant has stopped
 * meanwhile, it also waits until they choose to carry on.
 */
export function watchOutage() {
  const [notice, wayOut] = [find("#outage"), find("#give-up")];
  const timers = [
    setTimeout(() => notice.removeAttribute("hidden"), NOTICE_MS),
    setTimeout(() => wayOut.removeAttribute("hidden"), WAY_OUT_MS),
  ];
  wayOut.onclick = () => {
    const interrupted = currentScreen();
    stopped = ask(ownExit("fault")).then(() => show(interrupted));
  };
  return () => {
    timers.forEach(clearTimeout);
    notice.hidden = wayOut.hidden = true;
    return stopped;
  };
}
