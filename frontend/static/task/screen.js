/** Measures the window, and puts the board's parts where the layout wants them. */

/** @import {Layout} from "./layout.js" */

import { SCREEN_GREYS } from "./canvas.js";
import { layOut } from "./layout.js";
import { config, find, games } from "./page.js";

SCREEN_GREYS.set(config.greys);

const board = find("#board");
/** Narrower swatches are hard to hit with a finger, so they get step buttons. CSS pixels. */
const FINGER = 16;

const patterns = games.flatMap(({ looks }) => looks.map(({ pattern }) => pattern?.length ?? 1));
const NEEDS = {
  size: config.size,
  closeup: config.closeup,
  hole: config.hole,
  patch: Math.sqrt(Math.max(...patterns)),
  choices: 2 ** config.bits,
  headroom: Math.max(...games.map(({ move }) => move.headroom)),
};

/**
 * Device pixels to a CSS pixel. WebKit leaves page zoom out of devicePixelRatio, but it draws the
 * thinnest border one device pixel wide, and says how wide that is.
 */
function density() {
  if (!navigator.vendor.startsWith("Apple")) return devicePixelRatio;
  const hairline = Number.parseFloat(getComputedStyle(find("#hairline")).borderTopWidth);
  return Math.round(1e4 / hairline) / 1e4;
}

/** A phone that shows the "desktop site" shrinks the page without changing its density. */
export function pixelRatio() {
  return density() * Math.min(visualViewport?.scale ?? 1, 1);
}

/** Pinching magnifies what has been drawn, so that its pixels are no longer whole. */
export function pinched() {
  return (visualViewport?.scale ?? 1) > 1.01;
}

/**
 * @param {number} [pixelsPerMm] From card sizing, in a study that sets the size of a pixel.
 * @param {number} [headroom] That of the present game.
 */
export function layoutNow(pixelsPerMm, headroom) {
  const { clientWidth: width, clientHeight: height } = board;
  const sized = config.pixel_mm && pixelsPerMm;
  const scale = sized ? Math.max(Math.round(Number(config.pixel_mm) * pixelsPerMm), 1) : undefined;
  const window = { width, height, ratio: pixelRatio(), density: density() };
  return layOut(window, { ...NEEDS, scale: config.scale ?? scale }, headroom);
}

/**
 * A canvas that starts at the window's corner is the one kind whose pixels every browser lines up
 * with the device's, at any fractional ratio. So the page holds only empty boxes for the views and
 * the palette, which are painted beneath them.
 *
 * @type {(canvas: HTMLCanvasElement, layout: Layout) => void}
 */
export function arrange(canvas, { ratio, scale, zoom, arrangement, boxes }) {
  const { clientWidth, clientHeight } = board;
  canvas.width = Math.round(clientWidth * ratio);
  canvas.height = Math.round(clientHeight * ratio);
  canvas.style.width = `${clientWidth}px`;
  canvas.style.height = `${clientHeight}px`;
  for (const [name, box] of Object.entries(boxes)) {
    const { style } = find(`[data-part=${name}]`, board);
    for (const [edge, length] of Object.entries(box))
      style.setProperty(edge, `${length / ratio}px`);
  }
  Object.assign(board.dataset, {
    arrangement: arrangement.name,
    foot: arrangement.foot,
    pixel: scale / ratio,
  });
  board.classList.toggle("stepped", boxes.palette.width / ratio / NEEDS.choices < FINGER);
  if (zoom) find("#closeup").dataset.pixel = `${zoom / ratio}`;
}

/**
 * Call back when the window is resized, turned, zoomed or moved to another screen.
 *
 * @param {() => void} callback
 */
export function onReshape(callback) {
  new ResizeObserver(callback).observe(board);
  visualViewport?.addEventListener("resize", callback);
  (function watchRatio() {
    const changed = () => {
      watchRatio();
      callback();
    };
    matchMedia(`(resolution: ${devicePixelRatio}dppx)`).addEventListener("change", changed, {
      once: true,
    });
  })();
}
