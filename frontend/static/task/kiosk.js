/** A lab's computer: the task fills the screen, and the tab keeps nothing for the next observer. */

import { config, find } from "./page.js";

document.body.classList.toggle("invited", Boolean(config.invitation));
document.body.classList.toggle("kiosk", Boolean(config.kiosk));

if (config.kiosk) {
  // A browser allows full screen only after a click. During a block it would move the picture.
  addEventListener("click", ({ target }) => {
    if (!(/** @type {Element} */ (target).closest(".sheet .button"))) return;
    document.documentElement.requestFullscreen?.().catch(() => {});
  });
  find("#vacate").onsubmit = () => history.replaceState(null, "");
}
