/** A condition whose name says how it is set, as a template's does, keeps a name that is true. */

/** @typedef {Record<string, any>} Condition Without the fields that its game has no use for. */

/** @type {Record<string, string>} */
const BASES = { haar: "Haar", dct: "DCT" };

/** @param {Condition} condition */
function bySurroundings({ window: radius, annulus, hole }) {
  if (hole) return radius ? `hole of ${hole}, window of ${radius}` : `hole of ${hole}`;
  if (!radius) return annulus ? "annulus" : "whole picture";
  const neighbours = `${((2 * radius + 1) ** 2 - (annulus ? 9 : 1)).toLocaleString("en")} neighbours`;
  return annulus ? `annulus, ${neighbours}` : neighbours;
}

/**
 * Its name by each of the things in which a template's conditions differ.
 * @param {Condition} condition
 * @returns {string[]}
 */
export function namesOf(condition) {
  const { deleted, basis, band, game, uncover } = condition;
  const uncovered = uncover || game === "uncovering";
  return [
    uncovered ? "uncovering" : `${Number((100 * deleted).toPrecision(12))} %`,
    bySurroundings(condition),
    basis in BASES ? `${BASES[basis]} ${band}` : "pixels",
    uncovered ? "next pixel" : `deleted ${basis in BASES ? "coefficient" : "pixel"}`,
  ];
}
