/** Shows a turn: keeps the canvas, the blink and the palette's accessible state up to date. */

/** @import {Turn} from "./turn.js" */
/** @import {Layout} from "./layout.js" */

import { contextOf } from "./canvas.js";
import { find, wording, write } from "./page.js";
import { paint } from "./paint.js";
import { arrange, layoutNow, onReshape, pinched } from "./screen.js";
import { caughtUp, guessOf } from "./turn.js";

/** The first and the last choice for this long each is 1.6 Hz, well under the 3 Hz that is safe. */
const BLINK_MS = 320;
/** The marker stays this long on a new target, because the hand is often already on the palette. */
const FRESH_MS = 700;
const HINT_SIZES = ["", "14px", "13px", "12px", "11px"];

/** @typedef {{title: string, done: number, hint: string}} Caption */

export class View {
  element = find("#board");
  /** @type {HTMLCanvasElement} */
  canvas = find("#canvas");
  /** @type {Turn | null} */
  turn = null;
  /** Null while the picture does not fit. @type {Layout | null} */
  layout = null;
  /** @type {number | undefined} */
  pixelsPerMm;
  hint = "";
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
    if (before?.tile.move === turn.tile.move) this.draw();
    else this.fit();
  }

  clear() {
    clearInterval(this.blinker);
    this.turn = null;
  }

  fit() {
    if (!this.turn) return;
    this.layout = pinched() ? null : layoutNow(this.pixelsPerMm, this.turn.tile.move.headroom);
    this.element.classList.toggle("cramped", !this.layout);
    if (this.layout) arrange(this.canvas, this.layout);
    this.fitHint();
    this.draw();
  }

  /** @type {(caption: Caption) => void} */
  caption({ title, done, hint }) {
    write(find("#board-title"), title);
    find("#progress").setAttribute("value", `${done}`);
    if (hint === this.hint) return;
    this.hint = hint;
    write(find("#hint"), hint);
    this.fitHint();
  }

  /** A long hint gets smaller type, not more room, so that nothing else ever moves. */
  fitHint() {
    const hint = find("#hint");
    for (const size of HINT_SIZES) {
      hint.style.fontSize = size;
      if (hint.scrollHeight <= hint.clientHeight) return;
    }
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
    write(find("#verdict"), status && !caughtUp(turn) ? say(...status) : "");
    write(find("#readout"), readout ? say(...readout) : "");
    Object.assign(this.element.dataset, {
      phase,
      move: tile.move.name,
      elsewhere: caughtUp(turn),
      points: Math.sign(turn.outcome?.points ?? 0),
      trial: JSON.stringify({ ...trial, size, side, bits: Math.log2(choices.length) }),
    });
  }

  /** The facts about the display that are recorded with a guess. */
  display() {
    const { scale, zoom, ratio } = /** @type {Layout} */ (this.layout);
    return {
      scale,
      closeup_scale: zoom || null,
      pixel_ratio: ratio,
      pixel_mm: this.pixelsPerMm ? scale / this.pixelsPerMm : null,
      viewport_width: this.element.clientWidth,
      viewport_height: this.element.clientHeight,
    };
  }
}
