/**
 * Drawing, in device pixels. The views and the palette share one canvas, so nothing that recolours
 * a page can make their greys differ. The canvas is never read.
 */

/** @import {Turn, Tile} from "./turn.js" */
/** @import {Place} from "./games.js" */
/** @import {Box} from "./arrangements.js" */
/** @import {Layout} from "./layout.js" */
/** @import {Context} from "./canvas.js" */

import {
  AMBER,
  centreOf,
  contextOf,
  cornersRound,
  fill,
  fillPatch,
  GREEN,
  outline,
  RED,
  SCREEN_GREYS,
} from "./canvas.js";

/** Past the picture's edge the close-up is hatched, so that nobody takes it for a grey. */
const BEYOND = { ground: "#646464", line: "#7b7b7b", pitch: 7 };
/** The width of a mark that stays during a preview, in CSS pixels. */
const QUIET = 1.5;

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
  const level = outcome?.truth ?? preview ?? (lit ? tile.choices.length - 1 : 0);
  const whole = wholePlace(layout, turn);
  context.clearRect(0, 0, context.canvas.width, context.canvas.height);
  context.imageSmoothingEnabled = false;
  paintView(context, whole, tile, level);
  if (layout.zoom) {
    markWhole(context, whole, turn);
    paintCloseup(context, closePlace(layout, turn), turn, level);
  } else markAlone(context, whole, turn, fresh);
  tile.move.paintPalette(context, layout.boxes.palette, layout.ratio, turn);
}

/**
 * A picture smaller than the study's largest is centred.
 *
 * @type {(layout: Layout, turn: Turn) => Place}
 */
function wholePlace({ scale, ratio, boxes }, { tile, trial }) {
  const picture = squareIn(boxes.picture, tile.size * scale);
  const [left, top] = [picture.left + trial.x * scale, picture.top + trial.y * scale];
  return { frame: picture, picture, target: square(left, top, tile.side * scale), scale, ratio };
}

/** @type {typeof wholePlace} */
function closePlace({ zoom: scale, ratio, boxes }, { tile, trial }) {
  const target = squareIn(boxes.closeup, tile.side * scale);
  const [left, top] = [target.left - trial.x * scale, target.top - trial.y * scale];
  const picture = square(left, top, tile.size * scale);
  return { frame: boxes.closeup, picture, target, scale, ratio };
}

/** @type {(left: number, top: number, side: number) => Box} */
const square = (left, top, side) => ({ left, top, width: side, height: side });

/** @type {(box: Box, side: number) => Box} */
const squareIn = ({ left, top, width, height }, side) =>
  square(left + Math.floor((width - side) / 2), top + Math.floor((height - side) / 2), side);

/** @type {(context: Context, place: Place, turn: Turn, level: number) => void} */
function paintCloseup(context, place, turn, level) {
  const { left, top, width, height } = place.frame;
  context.save();
  context.beginPath();
  context.rect(left, top, width, height);
  context.clip();
  if (!covers(place.picture, place.frame)) hatch(context, place);
  paintView(context, place, turn.tile, level);
  markCloseup(context, place, turn);
  context.restore();
}

/**
 * Only the pixels in the frame are drawn, since browsers round when they stretch very far.
 *
 * @type {(context: Context, place: Place, tile: Tile, level: number) => void}
 */
function paintView(context, { frame, picture, target, scale }, tile, level) {
  const range = (/** @type {number} */ from, /** @type {number} */ length) => {
    const first = Math.max(Math.floor(from / scale), 0);
    return [first, Math.min(Math.ceil((from + length) / scale), tile.size) - first];
  };
  const [x, across] = range(frame.left - picture.left, frame.width);
  const [y, down] = range(frame.top - picture.top, frame.height);
  const [left, top] = [picture.left + x * scale, picture.top + y * scale];
  context.drawImage(bitmapOf(tile), x, y, across, down, left, top, across * scale, down * scale);
  fillPatch(context, target, tile.choices[level]);
}

/** @type {(outer: Box, inner: Box) => boolean} */
function covers(outer, inner) {
  const [left, top] = [inner.left - outer.left, inner.top - outer.top];
  const [right, bottom] = [outer.width - inner.width - left, outer.height - inner.height - top];
  return Math.min(left, top, right, bottom) >= 0;
}

/** @type {(context: Context, place: Place) => void} */
function hatch(context, { frame, ratio }) {
  const { left, top, width, height } = frame;
  const lines = new Path2D();
  for (let along = 0; along < width + height; along += BEYOND.pitch * ratio) {
    lines.moveTo(left + along, top);
    lines.lineTo(left + along - height, top + height);
  }
  fill(context, frame, BEYOND.ground);
  context.strokeStyle = BEYOND.line;
  context.lineWidth = ratio;
  context.stroke(lines);
}

/** @param {Tile} tile */
function bitmapOf(tile) {
  const known = bitmaps.get(tile);
  if (known) return known;
  const image = new ImageData(tile.size, tile.size);
  image.data.fill(255);
  tile.greys.forEach((grey, at) => {
    image.data.fill(SCREEN_GREYS[grey], 4 * at, 4 * at + 3);
  });
  const bitmap = document.createElement("canvas");
  bitmap.width = bitmap.height = tile.size;
  contextOf(bitmap).putImageData(image, 0, 0);
  bitmaps.set(tile, bitmap);
  return bitmap;
}

// The marks. The methods text describes them, in reports/display.py.

/**
 * The close-up's marker never leaves, and gives the verdict where the eye already is.
 *
 * @type {(context: Context, place: Place, turn: Turn) => void}
 */
function markCloseup(context, place, turn) {
  const { tile, trial, preview, outcome } = turn;
  const { path, reach } = tile.board.marker(place, tile);
  path.addPath(ticks(place, reach));
  const missed = preview === null ? trial.wrong.length : trial.wrong.includes(preview);
  if (outcome) outline(context, path, GREEN, 3 * place.ratio);
  else outline(context, path, missed ? RED : AMBER, (preview === null ? 2.5 : QUIET) * place.ratio);
  markCover(context, place, turn);
}

/** The whole picture, beside a close-up. @type {typeof markCloseup} */
function markWhole(context, place, { tile, outcome }) {
  paintPointers(context, place);
  outline(
    context,
    tile.board.marker(place, tile).path,
    outcome ? GREEN : AMBER,
    QUIET * place.ratio,
  );
}

/**
 * The only view. Its pixels are small, so a preview puts the marker away.
 *
 * @type {(context: Context, place: Place, turn: Turn, fresh: boolean) => void}
 */
function markAlone(context, place, turn, fresh) {
  const { tile, trial, preview, outcome } = turn;
  const { path, reach } = tile.board.marker(place, tile);
  const { ratio } = place;
  paintPointers(context, place);
  if (outcome) outline(context, path, GREEN, 3 * ratio);
  else if (preview === null || fresh) outline(context, path, AMBER, 2 * ratio);
  if (preview === null && !trial.wrong.length) outline(context, guides(place, reach), AMBER, ratio);
  markCover(context, place, turn);
}

/** Brackets just inside a hole tell its cover from the picture. @type {typeof markCloseup} */
function markCover(context, place, turn) {
  const { target, scale, ratio } = place;
  const { tile, preview, outcome } = turn;
  if (tile.hole) {
    const reach = (tile.hole + 0.5) * scale - QUIET * ratio;
    outline(context, cornersRound(target, reach, reach / 4), AMBER, QUIET * ratio);
  }
  if (preview !== null && !outcome) tile.board.paintReminder?.(context, place, turn);
}

/**
 * They point inwards from the marker, along the target's row and column.
 *
 * @type {(place: Place, reach: number) => Path2D}
 */
function ticks({ target, scale }, reach) {
  const { x, y } = centreOf(target);
  return new Path2D(
    `M${x - reach} ${y}h${scale}M${x + reach} ${y}h${-scale}` +
      `M${x} ${y - reach}v${scale}M${x} ${y + reach}v${-scale}`,
  );
}

/** Lines from the picture's edges to the marker. @type {(place: Place, reach: number) => Path2D} */
function guides({ frame: { left, top, width, height }, target }, reach) {
  const { x, y } = centreOf(target);
  const [right, bottom] = [left + width, top + height];
  return new Path2D(
    `M${left} ${y}H${Math.max(x - reach, left)}M${right} ${y}H${Math.min(x + reach, right)}` +
      `M${x} ${top}V${Math.max(y - reach, top)}M${x} ${bottom}V${Math.min(y + reach, bottom)}`,
  );
}

/**
 * Arrowheads just outside the picture, on the target's row and column.
 *
 * @type {(context: Context, place: Place) => void}
 */
function paintPointers(context, { frame: { left, top, width, height }, target, ratio }) {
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
