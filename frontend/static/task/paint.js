/**
 * Drawing, in device pixels. Picture and palette share one canvas, so nothing that recolours a
 * page can make their greys differ. The canvas is never read.
 */

/** @import {Turn, Tile} from "./turn.js" */
/** @import {Place} from "./games.js" */
/** @import {Box, Layout} from "./layout.js" */
/** @import {Context} from "./canvas.js" */

import { AMBER, centreOf, contextOf, fillPatch, GREEN, outline } from "./canvas.js";

/** @type {WeakMap<Tile, HTMLCanvasElement>} */
const bitmaps = new WeakMap();

/**
 * @param {Context} context
 * @param {Layout} layout
 * @param {Turn} turn
 * @param {{lit: boolean, fresh: boolean}} moment The blink's half, and whether the trial is new.
 */
export function paint(context, layout, turn, { lit, fresh }) {
  const { tile, preview, outcome } = turn;
  const place = placeOf(layout, turn);
  const { left, top, width, height } = place.picture;
  const level = outcome?.truth ?? preview ?? (lit ? tile.choices.length - 1 : 0);
  context.clearRect(0, 0, context.canvas.width, context.canvas.height);
  context.imageSmoothingEnabled = false;
  context.drawImage(bitmapOf(tile), left, top, width, height);
  fillPatch(context, place.target, tile.choices[level]);
  paintPointers(context, place);
  paintMarker(context, place, turn, fresh);
  tile.move.paintPalette(context, layout.palette, layout.ratio, turn);
}

/** @type {(layout: Layout, turn: Turn) => Place} */
function placeOf({ scale, ratio, picture: room }, { tile, trial }) {
  const [picture, side] = [centred(room, tile.size * scale), tile.side * scale];
  const [left, top] = [picture.left + trial.x * scale, picture.top + trial.y * scale];
  return { picture, target: { left, top, width: side, height: side }, scale, ratio };
}

/** @type {(context: Context, place: Place, turn: Turn, fresh: boolean) => void} */
function paintMarker(context, place, turn, fresh) {
  const { tile, trial, preview, outcome } = turn;
  const { path, reach } = tile.board.marker(place);
  const { ratio } = place;
  if (outcome) outline(context, path, GREEN, 3 * ratio);
  else if (preview === null || fresh) outline(context, path, AMBER, 2 * ratio);
  if (preview === null && !trial.wrong.length) outline(context, guides(place, reach), AMBER, ratio);
  if (preview !== null && !outcome) tile.board.paintReminder?.(context, place, turn);
}

/** @type {(box: Box, side: number) => Box} */
function centred({ left, top, width }, side) {
  const inset = Math.floor((width - side) / 2);
  return { left: left + inset, top: top + inset, width: side, height: side };
}

/** @param {Tile} tile */
function bitmapOf(tile) {
  const known = bitmaps.get(tile);
  if (known) return known;
  const image = new ImageData(tile.size, tile.size);
  image.data.fill(255);
  tile.greys.forEach((grey, at) => {
    image.data.fill(grey, 4 * at, 4 * at + 3);
  });
  const bitmap = document.createElement("canvas");
  bitmap.width = bitmap.height = tile.size;
  contextOf(bitmap).putImageData(image, 0, 0);
  bitmaps.set(tile, bitmap);
  return bitmap;
}

/** Lines from the picture's edges to the marker. @type {(place: Place, reach: number) => Path2D} */
function guides({ picture: { left, top, width, height }, target }, reach) {
  const { x, y } = centreOf(target);
  const [right, bottom] = [left + width, top + height];
  return new Path2D(
    `M${left} ${y}H${Math.max(x - reach, left)}M${right} ${y}H${Math.min(x + reach, right)}` +
      `M${x} ${top}V${Math.max(y - reach, top)}M${x} ${bottom}V${Math.min(y + reach, bottom)}`,
  );
}

/**
 * Arrowheads just outside the picture, which keep the target's row and column during a preview.
 *
 * @type {(context: Context, place: Place) => void}
 */
function paintPointers(context, { picture: { left, top, width, height }, target, ratio }) {
  const { x, y } = centreOf(target);
  const [gap, long, half] = [2 * ratio, 7 * ratio, 5 * ratio];
  context.fillStyle = AMBER;
  context.fill(
    new Path2D(
      `M${left - gap} ${y}l${-long} ${-half}v${2 * half}z` +
        `M${left + width + gap} ${y}l${long} ${-half}v${2 * half}z` +
        `M${x} ${top - gap}l${-half} ${-long}h${2 * half}z` +
        `M${x} ${top + height + gap}l${-half} ${long}h${2 * half}z`,
    ),
  );
}
