/** Many versions take a while, so they are made a few photographs at a time, under a bar. */

import { send } from "./api.js";

const AT_A_TIME = 8;

/**
 * No version is made twice, so asking for them all afterwards is quick.
 * @param {string} address
 * @param {Record<string, any>} wanted
 * @param {HTMLProgressElement} bar
 */
export async function makeVersions(address, { pictures, transforms }, bar) {
  if (pictures.length <= AT_A_TIME) return;
  Object.assign(bar, { max: pictures.length, value: 0, hidden: false });
  try {
    for (let done = 0; done < pictures.length; done += AT_A_TIME) {
      await send("POST", address, { pictures: pictures.slice(done, done + AT_A_TIME), transforms });
      bar.value = done + AT_A_TIME;
    }
  } finally {
    bar.hidden = true;
  }
}
