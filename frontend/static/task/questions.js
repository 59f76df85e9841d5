/** The study's questions, one to a screen. Each answer is stored before the next is asked for. */

import { api, Refusal } from "./api.js";
import { sleep } from "./clock.js";
import { note, notes } from "./memory.js";
import { find, show } from "./page.js";

/** A finisher waits no longer than this to learn of questions, and then gets their code. */
const PATIENCE_MS = 8000;
/** Safari refuses to have its history written more often. */
const DRAFT_MS = 500;
/** Control characters and halves of a letter, which nobody means to send. */
const UNSEEN = /(?![\n\t])[\p{Cc}\p{Cs}]/gu;

/** @param {"before" | "after"} when */
const hasQuestions = (when) => Boolean(find(`[data-when=${when}]`));

export async function askBefore() {
  if (hasQuestions("before")) await askAll(await api.call("/play/questions"));
}

/** Nothing that goes wrong here, short of a withdrawal, may keep a finisher from their code. */
export async function askAfter() {
  if (!hasQuestions("after")) return;
  show("waiting");
  const left = new Promise((resolve) => {
    for (const button of document.querySelectorAll(".question [value=finish]")) {
      onPress(button, () => resolve(null));
    }
  });
  try {
    const due = await Promise.race([api.call("/play/questions"), sleep(PATIENCE_MS)]);
    await askAll(due, left);
  } catch (error) {
    if (error instanceof Refusal && error.status === 401) throw error;
  }
  note({ draft: undefined });
}

/**
 * @param {{questions: string[]} | null} due
 * @param {Promise<null>} [left]
 */
async function askAll(due, left = new Promise(() => {})) {
  while (due?.questions.length) due = await Promise.race([ask(due.questions[0]), left]);
}

/**
 * The second half of a double click was aimed at the screen before.
 *
 * @type {(button: Element | null, act: () => void) => void}
 */
function onPress(button, act) {
  button?.addEventListener("click", (event) => {
    event.preventDefault();
    if (/** @type {MouseEvent} */ (event).detail < 2) act();
  });
}

/** @type {(question: string) => Promise<{questions: string[]}>} Those that are still to ask. */
async function ask(question) {
  /** @type {HTMLFormElement} */
  const form = find("form", show(`question-${question}`));
  const field = /** @type {{value: string}} */ (form.elements.namedItem("answer"));
  const problem = find(".again", form);
  keepDraft(form, field, `${api.token} ${question}`);
  for (;;) {
    form.ariaBusy = null;
    const answer = await new Promise((resolve) => {
      onPress(find("button", form), () => resolve(field.value.replace(UNSEEN, "")));
      onPress(find("[value=skip]", form), () => resolve(null));
    });
    form.ariaBusy = "true";
    problem.hidden = true;
    try {
      const due = await api.call("/play/answers", { question, answer });
      form.reset();
      note({ draft: undefined });
      return due;
    } catch (error) {
      if (!(error instanceof Refusal && error.status === 422)) throw error;
      problem.hidden = false;
      find("[name=answer]", form).focus();
    }
  }
}

/**
 * So that a reload loses nothing that was typed. Only this tab knows it, and only for this run.
 *
 * @type {(form: HTMLFormElement, field: {value: string}, key: string) => void}
 */
function keepDraft(form, field, key) {
  field.value = notes().draft?.[key] ?? "";
  let timer = 0;
  form.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(
      () => form.offsetParent && note({ draft: { [key]: field.value } }),
      DRAFT_MS,
    );
  };
}
