/** How large the two views can be, and where everything lies. Nothing here knows of a page. */

/** @import {Arrangement, Box, Group, Size} from "./arrangements.js" */

import { alone, beside, centred, flanked, sideways, split, upright } from "./arrangements.js";

/**
 * @typedef {object} Window
 * @property {number} width CSS pixels.
 * @property {number} height
 * @property {number} ratio Device pixels to a CSS pixel.
 * @property {number} density The same before a phone shrank the page to show the "desktop site".
 *
 * @typedef {object} Needs Of the whole study, so that all its trials are seen at one size.
 * @property {number} size The largest picture.
 * @property {boolean} closeup
 * @property {number} hole The largest radius.
 * @property {number} patch The largest target's side.
 * @property {number} choices
 * @property {number} headroom The most CSS pixels that a palette needs beyond the usual height.
 * @property {number} [scale] Set by card sizing.
 *
 * @typedef {object} Layout
 * @property {number} ratio
 * @property {number} scale Device pixels to a picture pixel, in the whole picture.
 * @property {number} zoom The same in the close-up, or 0.
 * @property {Arrangement} arrangement
 * @property {Record<string, Box>} boxes In whole device pixels.
 *
 * @typedef {{arrangement: Arrangement, scale: number, lift: number}} Choice
 */

/** Limits on a picture pixel's side in the whole picture and in the close-up, in CSS pixels. */
const WHOLE = { least: 2, most: 10 };
const NEAR = { least: 8, laptop: 12, most: 20 };
/** Beside a close-up, the whole picture may have smaller pixels, down to these sides in all. */
const SIDE = { wanted: 120, least: 80 };
/** Picture pixels across the close-up: as many as are wanted, and as few as will do. */
const SPAN = { wanted: 25, least: 13 };
/** The pixels that are wanted beyond a hole's edge. */
const RIM = 3;
const [PALETTE, STRIP, SWATCH] = [56, 512, 9];
const EDGE = { across: 10, down: 4 };
/** A palette that needs headroom is given more where that costs nothing else. */
const LIFTS = [1, 1.6];

/**
 * The best layout for a window, or null if the task cannot be seen well enough in it.
 *
 * @param {Window} window
 * @param {Needs} needs
 * @param {number} [headroom] That of the present game.
 * @returns {Layout | null}
 */
export function layOut(window, needs, headroom = needs.headroom) {
  const choice = choose(window, needs);
  if (!choice) return null;
  const { group, zoom, across } = draft(window, needs, choice, headroom);
  // A hole whose edge is out of sight anyway should not cost the whole picture its room.
  if (zoom && needs.hole && across < 2 * needs.hole + 3) {
    return layOut(window, { ...needs, hole: 0 }, headroom);
  }
  const boxes = centred(group, window);
  for (const name in boxes) boxes[name] = onDevice(boxes[name], window.ratio);
  return { ratio: window.ratio, scale: choice.scale, zoom, arrangement: choice.arrangement, boxes };
}

/** @type {(window: Window, needs: Needs) => Choice | undefined} */
function choose(window, needs) {
  for (const arrangements of preferences(window, needs)) {
    const ranked = arrangements
      .flatMap((arrangement) => scalesOf(window, needs).map((scale) => ({ arrangement, scale })))
      .flatMap((choice) => LIFTS.map((lift) => ({ ...choice, lift })))
      .map((choice) => ({ ...choice, merit: meritOf(window, needs, choice) }))
      .sort((a, b) => b.merit - a.merit);
    if (ranked[0]?.merit) return ranked[0];
  }
}

/**
 * The second kind is tried only if none of the first fits.
 *
 * @type {(window: Window, needs: Needs) => Arrangement[][]}
 */
function preferences({ width, height }, { closeup }) {
  if (closeup) {
    const kinds = [[beside, upright], [sideways]];
    return height < 480 ? kinds.reverse() : kinds;
  }
  const low = height <= 640 && width >= 1.5 * height;
  return [[low ? flanked : alone(width <= 512 && height >= 512 ? "column" : "row")], [split]];
}

/** @type {(window: Window, needs: Needs) => number[]} */
function scalesOf({ density }, { size, closeup, scale }) {
  if (scale) return [scale];
  const least = closeup ? (SIDE.least * density) / size : WHOLE.least * Math.max(density, 1);
  const all = Array.from({ length: Math.round(WHOLE.most * density) }, (_, at) => at + 1);
  return all.filter((each) => each >= least);
}

/**
 * Zero if it does not fit. Seeing all that is wanted round the target counts most, then a
 * comfortable pixel there, and then the size of the whole picture.
 *
 * @type {(window: Window, needs: Needs, choice: Choice) => number}
 */
function meritOf(window, needs, choice) {
  const { group, zoom, down, across } = draft(window, needs, choice, needs.headroom);
  const room = roomIn(window);
  if (group.width > room.width + 0.01 || group.height > room.height + 0.01) return 0;
  const whole = choice.scale * (1 + choice.lift / 50);
  if (!needs.closeup) return whole;
  const seen = Math.min(down, across);
  if (seen < Math.max(SPAN.least, needs.patch + 6)) return 0;
  // Round a large hole it is the whole picture that tells most.
  const comfort = spanOf(needs) > SPAN.wanted ? 0 : 2;
  const pixel = Math.min(zoom / window.density, leastPixel(window) + comfort);
  const side = (needs.size * choice.scale) / window.density;
  const met = Math.min(seen / spanOf(needs), 1) * Math.min(side / SIDE.wanted, 1);
  return whole * pixel ** 2 * met ** 3;
}

/**
 * @type {(window: Window, needs: Needs, choice: Choice, headroom: number) =>
 *   {group: Group, zoom: number, across: number, down: number}}
 */
function draft(window, needs, { arrangement, scale, lift }, headroom) {
  let near = { zoom: 0, across: 0, down: 0 };
  const group = arrangement.build({
    room: roomIn(window),
    side: (needs.size * scale) / window.ratio,
    strip: Math.max(STRIP, SWATCH * needs.choices),
    palette: PALETTE + Math.round(lift * headroom),
    tallest: PALETTE + Math.round(lift * needs.headroom),
    closeup(room, liked) {
      near = closeupIn(room, liked, window, needs, scale);
      const pixel = near.zoom / window.ratio;
      return { width: near.across * pixel, height: near.down * pixel };
    },
  });
  return { group, ...near };
}

/**
 * An odd number of pixels each way, so that one of them is at the centre.
 *
 * @type {(room: Size, liked: Size, window: Window, needs: Needs, scale: number) =>
 *   {zoom: number, across: number, down: number}}
 */
function closeupIn(room, liked, window, needs, scale) {
  const [{ ratio, density }, span] = [window, spanOf(needs)];
  const roomy = liked.height >= span * leastPixel(window);
  const height = roomy ? Math.min(liked.height, room.height) : room.height;
  const short = Math.min(room.width, height) * ratio;
  const hidesRim = short < (2 * needs.hole + 5) * leastPixel(window) * density;
  const least = Math.ceil((needs.hole && hidesRim ? NEAR.least : leastPixel(window)) * density);
  const zoom = Math.max(Math.floor(Math.min(short / span, NEAR.most * density)), least, 2 * scale);
  const pixels = (/** @type {number} */ length) =>
    2 * Math.floor(((length * ratio) / zoom - 1) / 2) + 1;
  const down = Math.min(pixels(height), Math.max(pixels(liked.height), span));
  return {
    zoom,
    down,
    across: Math.min(pixels(room.width), Math.max(pixels(liked.width), down, span)),
  };
}

/** @type {(needs: Needs) => number} */
const spanOf = ({ hole }) => Math.max(SPAN.wanted, 2 * (hole + RIM) + 1);

/** @type {(window: Window) => number} */
function leastPixel({ width, height, ratio, density }) {
  const [across, down] = [width, height].map((length) => (length * ratio) / density);
  const large = (across >= 900 && down >= 400) || Math.min(across, down) >= 600;
  return large ? NEAR.laptop : NEAR.least;
}

/** @type {(window: Window) => Size} */
const roomIn = ({ width, height }) => ({
  width: width - 2 * EDGE.across,
  height: height - 2 * EDGE.down,
});

/** @type {(box: Box, ratio: number) => Box} */
function onDevice(box, ratio) {
  const [left, top, width, height] = [box.left, box.top, box.width, box.height].map((length) =>
    Math.round(length * ratio),
  );
  return { left, top, width, height };
}
