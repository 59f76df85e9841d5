/** Showing a picture's region over it, and for its owner, painting or uploading another. */

import { request } from "./api.js";
import { announce, find, showProblem } from "./page.js";
import { redraw } from "./redraw.js";

/** @typedef {{x: number, y: number}} Point In pixels of the picture. */

const section = find("#region", HTMLElement);
const canvas = find("canvas", HTMLCanvasElement, section);
const size = canvas.width;
const [TINT, CLEAR] = [
  [255, 120, 0, 130],
  [0, 0, 0, 0],
];
const [WHITE, BLACK] = [
  [255, 255, 255, 255],
  [0, 0, 0, 255],
];
const MOST_UNDONE = 100;
/** @type {Uint8Array[]} */
const earlier = [];
/** @type {Uint8Array} */
let region = stored();

function stored() {
  const bytes = atob(section.dataset.region ?? "");
  return Uint8Array.from(
    { length: size ** 2 },
    (_, at) => (bytes.charCodeAt(at >> 3) >> (7 - (at % 8))) & 1,
  );
}

const unsaved = () => stored().some((value, at) => value !== region[at]);

/**
 * @param {HTMLCanvasElement} target
 * @param {number[]} inside
 * @param {number[]} outside
 */
function drawOn(target, inside, outside) {
  const image = new ImageData(size, size);
  for (const [at, value] of region.entries()) image.data.set(value ? inside : outside, 4 * at);
  target.getContext("2d")?.putImageData(image, 0, 0);
}

function show() {
  drawOn(canvas, TINT, CLEAR);
  const count = region.reduce((sum, value) => sum + value, 0);
  const share = ((100 * count) / size ** 2).toFixed(1);
  const text = count
    ? `${count.toLocaleString("en")} pixels, ${share} % of the picture.`
    : "No region.";
  find("#region-size", HTMLElement).textContent = unsaved() ? `${text} Not saved yet.` : text;
}

/** Go on from `next`, in a step that can be undone. @param {Uint8Array} next */
function step(next) {
  earlier.push(region);
  earlier.splice(0, earlier.length - MOST_UNDONE);
  region = next;
  show();
}

/** @param {PointerEvent} event */
function pointOf({ clientX, clientY }) {
  const { left, top, width } = canvas.getBoundingClientRect();
  return {
    x: Math.floor(((clientX - left) * size) / width),
    y: Math.floor(((clientY - top) * size) / width),
  };
}

/**
 * Every pixel within the brush's radius of the line, so a quick stroke leaves no gaps.
 * @param {Point} from
 * @param {Point} to
 */
function stroke(from, to) {
  const radius = find("#brush", HTMLInputElement).valueAsNumber / 2;
  const value = Number(find("#paint", HTMLInputElement).checked);
  const [dx, dy] = [to.x - from.x, to.y - from.y];
  for (const at of region.keys()) {
    const [x, y] = [(at % size) - from.x, Math.floor(at / size) - from.y];
    const along = Math.min(Math.max((x * dx + y * dy) / (dx ** 2 + dy ** 2 || 1), 0), 1);
    if ((x - along * dx) ** 2 + (y - along * dy) ** 2 <= radius ** 2) region[at] = value;
  }
  show();
}

/** @returns {Promise<Blob | null>} */
function asPng() {
  const plain = Object.assign(document.createElement("canvas"), { width: size, height: size });
  drawOn(plain, WHITE, BLACK);
  return new Promise((made) => plain.toBlob(made));
}

/** @param {Blob | null} body Null removes the region. */
async function save(body) {
  const place = find(".problem", HTMLElement, section);
  try {
    await request(section.dataset.address ?? "", { method: body ? "PUT" : "DELETE", body });
    await redraw();
  } catch (error) {
    return showProblem(place, error);
  }
  showProblem(place);
  announce(body ? "Region saved" : "Region removed");
  return true;
}

function listen() {
  canvas.addEventListener("pointerdown", (start) => {
    if (start.button || !start.isPrimary) return;
    let last = pointOf(start);
    canvas.setPointerCapture(start.pointerId);
    step(region.slice());
    stroke(last, last);
    canvas.onpointermove = (move) => {
      if (!move.isPrimary) return;
      stroke(last, pointOf(move));
      last = pointOf(move);
    };
  });
  canvas.addEventListener("lostpointercapture", () => {
    canvas.onpointermove = null;
  });
  find("#undo", HTMLElement).addEventListener("click", () => {
    region = earlier.pop() ?? region;
    show();
  });
  find("#clear", HTMLElement).addEventListener("click", () => step(new Uint8Array(size ** 2)));
  find("#save-region", HTMLElement).addEventListener("click", async () => {
    await save(region.includes(1) ? await asPng() : null);
    show();
  });
  const chooser = find("#region-file", HTMLInputElement);
  chooser.addEventListener("change", async () => {
    if (chooser.files?.length && (await save(chooser.files[0]))) step(stored());
    chooser.value = "";
  });
  addEventListener("beforeunload", (event) => unsaved() && event.preventDefault());
}

show();
if (section.querySelector("#brushes")) listen();
