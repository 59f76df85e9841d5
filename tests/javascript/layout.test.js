import assert from "node:assert/strict";
import { test } from "node:test";
import { seeded } from "../../frontend/static/task/chance.js";
import { layOut } from "../../frontend/static/task/layout.js";

const USUAL = { size: 128, closeup: true, hole: 0, patch: 1, choices: 16, headroom: 0 };
const windowOf = (width, height, ratio) => ({ width, height, ratio, density: ratio });

/** Studies and windows of all kinds. */
function* cases(count, limits = {}) {
  const random = seeded(0.17);
  const pick = (...items) => items[Math.floor(random() * items.length)];
  const between = (least, most) => Math.round(least * (most / least) ** random());
  for (let made = 0; made < count; made++) {
    const [least, ratio] = [pick([320, 560], [658, 320]), pick(1, 1.1, 1.25, 1.5, 2, 2.625, 3)];
    const window = windowOf(between(least[0], 2600), between(least[1], 1500), ratio);
    const needs = {
      size: pick(32, 64, 100, 128, 256, 512),
      closeup: pick(true, true, false),
      ...pick({ hole: 0, patch: pick(1, 4, 8) }, { hole: pick(1, 7, 15, 64), patch: 1 }),
      choices: pick(2, 16, 64),
      headroom: pick(0, 52),
      ...limits,
    };
    yield { window, needs, layout: layOut(window, needs), said: JSON.stringify([window, needs]) };
  }
}

const overlap = (a, b, start, length) =>
  Math.min(a[start] + a[length], b[start] + b[length]) - Math.max(a[start], b[start]);

test("the parts lie apart, inside the window, in whole device pixels", () => {
  let fitted = 0;
  for (const { window, needs, layout, said } of cases(600)) {
    if (!layout) continue;
    fitted++;
    const boxes = Object.values(layout.boxes);
    for (const [at, box] of boxes.entries()) {
      assert.ok(
        Object.values(box).every((length) => Number.isInteger(length) && length >= 0),
        said,
      );
      assert.ok(box.left + box.width <= window.width * window.ratio, said);
      assert.ok(box.top + box.height <= window.height * window.ratio, said);
      for (const other of boxes.slice(0, at)) {
        const shared = [overlap(box, other, "left", "width"), overlap(box, other, "top", "height")];
        assert.ok(Math.min(...shared) <= 1, said);
      }
    }
    const { picture, palette, closeup } = layout.boxes;
    assert.deepEqual([picture.width, picture.height], Array(2).fill(needs.size * layout.scale));
    assert.ok(palette.width >= 256 * window.ratio - 1, said);
    assert.equal(Boolean(closeup), needs.closeup);
  }
  assert.ok(fitted > 480);
});

test("a close-up has a middle pixel, is large enough, and has the palette right under it", () => {
  for (const { window, needs, layout, said } of cases(600, { closeup: true })) {
    if (!layout) continue;
    const { zoom, scale, boxes } = layout;
    const { closeup, palette } = boxes;
    const laptop = window.width >= 900 && window.height >= 400 && needs.hole <= 7;
    assert.ok(zoom >= (laptop ? 12 : 8) * window.ratio && zoom >= 2 * scale, said);
    for (const pixels of [closeup.width / zoom, closeup.height / zoom]) {
      assert.ok(pixels % 2 === 1 && pixels >= 13, said);
    }
    assert.ok(palette.top - closeup.top - closeup.height <= 40 * window.ratio, said);
    assert.ok(overlap(closeup, palette, "left", "width") >= closeup.width - 1, said);
  }
});

test("a picture of up to 128 pixels fits every window from 320×560 and 658×320", () => {
  for (const size of [32, 64, 128]) {
    for (const { layout, said } of cases(400, { size, closeup: true })) assert.ok(layout, said);
  }
});

test("the usual study fits real screens both ways up, with any game and either view", () => {
  const screens = [
    [412, 839, 2.625],
    [863, 360, 2.625],
    [393, 727, 2.75],
    [802, 293, 2.75],
    ...[1, 2, 3, 4.5].flatMap((ratio) => [
      [320, 560, ratio],
      [658, 320, ratio],
    ]),
  ];
  for (const screen of screens) {
    for (const more of [{}, { closeup: false }, { patch: 8 }, { hole: 15 }]) {
      for (const headroom of [0, 52]) {
        const needs = { ...USUAL, ...more, headroom };
        assert.ok(layOut(windowOf(...screen), needs), JSON.stringify([screen, needs]));
      }
    }
  }
});

test("a laptop shows all round a hole of 15 at 12 CSS pixels, and a phone at 8", () => {
  for (const [window, pixel] of [
    [windowOf(1366, 641, 1), 12],
    [windowOf(412, 839, 2.625), 8],
  ]) {
    const { zoom, boxes } = layOut(window, { ...USUAL, hole: 15 });
    assert.ok(zoom >= pixel * window.ratio);
    assert.ok(Math.min(boxes.closeup.width, boxes.closeup.height) / zoom >= 31 + 2 * 3);
  }
});

test("all of a study's games are seen at one size", () => {
  for (const { window, needs, layout, said } of cases(300, { headroom: 52 })) {
    const sizes = (each) => [each?.scale, each?.zoom, each?.boxes.closeup?.height];
    assert.deepEqual(sizes(layOut(window, needs, 0)), sizes(layout), said);
  }
});

test("one view has the scale that it had in release 0.1.0", () => {
  for (const [screen, scale] of [
    [[1366, 641, 1], 3],
    [[1280, 720, 1], 4],
    [[1920, 950, 1], 6],
    [[390, 664, 3], 8],
  ]) {
    assert.equal(layOut(windowOf(...screen), { ...USUAL, closeup: false }).scale, scale);
  }
});

test("a card sets the whole picture's scale, or nothing fits", () => {
  assert.equal(layOut(windowOf(1366, 641, 1), { ...USUAL, scale: 2 }).scale, 2);
  assert.equal(layOut(windowOf(1366, 641, 1), { ...USUAL, scale: 6 }), null);
});
