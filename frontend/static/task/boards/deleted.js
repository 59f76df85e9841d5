/** The classic board: a whole picture, less some scattered pixels. */

/** @import {Board} from "../games.js" */

import { pictureOf, pixels, plainSpot } from "./pixels.js";

/** In practice, this many rows of pixels are left whole round the target and what covers it. */
const CLEAR = 2;

/** @type {Board} */
export const deleted = {
  ...pixels,
  name: "deleted",

  /** Hides what the condition hides. Half a picture away lies the hole of a later target. */
  puzzle(order) {
    const { size, bits, look, truth, random } = order;
    const [count, hole] = [2 ** bits, Math.min(look.hole ?? 0, size - 4)];
    const hidden = hole || Number(look.annulus);
    const window = Math.max(look.window ?? size, hidden + 1);
    const { x, y, levels } = plainSpot(order, hidden);
    const [laterX, laterY] = [x, y].map((at) => (at + (size >> 1)) % size);
    const shown = levels.map((level, at) => {
      const [across, down] = [at % size, Math.floor(at / size)];
      const far = Math.max(Math.abs(across - x), Math.abs(down - y));
      const fromLater = Math.max(Math.abs(across - laterX), Math.abs(down - laterY));
      if (far > window || (hole && far <= hole)) return count / 2;
      if (far <= hidden) return far ? 0 : (truth + count / 2) % count;
      if (far <= hidden + CLEAR) return level;
      if (hole && fromLater <= hole) return count / 2;
      if (random() >= look.deleted) return level;
      return look.fill === "black" ? 0 : count * random();
    });
    return { x, y, picture: { ...pictureOf(shown, bits), hole, covered: hidden > 0 } };
  },

  /** In a hole's own grey the target would look as if it had gone, so a hairline sets it off. */
  paintReminder(context, { target: { left, top, width }, ratio }, { tile, preview }) {
    if (!tile.hole || preview !== tile.choices.length / 2) return;
    const hair = Math.ceil(ratio);
    context.strokeStyle = "#000";
    context.lineWidth = hair;
    context.strokeRect(left - hair / 2, top - hair / 2, width + hair, width + hair);
  },
};
