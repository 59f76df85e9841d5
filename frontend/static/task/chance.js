/** Random choices for practice and the display check. */

/**
 * @template T
 * @param {T[]} items
 */
export function shuffled(items, random = Math.random) {
  const keyed = items.map((item) => ({ item, key: random() }));
  return keyed.sort((a, b) => a.key - b.key).map(({ item }) => item);
}

/**
 * Lehmer's generator, so that a reload can make the same practice again.
 *
 * @param {number} seed From 0 to 1.
 */
export function seeded(seed) {
  const modulus = 2 ** 31 - 1;
  let state = 1 + Math.floor(seed * (modulus - 1));
  return () => {
    state = (state * 48271) % modulus;
    return state / modulus;
  };
}
