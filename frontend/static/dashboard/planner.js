/** What a wanted interval will take: by the design as it is typed, or by an open study's people. */

import { request, send } from "./api.js";
import { find, findAll, showProblem } from "./page.js";

const planner = find("#planner", HTMLDetailsElement);
const result = find("#plan", HTMLElement);
let places = 0;

/**
 * @param {string} api
 * @param {any} protocol
 */
async function ask(api, protocol) {
  const spreads = find("#stated-spreads", HTMLElement);
  spreads.hidden = !protocol.contrasts?.length;
  const stated = findAll("input", HTMLInputElement, spreads).filter((input) => input.value);
  const wanted = {
    ...Object.fromEntries(spreads.hidden ? [] : stated.map((input) => [input.id, input.value])),
    margin: find("#margin", HTMLInputElement).value,
    hourly_rate: find("#hourly-rate", HTMLInputElement).value || "0",
  };
  if (!protocol.pictures.length) throw new Error("Choose a picture first.");
  if (!planner.dataset.study) return send("POST", `${api}/plans`, { ...wanted, protocol });
  return (await request(`${api}${planner.dataset.study}?${new URLSearchParams(wanted)}`)).json();
}

/** @param {any} plan */
function show(plan) {
  places = plan.places;
  const values = { ...plan.contrast, ...plan, ...plan.basis };
  for (const place of findAll("[data-plan]", HTMLElement)) {
    const digits = { maximumFractionDigits: Number(place.dataset.digits) };
    place.textContent = values[place.dataset.plan ?? ""]?.toLocaleString("en", digits);
  }
  const sources = sourcesOf(plan);
  for (const row of findAll("[data-input]", HTMLElement)) {
    const source = sources[row.dataset.input ?? ""];
    row.hidden = !source;
    for (const badge of findAll(".badge", HTMLElement, row)) {
      badge.hidden = badge.dataset.source !== source;
    }
  }
  say("#plan-advice", plan.contrast?.advice);
  say("#plan-aim", plan.contrast && aim(plan.contrast));
}

/**
 * Where each figure that the plan rests on came from.
 * @param {any} plan
 * @returns {Record<string, string>}
 */
function sourcesOf({ basis, contrast }) {
  const ofCells = contrast ? [] : ["variance_per_pixel", "spread"];
  const sources = [...ofCells, "seconds_per_trial", "exclusion_rate"].map((name) => [
    name,
    basis.measured.includes(name) ? "measured" : "assumed",
  ]);
  return { ...Object.fromEntries(sources), ...contrast?.sources };
}

/** @param {any} plan */
function aim({ contrast, margin }) {
  const within = `±${margin.toPrecision(2)} bit`;
  return `This should measure “${contrast.b}” against “${contrast.a}” to within ${within}.`;
}

/**
 * @param {string} selector
 * @param {string | null} [text]
 */
function say(selector, text) {
  Object.assign(find(selector, HTMLElement), { textContent: text, hidden: !text });
}

/**
 * A plan takes the server up to a second, so none is asked for while the planner is folded.
 * @param {string} api
 * @param {any} protocol
 */
export async function plan(api, protocol) {
  const fault = planner.open ? await ask(api, protocol).then(show, (error) => error) : undefined;
  result.hidden = !planner.open || Boolean(fault);
  showProblem(find("#plan-fault", HTMLElement), fault);
}

export const plannedPlaces = () => places;
