/** Has the server check a study whenever a dialog with a `data-check` opens, and shows the findings. */

import { send } from "./api.js";

/** @typedef {{title: string, verdict: string, message: string, remedy: ?string}} Finding */

/** @type {Record<string, [string, string]>} */
const BADGES = {
  problem: ["Problem", "bad"],
  warning: ["Warning", "warning"],
  ok: ["Fine", "open"],
  unchecked: ["Not checked", ""],
};

/** @type {(tag: string, className: string, ...children: (Node | string)[]) => HTMLElement} */
function make(tag, className, ...children) {
  const element = Object.assign(document.createElement(tag), { className });
  element.append(...children);
  return element;
}

/** What stands between backticks is code. @type {(text: string, className?: string) => HTMLElement} */
function sentence(text, className = "") {
  const parts = text.split("`").map((part, at) => (at % 2 ? make("code", "", part) : part));
  return make("p", className, ...parts);
}

/** @param {Finding[]} findings */
function list(findings) {
  const items = findings.map(({ title, verdict, message, remedy }) => {
    const [label, style] = BADGES[verdict];
    const head = make(
      "div",
      "row",
      make("strong", "", title),
      make("span", `badge ${style}`, label),
    );
    return make("li", "", head, sentence(message), remedy ? sentence(remedy, "note") : "");
  });
  return make("ul", "findings", ...items);
}

/** @param {Finding[]} findings */
function report(findings) {
  const those = (/** @type {string} */ kind) => findings.filter(({ verdict }) => verdict === kind);
  const faults = [...those("problem"), ...those("warning")];
  const [fine, left] = [those("ok"), those("unchecked")];
  const summary = `${fine.length} fine${left.length ? `, ${left.length} not checked` : ""}`;
  return [
    faults.length ? list(faults) : sentence("The check found nothing wrong.", "banner info"),
    make("details", "", make("summary", "", summary), list([...left, ...fine])),
  ];
}

/** @param {Event} event */
async function check({ target }) {
  if (!(target instanceof Element && target.matches(":popover-open"))) return;
  const place = target.querySelector("[data-check]");
  if (!(place instanceof HTMLElement) || place.ariaBusy) return;
  place.ariaBusy = "true";
  place.replaceChildren(sentence("Checking what a participant would meet…", "note"));
  const shown = await send("POST", place.dataset.check ?? "", {}).then(
    ({ findings }) => report(findings),
    (error) => [sentence(`The check could not be made. ${error.message}`, "banner")],
  );
  place.replaceChildren(...shown);
  place.ariaBusy = null;
}

// The event does not bubble.
document.addEventListener("toggle", check, true);
