/** Teaches a game by playing it, and checks that it has been understood. */

/** @import {Turn} from "./turn.js" */
/** @import {Game} from "./games.js" */
/** @import {Input} from "./input.js" */
/** @import {BlockRunner} from "./runner.js" */

import { nameOf } from "./games.js";
import { recall, remember } from "./memory.js";
import { ask, config, find, games, wording, write } from "./page.js";
import { CHECK, Practice } from "./practice.js";

const LESSON_TRIALS = 2;
const PRACTICE_SIZE = 64;

/**
 * The check comes before any block is dealt, so it is on the study's simplest game.
 *
 * @type {(runner: BlockRunner, attempt: number) => Promise<boolean>}
 */
export async function checkComprehension(runner, attempt) {
  const [game] = games;
  if (attempt === 1) await instruct(runner, game);
  const rule = wording(game)("practice_rule", { ...CHECK, ...game.move.passMark });
  return (await quiz(runner, game, rule, attempt > 1)).passed();
}

/**
 * Any other game of the study is taught before its first block, and nobody can fail.
 *
 * @type {(runner: BlockRunner, game: Game) => Promise<boolean>} Whether there was anything to teach.
 */
export async function teachIfNew(runner, game) {
  const [name, taught] = [nameOf(game), recall().taught ?? []];
  const others = games.slice(1).map(nameOf);
  if (!config.onboarding || !others.includes(name) || taught.includes(name)) return false;
  await instruct(runner, game);
  await quiz(runner, game, "", false);
  remember({ taught: [...taught, name] });
  return true;
}

/** @type {(runner: BlockRunner, game: Game) => Promise<void>} */
async function instruct(runner, game) {
  for (const part of find("#instructions").querySelectorAll("[data-game]")) {
    part.toggleAttribute("hidden", part.getAttribute("data-game") !== nameOf(game));
  }
  find("#instructions .again").hidden = nameOf(game) === nameOf(games[0]);
  await ask("instructions");
  await practise(runner, game, LESSON_TRIALS, "lesson_title", coach);
}

/** @type {(runner: BlockRunner, game: Game, rule: string, again: boolean) => Promise<Practice>} */
async function quiz(runner, game, rule, again) {
  const say = wording(game);
  write(find("#quiz-rule"), rule);
  write(find("#quiz .again"), say("practice_again"));
  find("#quiz .again").hidden = !again;
  await ask("quiz");
  return practise(runner, game, CHECK.pixels, "practice_title", (_, input) => `hint_${input}`);
}

/** @type {(turn: Turn, input: Input) => string} */
function coach({ outcome, trial, preview }, input) {
  if (outcome) return outcome.truth === preview ? "lesson_right" : "lesson_wrong";
  if (trial.wrong.length) return "lesson_wrong";
  return preview === null ? `lesson_find_${input}` : `lesson_match_${input}`;
}

/**
 * @param {BlockRunner} runner
 * @param {Game} game
 * @param {number} pixels
 * @param {string} title
 * @param {(turn: Turn, input: Input) => string} hint Gives the key of a text.
 */
async function practise(runner, game, pixels, title, hint) {
  const [size, say] = [Math.min(PRACTICE_SIZE, config.size), wording(game)];
  const practice = new Practice(game, size, pixels);
  await runner.play({
    start: practice.playing(1),
    size,
    referee: async (guess) => practice.judge(guess),
    caption: (turn, input) => ({
      title: say(title, { number: turn.trial.number, pixels }),
      done: (turn.trial.number - 1) / pixels,
      hint: say(hint(turn, input)),
    }),
  });
  return practice;
}
