/** The pixels before the target in reading order, and a flat grey cover over the rest. */

/** @import {Board} from "../games.js" */

import { AMBER, centreOf, outline } from "../canvas.js";
import { pictureOf, pixels, plainSpot } from "./pixels.js";

/** @type {Board} */
export const uncovering = {
  ...pixels,
  name: "uncovering",

  puzzle(order) {
    const { x, y, levels } = plainSpot(order, 0);
    levels.fill(2 ** order.bits / 2, y * order.size + x);
    return { x, y, picture: pictureOf(levels, order.bits) };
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
