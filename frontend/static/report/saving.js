/** Saves any table of a page as a file, as the page shows it. */

import { asCsv, asLatex } from "./table-text.js";

/** @import { Cell, Table } from "./table-text.js" */

/** @param {Node | null | undefined} node */
const textOf = (node) => (node?.textContent ?? "").replace(/\s+/g, " ").trim();

/**
 * @param {HTMLTableCellElement} element
 * @returns {Cell}
 */
function cellOf(element) {
  const copy = /** @type {HTMLElement} */ (element.cloneNode(true));
  const asides = [...copy.querySelectorAll("small, .spread, :scope > [data-part]")];
  /** @type {Cell["parts"]} */
  const parts = {};
  for (const aside of asides) {
    const named = [...aside.querySelectorAll("[data-part]")];
    for (const part of named.length ? named : [aside]) {
      const name = part.getAttribute("data-part") ?? "note";
      parts[name] = [parts[name], textOf(part)].filter(Boolean).join(" ");
    }
    aside.remove();
  }
  return { text: textOf(copy), asides: asides.map(textOf).filter(Boolean), parts };
}

/** @param {HTMLTableRowElement} row */
function cellsOf(row) {
  const blank = { text: "", asides: [], parts: {} };
  return [...row.cells].flatMap((cell) => [cellOf(cell), ...Array(cell.colSpan - 1).fill(blank)]);
}

/**
 * @param {HTMLTableElement} table
 * @returns {Table}
 */
function read(table) {
  const [heading] = table.rows;
  const caption = document.getElementById(table.getAttribute("aria-labelledby") ?? "");
  return {
    caption: textOf(caption).replace(/^Table \d+\. /, ""),
    headings: [...heading.cells].map(textOf),
    groupedBy: table.dataset.groups ?? "Group",
    groups: [...table.tBodies].map((body) => {
      const title = body.querySelector('[scope="rowgroup"]');
      const rows = [...body.rows].filter((row) => !row.contains(title));
      return { title: textOf(title), rows: rows.map(cellsOf) };
    }),
  };
}

/**
 * @param {string} name
 * @param {string} text
 */
function download(name, text) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob([text]));
  link.download = name;
  link.click();
  URL.revokeObjectURL(link.href);
}

document.addEventListener("click", ({ target }) => {
  if (!(target instanceof HTMLElement && target.dataset.format)) return;
  const buttons = target.closest("[data-table]");
  const table = buttons?.previousElementSibling?.querySelector("table");
  if (!(buttons && table)) return;
  const { format } = target.dataset;
  const text = (format === "csv" ? asCsv : asLatex)(read(table));
  download(`${buttons.getAttribute("data-table")}.${format}`, text);
});
