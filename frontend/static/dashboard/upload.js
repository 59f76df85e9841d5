/** Uploading a batch of pictures. Each file succeeds or is refused by itself. */

import { refusal } from "./api.js";
import { addRow } from "./fields.js";
import { chosenFiles, droppedFiles, uploadsOf } from "./folders.js";
import { announce, find, findAll } from "./page.js";
import { redraw } from "./redraw.js";

const AT_A_TIME = 2;
const form = find("#upload", HTMLFormElement);
const queue = find("#queue", HTMLElement);
const zone = find(".drop", HTMLElement);
/** @type {{file: File, fields: FormData, row: HTMLElement}[]} */
const waiting = [];
const tally = { running: 0, added: 0, refused: 0 };

/** @param {import("./folders.js").Found[]} found */
function accept(found) {
  if (!form.reportValidity()) return;
  for (const { file, name, tags } of uploadsOf(
    found,
    find("#folder-tags", HTMLInputElement).value,
  )) {
    const [row, fields] = [addRow(queue), new FormData(form)];
    find("a", HTMLElement, row).textContent = name;
    if (name !== file.name) fields.set("name", name.slice(-200));
    fields.set("tags", JSON.stringify(tags));
    // A form leaves out a box that is not ticked, and the default is to stretch.
    fields.set("stretch", String(fields.has("stretch")));
    waiting.push({ file, fields, row });
  }
  advance();
}

function advance() {
  for (const { file, fields, row } of waiting.splice(0, AT_A_TIME - tally.running)) {
    tally.running += 1;
    post(file, fields, row)
      .then(
        (picture) => showAdded(row, picture),
        (error) => showRefused(row, error),
      )
      .finally(() => {
        tally.running -= 1;
        row.querySelector("progress")?.remove();
        advance();
      });
  }
  const counts = { added: tally.added, refused: tally.refused, "to go": toGo() };
  find("#tally", HTMLElement).textContent = Object.entries(counts)
    .flatMap(([what, count]) => (count ? `${count} ${what}` : []))
    .join(", ");
}

const toGo = () => waiting.length + tally.running;

/**
 * Only XMLHttpRequest reports the progress of an upload.
 * @param {File} file
 * @param {FormData} fields
 * @param {HTMLElement} row
 * @returns {Promise<any>}
 */
function post(file, fields, row) {
  const most = Number(form.dataset.mostBytes);
  if (file.size > most) return Promise.reject(new Error(`The file is over ${most / 1e6} MB.`));
  fields.set("file", file, file.name); // Chromium would name it with its folders.
  const exchange = new XMLHttpRequest();
  exchange.open("POST", form.action);
  exchange.responseType = "json";
  exchange.upload.onprogress = ({ loaded, total }) => {
    find("progress", HTMLProgressElement, row).value = loaded / total;
    find("small", HTMLElement, row).textContent = loaded < total ? "Uploading" : "Preparing";
  };
  return new Promise((resolve, reject) => {
    exchange.onerror = () => reject(new Error("The upload failed: the server cannot be reached."));
    exchange.onload = () => {
      const { status, response } = exchange;
      return status === 201 ? resolve(response) : reject(refusal(status, response));
    };
    exchange.send(fields);
  });
}

/**
 * @param {HTMLElement} row
 * @param {{id: number, preparation: {notes: string[]}}} picture
 */
function showAdded(row, { id, preparation: { notes } }) {
  tally.added += 1;
  Object.assign(find("img", HTMLElement, row), {
    src: `${form.action}/${id}/levels.png`,
    hidden: false,
  });
  find("a", HTMLAnchorElement, row).href = `${form.dataset.pages}/${id}`;
  find("small", HTMLElement, row).textContent = notes.join(" ") || "Added";
  row.classList.toggle("noted", notes.length > 0);
  redraw().catch((error) => announce(error.message));
}

/**
 * @param {HTMLElement} row
 * @param {Error} error
 */
function showRefused(row, error) {
  tally.refused += 1;
  const name = find("a", HTMLElement, row).textContent;
  find("small", HTMLElement, row).textContent = error.message.replace(`${name}: `, "");
  row.classList.add("refused");
  queue.prepend(row);
}

for (const chooser of findAll("[type=file]", HTMLInputElement, form)) {
  chooser.addEventListener("change", () => {
    accept(chosenFiles(chooser));
    chooser.value = "";
  });
}
// The whole page takes drops: the browser would otherwise leave it to show a file that missed.
document.addEventListener("dragover", (event) => {
  event.preventDefault();
  zone.classList.add("over");
});
document.addEventListener("dragleave", () => zone.classList.remove("over"));
document.addEventListener("drop", (event) => {
  event.preventDefault();
  zone.classList.remove("over");
  droppedFiles(event.dataTransfer?.items ?? []).then(accept, (error) => announce(error.message));
});
// Dragging a thumbnail would count as dropping a file.
document.addEventListener("dragstart", (event) => event.preventDefault());
addEventListener("beforeunload", (event) => toGo() && event.preventDefault());
