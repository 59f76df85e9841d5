/** The ways in which the board's parts can be put together. Lengths are in CSS pixels. */

/**
 * @typedef {{left: number, top: number, width: number, height: number}} Box
 * @typedef {{width: number, height: number}} Size
 * @typedef {Size & {at: (left: number, top: number) => Record<string, Box>}} Group
 *
 * @typedef {object} Parts
 * @property {Size} room
 * @property {number} side The whole picture's.
 * @property {number} strip The palette's width, where there is room.
 * @property {number} palette The palette's height in the present game.
 * @property {number} tallest Its height in any game of the study, so that all get one close-up.
 * @property {(room: Size, liked: Size) => Size} closeup The close-up that suits a room.
 *
 * @typedef {object} Arrangement
 * @property {string} name
 * @property {"row" | "column" | "side"} foot How the hint and the buttons lie.
 * @property {(parts: Parts) => Group} build
 */

const HEAD = 32;
const FOOT = { row: 48, column: 112 };
const ASIDE = { least: 176, most: 260 };
const NARROWEST_STRIP = 280;
/** Room for an arrowhead. */
const GAP = 10;
const BETWEEN = 2 * GAP + 4;
/** The palette keeps this much clear below its strip. */
const HEM = 6;

/** @type {(side: number) => Group} */
const picture = (side) => part("picture", side, side);

/**
 * The two views side by side, with their tops and bottoms level if they can be.
 *
 * @type {Arrangement}
 */
export const beside = {
  name: "beside",
  foot: "row",
  build({ room, side, strip, palette, tallest, closeup }) {
    const width = room.width - side - BETWEEN;
    const height = room.height - HEAD - FOOT.row - 2 * GAP - tallest;
    const near = closeup({ width, height }, { width: strip, height: side + HEM - GAP - tallest });
    const level = side + HEM - GAP - near.height;
    const tall = level > palette && level < palette + 40 ? level : palette;
    const wide = Math.max(near.width, NARROWEST_STRIP);
    const views = row(
      column(picture(side), gap(HEM)),
      gap(BETWEEN),
      column(part("closeup", near.width, near.height), gap(GAP), part("palette", wide, tall)),
    );
    const [head, foot] = [part("head", views.width, HEAD), part("foot", views.width, FOOT.row)];
    return column(head, gap(GAP), views, foot);
  },
};

/** Upright, with the palette lowest, so that the hand covers neither view. @type {Arrangement} */
export const upright = {
  name: "upright",
  foot: "column",
  build({ room, side, strip, palette, tallest, closeup }) {
    const width = Math.min(room.width, Math.max(side, strip));
    const height = room.height - HEAD - side - FOOT.column - 4 * GAP - tallest;
    const near = closeup({ width, height }, { width, height: 0 });
    return column(
      part("head", width, HEAD),
      gap(GAP),
      picture(side),
      gap(2 * GAP),
      part("closeup", near.width, near.height),
      gap(GAP),
      part("palette", width, palette),
      part("foot", width, FOOT.column),
    );
  },
};

/** A phone on its side: the picture has the whole height. @type {Arrangement} */
export const sideways = {
  name: "sideways",
  foot: "side",
  build({ room, side, palette, tallest, closeup }) {
    const left = room.width - side - BETWEEN;
    const height = room.height - HEAD - 2 * GAP - tallest;
    const near = closeup({ width: left - BETWEEN - ASIDE.least, height }, { width: 0, height: 0 });
    const aside = Math.min(left - BETWEEN - near.width, ASIDE.most);
    const middle = row(
      part("closeup", near.width, near.height),
      gap(BETWEEN),
      part("foot", aside, Math.max(near.height, Math.min(height, FOOT.column))),
    );
    const [head, strip] = [
      part("head", middle.width, HEAD),
      part("palette", middle.width, palette),
    ];
    return row(picture(side), gap(BETWEEN), column(head, gap(GAP), middle, gap(GAP), strip));
  },
};

/** One view, as in the paper. @type {(foot: "row" | "column") => Arrangement} */
export const alone = (foot) => ({
  name: "alone",
  foot,
  build({ room, side, strip, palette }) {
    const width = Math.min(room.width, Math.max(side, strip));
    return column(
      part("head", width, HEAD),
      gap(GAP),
      picture(side),
      gap(GAP),
      part("palette", width, palette),
      part("foot", width, FOOT[foot]),
    );
  },
});

/** One view in a low window, with the words on either side of it. @type {Arrangement} */
export const flanked = {
  name: "flanked",
  foot: "side",
  build({ room, side, strip, palette }) {
    const width = Math.max(side, Math.min(strip, room.width - 2 * (ASIDE.least + GAP)));
    const aside = Math.min(Math.max((room.width - width) / 2 - GAP, ASIDE.least), ASIDE.most);
    return row(
      part("head", aside, 3 * HEAD),
      gap(GAP),
      column(gap(HEM), picture(side), gap(GAP), part("palette", width, palette - HEM - 2)),
      gap(GAP),
      part("foot", aside, side),
    );
  },
};

/** One view in a window too low for anything under it. @type {Arrangement} */
export const split = {
  name: "split",
  foot: "column",
  build({ room, side, strip, palette }) {
    const width = Math.min(Math.max(room.width - side - BETWEEN, NARROWEST_STRIP), strip);
    const rest = column(
      part("head", width, HEAD),
      gap(GAP),
      part("palette", width, palette),
      part("foot", width, FOOT.column),
    );
    return row(picture(side), gap(BETWEEN), rest);
  },
};

// Rows and columns of parts, each centred across the line that they make.

/** @type {(name: string, width: number, height: number) => Group} */
const part = (name, width, height) => ({
  width,
  height,
  at: (left, top) => ({ [name]: { left, top, width, height } }),
});

/** @type {(length: number) => Group} */
const gap = (length) => ({ width: length, height: length, at: () => ({}) });

/** @type {(...groups: Group[]) => Group} */
function row(...groups) {
  const height = Math.max(...groups.map((group) => group.height));
  const start = (/** @type {number} */ index) =>
    groups.slice(0, index).reduce((sum, group) => sum + group.width, 0);
  /** @type {Group["at"]} */
  const at = (left, top) =>
    Object.assign(
      {},
      ...groups.map((group, index) =>
        group.at(left + start(index), top + (height - group.height) / 2),
      ),
    );
  return { width: start(groups.length), height, at };
}

/** @type {typeof row} */
const column = (...groups) => turned(row(...groups.map(turned)));

/** The same group as seen with across and down swapped. @type {(group: Group) => Group} */
const turned = ({ width, height, at }) => ({
  width: height,
  height: width,
  at: (left, top) => at(top, left),
});

/** @type {(group: Group, room: Size) => Record<string, Box>} */
export const centred = (group, room) =>
  group.at((room.width - group.width) / 2, (room.height - group.height) / 2);
