/** A run's blocks in turn, with what comes before and between them. */

/** @import {Finished, Playing, PlayState} from "./turn.js" */

import { api } from "./api.js";
import { checkComprehension, teachIfNew } from "./lessons.js";
import { checkDisplay } from "./onboarding.js";
import { ask, config, explain, find, say, show, wording, write } from "./page.js";
import { runner } from "./runner.js";
import { inSitting } from "./sittings.js";
import { begin } from "./turn.js";

/**
 * Whatever must come before a block: the checks, and the lesson of a game that is new.
 *
 * @type {(state: PlayState) => Promise<Playing | Finished>}
 */
async function prepare(state) {
  const checked = state.state === "onboarding";
  while (state.state === "onboarding") {
    const { check, attempt } = state;
    const passed = await (check === "display"
      ? checkDisplay(attempt)
      : checkComprehension(runner, attempt));
    show("waiting");
    state = await api.report({ check, attempt, passed });
  }
  if (state.state === "finished") return state;
  const { tile } = begin(state);
  const game = tile.blockGame ?? tile;
  explain(game);
  if ((await teachIfNew(runner, game)) || checked) await ask("ready");
  return state;
}

/** @type {(first: PlayState, resumed: boolean) => Promise<Finished>} */
export async function playBlocks(first, resumed) {
  // A kiosk needs the press of a button to fill the screen again.
  if (resumed && config.kiosk) await ask("resume");
  let state = await prepare(first);
  while (state.state === "playing") {
    const next = await runner.play({
      start: state,
      latest: () => api.state(),
      referee: (guess, { elapsed_ms, display }) => {
        const facts = { elapsed_ms, display: { ...display, resumed } };
        resumed = false;
        return api.guess(guess, facts);
      },
      caption({ trial, tile }, input) {
        const [place, say] = [inSitting(trial), wording(tile)];
        const done = (place.number - 1) / place.total;
        return { title: say("progress", place), done, hint: say(`hint_${input}`) };
      },
    });
    if (next.state === "playing" && !next.elsewhere) await rest(next);
    state = await prepare(next);
  }
  return state;
}

/** @param {Playing} next */
async function rest({ trial }) {
  const { number, block, total } = inSitting(trial);
  const done = number - 1;
  const values = { block: block - 1, done, left: total - done };
  write(find("#break-progress"), say("break_progress", values));
  find("#break progress").setAttribute("value", `${done / total}`);
  await ask("break");
}
