/** One coefficient of a Haar or DCT description is missing, and with it a pattern in a patch. */

/** @import {Board, Place} from "../games.js" */

import { AMBER, centreOf, fill, fillPatch, outline } from "../canvas.js";
import { shuffled } from "../chance.js";
import { bytesOf, levelsOf } from "../turn.js";

/** A row of patterns at full contrast is tiring to look at. */
const SWATCH = { ground: "#383838", grey: 160, swing: 70 };
const PRACTICE = { side: 4, count: 16, planks: 5, greysPerLevel: 8 };

/** @type {Board} */
export const coefficients = {
  name: "coefficients",

  read({ size, bits, levels, candidates: { side, greys } }) {
    const [all, area] = [bytesOf(greys), side * side];
    const choices = levelsOf(2 ** bits).map((at) => all.subarray(at * area, (at + 1) * area));
    return { size, greys: bytesOf(levels), side, choices };
  },

  /** Each patch lies across the join of two plain planks, and one choice carries the join on. */
  puzzles(size, count) {
    const { side, planks } = PRACTICE;
    const [width, fence] = [Math.ceil(size / planks), paintFence()];
    const greys = Uint8Array.from(
      { length: size * size },
      (_, at) => fence[Math.floor((at % size) / width)].grey,
    );
    const joins = shuffled(levelsOf(planks).slice(1)).slice(0, count);
    return joins.map((plank) => ({
      picture: {
        size,
        greys,
        side,
        choices: edges((fence[plank - 1].grey + fence[plank].grey) / 2),
      },
      x: plank * width - side / 2,
      y: side + Math.floor(Math.random() * (size - 3 * side)),
      truth: fence[plank].level,
    }));
  },

  marker(place) {
    const [{ x, y }, reach] = [centreOf(place.target), reachOf(place)];
    const path = new Path2D();
    path.rect(x - reach, y - reach, 2 * reach, 2 * reach);
    return { path, reach };
  },

  /** The choices can differ very little, so the marker's corners stay to hold the eye. */
  paintReminder(context, place) {
    const [{ x, y }, reach, arm] = [centreOf(place.target), reachOf(place), 5 * place.ratio];
    const corners = [-1, 1].flatMap((right) =>
      [-1, 1].map(
        (down) => `M${x + right * (reach - arm)} ${y + down * reach}h${right * arm}v${-down * arm}`,
      ),
    );
    outline(context, new Path2D(corners.join("")), AMBER, 1.5 * place.ratio);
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

/** How much lighter the left of a practice patch is than its mean. @param {number} level */
const tilt = (level) => (level - (PRACTICE.count - 1) / 2) * PRACTICE.greysPerLevel;

/**
 * The planks' greys, and the level of the join on each one's left. No level comes twice, and
 * the two faintest never do. The greys leave room for every choice on either side.
 */
function paintFence() {
  const fence = [{ grey: 128, level: -1 }];
  while (fence.length < PRACTICE.planks) {
    const { grey } = fence[fence.length - 1];
    const options = levelsOf(PRACTICE.count)
      .filter(
        (level) =>
          Math.abs(tilt(level)) > PRACTICE.greysPerLevel &&
          fence.every((used) => used.level !== level),
      )
      .map((level) => ({ grey: grey - 2 * tilt(level), level }))
      .filter((plank) => plank.grey > 50 && plank.grey < 205);
    fence.push(shuffled(options)[0]);
  }
  return fence;
}

/** @param {number} mean */
function edges(mean) {
  const { side, count } = PRACTICE;
  return levelsOf(count).map((level) =>
    Uint8Array.from({ length: side * side }, (_, at) =>
      at % side < side / 2 ? mean + tilt(level) : mean - tilt(level),
    ),
  );
}
