/** Teaches a game by playing it, and checks that it has been understood. */

/** @import {Turn} from "./turn.js" */
/** @import {Game, Look, StudyGame} from "./games.js" */
/** @import {Input} from "./input.js" */
/** @import {BlockRunner} from "./runner.js" */

import { nameOf } from "./games.js";
import { recall, remember } from "./memory.js";
import { ask, config, explain, find, games, wording, write } from "./page.js";
import { checkFor, Practice } from "./practice.js";

/**
 * @typedef {object} Stage
 * @property {string} name
 * @property {string} screen What comes before it.
 * @property {Look[]} looks
 * @property {string} title The key of a text.
 * @property {(turn: Turn, input: Input, passed?: boolean) => string} hint Gives the key of a text.
 * @property {number} [missMs] How long a trial that fell short is shown.
 */

/** Long enough to read what went wrong. */
const ADVICE_MS = 2600;

/**
 * The check comes before any block is dealt, so it is on the study's simplest game.
 *
 * @type {(runner: BlockRunner, attempt: number) => Promise<boolean>}
 */
export async function checkComprehension(runner, attempt) {
  const [game] = games;
  explain(game);
  if (attempt === 1) await warmUp(runner, game);
  const rule = wording(game)("practice_rule", checkFor(config.bits, game.looks[0]));
  return (await quiz(runner, game, rule, attempt)).passed();
}

/**
 * Any other game of the study is taught before its first block, and nobody can fail.
 *
 * @type {(runner: BlockRunner, game: Game) => Promise<boolean>} Whether it had to be.
 */
export async function teachIfNew(runner, played) {
  const [name, taught] = [nameOf(played), recall().taught ?? []];
  const game = games.slice(1).find((other) => nameOf(other) === name);
  if (!config.onboarding || !game || taught.includes(name)) return false;
  await warmUp(runner, game);
  await quiz(runner, game, "", 1);
  remember({ taught: [...taught, name] });
  return true;
}

/**
 * It shows each way in which the game hides pixels.
 *
 * @type {(runner: BlockRunner, game: StudyGame) => Promise<Practice>}
 */
function warmUp(runner, game) {
  const kindOf = (/** @type {Look} */ look) => `${!look.hole} ${!look.window} ${look.annulus}`;
  const kinds = game.looks.filter(
    (look, at, all) => all.findIndex((other) => kindOf(other) === kindOf(look)) === at,
  );
  find("#instructions .again").hidden = game === games[0];
  return practise(runner, game, {
    name: "warm-up",
    screen: "instructions",
    looks: kinds.length > 1 ? kinds : [kinds[0], kinds[0]],
    title: "lesson_title",
    hint: coach,
    missMs: ADVICE_MS,
  });
}

/** @type {(runner: BlockRunner, game: StudyGame, rule: string, attempt: number) =>
 *   Promise<Practice>} */
function quiz(runner, game, rule, attempt) {
  const [look] = game.looks;
  const say = wording({ ...game, covered: Boolean(look.hole) || look.annulus });
  write(find("#quiz-rule"), rule);
  write(find("#quiz .again"), say("practice_again"));
  find("#quiz .again").hidden = attempt === 1;
  return practise(runner, game, {
    name: `try ${attempt}`,
    screen: "quiz",
    looks: Array(checkFor(config.bits, look).pixels).fill(look),
    title: "practice_title",
    hint: (_, input) => `hint_${input}`,
  });
}

/** It praises only what would pass the check. @type {Stage["hint"]} */
function coach({ outcome, trial, preview }, input, passed) {
  if (outcome?.truth === preview) return passed ? "lesson_right" : "lesson_short";
  if (outcome || trial.wrong.length) return "lesson_wrong";
  return preview === null ? `lesson_find_${input}` : `lesson_match_${input}`;
}

/**
 * The browser keeps a stage's seed and guesses, so that a reload carries on where it was.
 *
 * @type {(runner: BlockRunner, game: Game, stage: Stage) => Promise<Practice>}
 */
async function practise(runner, game, { name, screen, looks, title, hint, missMs }) {
  const key = `${nameOf(game)} ${name}`;
  const begun = recall().practices?.[key];
  if (!begun) await ask(screen);
  const { seed, guesses } = begun ?? { seed: Math.random(), guesses: [] };
  const keep = () => remember({ practices: { ...recall().practices, [key]: { seed, guesses } } });
  const practice = new Practice(game, config, looks, seed);
  for (const guess of guesses) practice.judge(guess);
  keep();
  const start = practice.playing();
  if (!start) return practice;
  await runner.play({
    start,
    async referee(guess) {
      guesses.push(guess);
      keep();
      return practice.judge(guess);
    },
    pauseMs: () => (practice.passes.at(-1) ? undefined : missMs),
    caption: (turn, input) => ({
      title: wording(game)(title, { number: turn.trial.number, pixels: looks.length }),
      done: (turn.trial.number - 1) / looks.length,
      hint: wording(turn.tile)(hint(turn, input, practice.passes.at(-1))),
    }),
  });
  return practice;
}
