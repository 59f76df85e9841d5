/** Every change goes through the REST API, from the forms that the `api` macro makes. */

import { send } from "./api.js";
import { toSend } from "./fields.js";
import { announce, find, showProblem } from "./page.js";
import { unmark } from "./problems.js";
import { redraw } from "./redraw.js";
import { makeVersions } from "./versions.js";

const REFUSAL = ".problem[role=alert]";
const BLANK = /\{(\w+)\}/g;

/** A field that the address names, as in `members/{name}`, goes there. @param {HTMLFormElement} form */
async function sendForm(form) {
  const body = { ...JSON.parse(form.dataset.body ?? "{}"), ...toSend(form) };
  const address = (form.getAttribute("action") ?? "").replace(BLANK, (_, name) => {
    const value = body[name];
    delete body[name];
    return encodeURIComponent(value);
  });
  const bar = form.querySelector("progress[data-versions]");
  if (bar instanceof HTMLProgressElement) await makeVersions(address, body, bar);
  return send(form.dataset.method ?? "", address, body);
}

/** @param {HTMLFormElement} form */
async function submit(form) {
  const { go, reveal, done } = form.dataset;
  const reply = await sendForm(form);
  if (go) return leaveFor(go.replace(BLANK, (_, name) => reply[name]));
  const dialog = form.closest("[popover]");
  if (dialog instanceof HTMLElement) dialog.hidePopover();
  if (reveal) showOnce(reply[reveal]);
  await redraw();
  form.reset();
  if (done) announce(done);
}

/**
 * Never settles, so the form stays busy and cannot be sent twice.
 * @param {string} address
 */
function leaveFor(address) {
  document.dispatchEvent(new Event("leaving"));
  location.assign(address);
  return new Promise(() => {});
}

/** @param {string} secret */
function showOnce(secret) {
  const field = find("#secret", HTMLInputElement);
  field.value = secret;
  find("#revealed", HTMLElement).showPopover();
  field.focus();
  field.select();
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!(form instanceof HTMLFormElement && form.dataset.method)) return;
  event.preventDefault();
  // Another secret would replace the one on show, which cannot be shown again.
  const showing = form.dataset.reveal && document.querySelector("#revealed:popover-open");
  if (form.ariaBusy || showing) return;
  form.ariaBusy = "true";
  const place = form.querySelector(REFUSAL);
  showProblem(place);
  await submit(form).catch((error) => {
    showProblem(place, error);
    form.dispatchEvent(new CustomEvent("refused", { detail: error }));
  });
  form.ariaBusy = null;
});

// A browser may keep a page for Back in spite of `no-store`, and whoever presses it may not be the
// one who signed in.
addEventListener("pagehide", ({ persisted }) => persisted && document.body.replaceChildren());
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

// A refusal was of the form as it stood.
document.addEventListener("input", ({ target }) => {
  if (!(target instanceof Element)) return;
  const place = target.closest("form")?.querySelector(REFUSAL);
  if (place) showProblem(place);
  unmark(target);
});

// Chromium drops a comma in silence, which would make a bonus of 0,01 into one of 1.
document.addEventListener("beforeinput", (event) => {
  const { target, data } = event;
  const fractional = target instanceof HTMLInputElement && /any|\./.test(target.step);
  if (!(fractional && data?.includes(","))) return;
  event.preventDefault();
  document.execCommand("insertText", false, data.replaceAll(",", data.includes(".") ? "" : "."));
});

// The second half of a double click would act again, or on whatever the first has put in its place.
document.addEventListener("click", (event) => {
  const acting =
    "form:is([data-method], [data-prolific]) button:not([type=button]), [popovertarget]";
  if (event.detail > 1 && event.target instanceof Element && event.target.closest(acting)) {
    event.preventDefault();
  }
});

document.addEventListener("click", ({ target }) => {
  if (!(target instanceof HTMLElement && target.dataset.copy)) return;
  find(`#${target.dataset.copy}`, HTMLInputElement).select();
  // navigator.clipboard does not exist on a lab's plain-HTTP address.
  announce(document.execCommand("copy") ? "Copied" : "Press Ctrl-C to copy");
});
