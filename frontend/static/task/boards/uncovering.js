/** The pixels before the target in reading order, and a flat grey cover over the rest. */

/** @import {Board} from "../games.js" */

import { AMBER, centreOf, outline } from "../canvas.js";
import { PRACTICE_BITS, pictureOf, pixels, plainPixels, scene } from "./pixels.js";

const COVER = 2 ** PRACTICE_BITS / 2;

/** @type {Board} */
export const uncovering = {
  ...pixels,
  name: "uncovering",

  /** A target that is nearly the cover's grey would teach people to match the cover. */
  puzzles(size, count) {
    const whole = scene(size);
    return plainPixels(whole, size)
      .filter(({ truth }) => Math.abs(truth - COVER) > 1)
      .slice(0, count)
      .sort((a, b) => a.at - b.at)
      .map((target) => {
        const levels = whole.slice().fill(COVER, target.at);
        return { ...target, picture: pictureOf(levels, PRACTICE_BITS) };
      });
  },

  /**
   * A caret on the cover points up at the target. In the cover's own grey the target would look
   * as if it had gone, so then a hairline on its two covered sides sets it off.
   */
  paintReminder(context, { target, scale, ratio }, { tile, preview }) {
    const [right, bottom] = [target.left + scale, target.top + scale];
    const [tip, arm] = [bottom + scale + 4 * ratio, 4 * ratio];
    const caret = `M${centreOf(target).x - arm} ${tip + arm}l${arm} ${-arm}l${arm} ${arm}`;
    outline(context, new Path2D(caret), AMBER, 1.5 * ratio);
    if (tile.choices[Number(preview)][0] !== tile.greys.at(-1)) return;
    const hair = Math.ceil(ratio);
    context.fillStyle = "#000";
    context.fill(
      new Path2D(
        `M${right} ${target.top}h${hair}V${bottom + hair}H${target.left}V${bottom}H${right}`,
      ),
    );
  },
};
