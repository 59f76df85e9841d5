/** The classic move: guess until right. */

/** @import {Box} from "../arrangements.js" */
/** @import {Move} from "../games.js" */
/** @import {Context} from "../canvas.js" */

import { AMBER, bandOf, centreOf, columnOf, GREEN, outline, RED } from "../canvas.js";
import { MARGIN, paintFrame, paintStrip, pointAlong, SIDEWAYS, stepBy } from "./strip.js";

/** @type {Move} */
export const guess = {
  name: "guess",
  headroom: 0,
  pauseMs: 350,
  point: (turn, { along }) => pointAlong(turn, along),
  keys: {
    ...SIDEWAYS,
    ArrowDown: stepBy(-1),
    ArrowUp: stepBy(1),
    PageDown: stepBy(-4),
    PageUp: stepBy(4),
  },
  details: () => ({}),

  describe({ phase, trial, tile, preview }) {
    const count = trial.wrong.length;
    return {
      value: ["palette_value", { grey: Number(preview) + 1, greys: tile.choices.length }],
      status: phase === "solved" ? ["right"] : count ? ["wrong", { count }] : undefined,
    };
  },

  paintPalette(context, box, ratio, { tile, trial, preview, phase }) {
    const strip = bandOf(box, MARGIN * ratio, box.height - MARGIN * ratio);
    const swatch = (/** @type {number} */ level) => columnOf(strip, level, tile.choices.length);
    paintStrip(context, strip, tile);
    for (const level of trial.wrong) crossOut(context, swatch(level), ratio);
    if (preview !== null)
      paintFrame(context, swatch(preview), phase === "solved" ? GREEN : AMBER, ratio);
  },

  judge: ({ level }, truth) => ({ correct: level === truth }),
  passes: ({ attempt }, _, mark) => attempt <= mark.guesses,
};

/** @type {(context: Context, swatch: Box, ratio: number) => void} */
function crossOut(context, swatch, ratio) {
  const [{ x, y }, up] = [centreOf(swatch), 7 * ratio];
  const arm = Math.min(0.3 * swatch.width, up);
  const cross = `M${x - arm} ${y - up}l${2 * arm} ${2 * up}m0 ${-2 * up}l${-2 * arm} ${2 * up}`;
  outline(context, new Path2D(cross), RED, Math.min(2.5 * ratio, arm));
}
