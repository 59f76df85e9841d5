/** A run's blocks in turn, with what comes before and between them. */

/** @import {Finished, Playing, PlayState} from "./turn.js" */

import { api } from "./api.js";
import { checkComprehension, teachIfNew } from "./lessons.js";
import { checkDisplay } from "./onboarding.js";
import { ask, config, explain, find, say, show, wording, write } from "./page.js";
import { runner } from "./runner.js";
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
      caption: ({ trial, tile }, input) => ({
        title: wording(tile)("progress", { number: trial.number, block: trial.block }),
        done: (trial.number - 1) / config.trials,
        hint: wording(tile)(`hint_${input}`),
      }),
    });
    if (next.state === "playing" && !next.elsewhere) await rest(next);
    state = await prepare(next);
  }
  return state;
}

/** @param {Playing} next */
async function rest({ trial }) {
  const done = trial.number - 1;
  const values = { block: trial.block - 1, done, left: config.trials - done };
  write(find("#break-progress"), say("break_progress", values));
  find("#break progress").setAttribute("value", `${done / config.trials}`);
  await ask("break");
}
