/** Card sizing and the display check. */

import { colourOf, contextOf } from "./canvas.js";
import { shuffled } from "./chance.js";
import { ask, config, find } from "./page.js";
import { pixelRatio } from "./screen.js";
import { greyOf } from "./turn.js";

/** The short side of an ID-1 card (ISO/IEC 7810), which fits across a phone. */
const CARD_MM = 53.98;
const DISCS = 3;

/** Device pixels per millimetre. */
export async function measureCard() {
  /** @type {HTMLInputElement} */
  const slider = find("#card-width");
  const resize = () => find("#card-shape").style.setProperty("width", `${slider.value}px`);
  slider.oninput = resize;
  resize();
  await ask("card");
  return (slider.valueAsNumber * pixelRatio()) / CARD_MM;
}

/**
 * Three of eight squares hold a disc one level away from black, and three of eight a disc one
 * level away from white. Guessing passes either end one try in 56.
 *
 * @param {number} attempt
 */
export async function checkDisplay(attempt) {
  const bits = Math.max(config.bits, 4);
  const white = 2 ** bits - 1;
  const groups = [hideDiscs("#dark", 0, 1, bits), hideDiscs("#light", white, white - 1, bits)];
  const boxes = groups.flat();
  /** @type {HTMLButtonElement} */
  const done = find("#display [value=done]");
  done.disabled = true;
  find("#display").onchange = () => {
    done.disabled = groups.some((group) => group.filter(({ box }) => box.checked).length !== DISCS);
  };
  find("#display .again").hidden = attempt === 1;
  const answer = await ask("display");
  return answer === "done" && boxes.every(({ box, disc }) => box.checked === disc);
}

/** @type {(group: string, ground: number, figure: number, bits: number) => Square[]} */
function hideDiscs(group, ground, figure, bits) {
  return shuffled([...find(group).querySelectorAll("label")]).map((label, rank) => {
    const context = contextOf(find("canvas", label));
    const side = context.canvas.width;
    context.fillStyle = colourOf(greyOf(ground, bits));
    context.fillRect(0, 0, side, side);
    context.fillStyle = colourOf(greyOf(rank < DISCS ? figure : ground, bits));
    context.beginPath();
    context.arc(side / 2, side / 2, side / 4, 0, 2 * Math.PI);
    context.fill();
    /** @type {HTMLInputElement} */
    const box = find("input", label);
    box.checked = false;
    return { box, disc: rank < DISCS };
  });
}

/** @typedef {{box: HTMLInputElement, disc: boolean}} Square */
