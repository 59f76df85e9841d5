/** A lab's computer: the task fills the screen, and no tab keeps anything for the next observer. */

import { note, notes } from "./memory.js";
import { config, find, read } from "./page.js";

document.body.classList.toggle("invited", Boolean(config.invitation));
document.body.classList.toggle("kiosk", Boolean(config.kiosk));

const wipe = () => history.replaceState(null, "");

if (config.kiosk) {
  find("#observer").textContent = config.kiosk;
  if (notes().seated !== config.invitation) wipe();
  note({ seated: config.invitation });

  // A browser allows full screen only after a click. During a block it would move the picture.
  addEventListener("click", ({ target }) => {
    if (!(/** @type {Element} */ (target).closest(".sheet .button"))) return;
    document.documentElement.requestFullscreen?.().catch(() => {});
  });

  // Once opened, the link would stay in the history, where the next observer could use it.
  for (const type of ["click", "auxclick", "contextmenu"]) {
    for (const link of document.querySelectorAll("a.withdraw")) {
      link.addEventListener(type, (event) => {
        event.preventDefault();
        const { pathname } = /** @type {HTMLAnchorElement} */ (link);
        find("#withdrawal form").setAttribute("action", `${pathname}?kiosk=on`);
        read(find("#withdrawal"), event);
      });
    }
  }

  // Each tab says who has the seat now, and one that is someone else's goes blank.
  const tabs = new BroadcastChannel("pixelguess kiosk");
  tabs.postMessage(config.invitation);
  tabs.onmessage = ({ data }) => {
    if (data === config.invitation) return;
    wipe();
    location.replace("about:blank");
  };
  for (const leaving of [find("#vacate"), find("#withdrawal form")]) {
    leaving.onsubmit = () => {
      tabs.postMessage(null);
      wipe();
    };
  }
  addEventListener("pageshow", ({ persisted }) => persisted && location.reload());
}
