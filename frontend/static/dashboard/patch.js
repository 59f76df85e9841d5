/** What was edited, as a JSON merge patch (RFC 7396). */

/** @typedef {Record<string, any>} Values */

/** @param {any} value */
const isObject = (value) => value?.constructor === Object;

/**
 * @param {Values} before
 * @param {Values} after
 * @returns {Values}
 */
export function patchBetween(before, after) {
  const differences = Object.keys({ ...before, ...after }).flatMap((key) => {
    const [was = null, now = null] = [before[key], after[key]];
    if (JSON.stringify(was) === JSON.stringify(now)) return [];
    return [[key, isObject(was) && isObject(now) ? patchBetween(was, now) : now]];
  });
  return Object.fromEntries(differences);
}
