/** Shows a turn: keeps the canvas, the blink and the palette's accessible state up to date. */

/** @import {Turn} from "./turn.js" */
/** @import {Layout} from "./layout.js" */

import { contextOf } from "./canvas.js";
import { arrange, onReshape, pinched, scaleFor } from "./layout.js";
import { find, wording, write } from "./page.js";
import { paint } from "./paint.js";
import { guessOf } from "./turn.js";

/** The first and the last choice for this long each is 1.6 Hz, well under the 3 Hz that is safe. */
const BLINK_MS = 320;
/** The marker stays this long on a new target, because the hand is often already on the palette. */
const FRESH_MS = 700;

export class View {
  element = find("#board");
  /** @type {HTMLCanvasElement} */
  canvas = find("#canvas");
  /** @type {Turn | null} */
  turn = null;
  /** Null while the picture does not fit. @type {Layout | null} */
  layout = null;
  /** Tiles up to this size are all shown at one scale. */
  size = 0;
  /** @type {number | undefined} */
  pixelsPerMm;
  moment = { lit: true, fresh: true };
  blinker = 0;
  freshness = 0;

  constructor() {
    onReshape(() => this.fit());
  }

  /** @param {Turn} turn */
  show(turn) {
    const before = this.turn;
    this.turn = turn;
    if (!before || before.trial.number !== turn.trial.number) this.announceTarget();
    this.describe(turn);
    if (before?.tile.size === turn.tile.size) this.draw();
    else this.fit();
  }

  clear() {
    clearInterval(this.blinker);
    this.turn = null;
  }

  fit() {
    if (!this.turn) return;
    const size = Math.max(this.size, this.turn.tile.size);
    const scale = pinched() ? null : scaleFor(size, this.pixelsPerMm);
    this.element.classList.toggle("cramped", !scale);
    this.layout = scale ? arrange(this.canvas, size, scale, this.turn.tile.move.headroom) : null;
    if (this.layout) this.element.dataset.pixel = `${this.layout.scale / this.layout.ratio}`;
    this.draw();
  }

  draw() {
    this.element.classList.toggle("fresh", this.moment.fresh);
    if (this.layout && this.turn)
      paint(contextOf(this.canvas), this.layout, this.turn, this.moment);
  }

  announceTarget() {
    clearInterval(this.blinker);
    clearTimeout(this.freshness);
    this.moment = { lit: true, fresh: true };
    this.blinker = setInterval(() => {
      this.moment.lit = !this.moment.lit;
      if (this.turn?.preview === null) this.draw();
    }, BLINK_MS);
    this.freshness = setTimeout(() => {
      this.moment.fresh = false;
      this.draw();
    }, FRESH_MS);
  }

  /** @param {Turn} turn */
  describe(turn) {
    const { phase, trial, tile, preview } = turn;
    const { size, side, choices } = tile;
    const [say, palette] = [wording(tile), find("#palette")];
    const { value, status, readout } = tile.move.describe(turn);
    find("#picture").setAttribute("aria-label", say("picture_label"));
    palette.setAttribute("aria-label", say("palette_label"));
    palette.setAttribute("aria-valuemax", `${choices.length}`);
    palette.setAttribute("aria-valuenow", `${(preview ?? 0) + 1}`);
    palette.setAttribute("aria-valuetext", preview === null ? say("palette_none") : say(...value));
    find("#confirm").setAttribute("aria-disabled", `${!guessOf(turn)}`);
    write(find("#confirm"), say("confirm"));
    write(find("#verdict"), status ? say(...status) : "");
    write(find("#readout"), readout ? say(...readout) : "");
    Object.assign(this.element.dataset, {
      phase,
      points: Math.sign(turn.outcome?.points ?? 0),
      trial: JSON.stringify({ ...trial, size, side, bits: Math.log2(choices.length) }),
    });
  }

  /** The facts about the display that are recorded with a guess. */
  display() {
    const { scale, ratio } = /** @type {Layout} */ (this.layout);
    return {
      scale,
      pixel_ratio: ratio,
      pixel_mm: this.pixelsPerMm ? scale / this.pixelsPerMm : null,
      viewport_width: this.element.clientWidth,
      viewport_height: this.element.clientHeight,
    };
  }
}
