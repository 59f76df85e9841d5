/** One coefficient of a Haar or DCT description is missing, and with it a pattern in a patch. */

/** @import {Board, Place} from "../games.js" */

import { AMBER, centreOf, cornersRound, fill, fillPatch, outline } from "../canvas.js";
import { bytesOf, levelsOf } from "../turn.js";
import { scene } from "./pixels.js";

/** A row of patterns at full contrast is tiring to look at. */
const SWATCH = { ground: "#383838", grey: 160, swing: 70 };
/** Screen greys either way, in the strongest choice of practice. */
const SWING = 90;

/** @type {Board} */
export const coefficients = {
  name: "coefficients",

  read({ size, bits, levels, candidates: { side, greys } }) {
    const [all, area] = [bytesOf(greys), side * side];
    const choices = levelsOf(2 ** bits).map((at) => all.subarray(at * area, (at + 1) * area));
    return { size, greys: bytesOf(levels), side, choices };
  },

  /** The patch lies in the middle of a square of wallpaper, and one choice carries that on. */
  puzzle({ size, bits, look: { pattern = [1] }, truth, random }) {
    const [side, last] = [Math.sqrt(pattern.length), 2 ** bits - 1];
    const choices = levelsOf(last + 1).map((level) =>
      Uint8Array.from(pattern, (share) => 128 + SWING * share * ((2 * level) / last - 1)),
    );
    const round = Math.ceil(6 / side);
    const [x, y] = [0, 0].map(
      () => side * (round + Math.floor(random() * (Math.floor(size / side) - 2 * round))),
    );
    const greys = scene(size, 8).map((grey, at) => {
      const [across, down] = [at % size, Math.floor(at / size)];
      const blocks = [across - x, down - y].map((by) => Math.abs(Math.floor(by / side)));
      const within = (down % side) * side + (across % side);
      const far = Math.max(...blocks);
      return far > round ? grey : choices[far ? truth : last - truth][within];
    });
    return { x, y, picture: { size, greys, side, choices } };
  },

  marker(place) {
    const [{ x, y }, reach] = [centreOf(place.target), reachOf(place)];
    const path = new Path2D();
    path.rect(x - reach, y - reach, 2 * reach, 2 * reach);
    return { path, reach };
  },

  /** The choices can differ very little, so the marker's corners stay to hold the eye. */
  paintReminder(context, place) {
    const corners = cornersRound(place.target, reachOf(place), 5 * place.ratio);
    outline(context, corners, AMBER, 1.5 * place.ratio);
  },

  /** The patches themselves look alike, so a swatch shows the pattern that sets them apart. */
  paintSwatch(context, box, { choices }, level) {
    const last = choices.length - 1;
    const pattern = Array.from(choices[last], (grey, at) => grey - choices[0][at]);
    const gain = ((2 * level) / last - 1) / Math.max(...pattern.map(Math.abs), 1);
    const greys = Uint8Array.from(pattern, (change) => SWATCH.grey + SWATCH.swing * gain * change);
    const gap = Math.round(Math.min(box.width, box.height) / 8);
    const width = Math.min(box.width, box.height) - 2 * gap;
    const height = Math.max(width, Math.round(box.height / 2));
    const left = box.left + Math.floor((box.width - width) / 2);
    const top = box.top + Math.floor((box.height - height) / 2);
    fill(context, box, SWATCH.ground);
    fillPatch(context, { left, top, width, height }, greys);
  },
};

/** @type {(place: Place) => number} */
function reachOf({ target, scale, ratio }) {
  return target.width / 2 + Math.max(3 * scale, 12 * ratio);
}
