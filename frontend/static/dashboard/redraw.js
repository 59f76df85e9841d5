/**
 * Fetching the page again and changing only what differs, so that focus, scrolling, typing and open
 * dialogs stay as they are. Elements are paired by id, or else by place; `data-keep` is left alone,
 * and so is what a script has `data-added`.
 */

import { request } from "./api.js";
import { find, inTurn } from "./page.js";

const BROWSERS_OWN = ["open", "aria-busy", "aria-invalid", "aria-description"];

export const redraw = inTurn(async () => {
  const response = await request(location.href);
  if (response.redirected) return location.reload();
  update(find("main", HTMLElement), await mainOf(response));
});

/** @param {Response} response */
export async function mainOf(response) {
  const page = new DOMParser().parseFromString(await response.text(), "text/html");
  return find("main", HTMLElement, page);
}

/** @param {Node} node */
const idOf = (node) => (node instanceof Element && node.getAttribute("id")) || "";

/**
 * @param {Node} shown
 * @param {Node} fresh
 */
function update(shown, fresh) {
  if (shown.isEqualNode(fresh)) return;
  if (!(shown instanceof Element && fresh instanceof Element)) {
    shown.nodeValue = fresh.nodeValue;
  } else if (!(shown.hasAttribute("data-keep") && fresh.hasAttribute("data-keep"))) {
    updateAttributes(shown, fresh);
    updateChildren(shown, fresh);
  }
}

/**
 * @param {Element} shown
 * @param {Element} fresh
 */
function updateAttributes(shown, fresh) {
  for (const name of new Set([...shown.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (BROWSERS_OWN.includes(name) || value === shown.getAttribute(name)) continue;
    if (value === null) shown.removeAttribute(name);
    else shown.setAttribute(name, value);
  }
}

/**
 * @param {Element} shown
 * @param {Element} fresh
 */
function updateChildren(shown, fresh) {
  const wanted = [...fresh.childNodes];
  const ids = new Set(["", ...wanted.map(idOf)]);
  for (const node of [...shown.children]) if (!ids.has(idOf(node))) node.remove();
  const left = [...shown.childNodes].filter(
    (node) => !(node instanceof HTMLElement && "added" in node.dataset),
  );
  for (const node of wanted) {
    const candidates = idOf(node) ? left : left.slice(0, 1);
    const at = candidates.findIndex(
      (old) => idOf(old) === idOf(node) && old.nodeName === node.nodeName,
    );
    if (at < 0) {
      shown.insertBefore(node, left[0] ?? null);
    } else {
      for (const passed of left.splice(0, at)) passed.remove();
      update(left.splice(0, 1)[0], node);
    }
  }
  for (const node of left) node.remove();
}
