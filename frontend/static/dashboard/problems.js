/** Showing what went wrong: beside the field that it concerns, or else in the form's own place. */

/** @type {WeakMap<Element, Element>} The note beside each control. */
const notes = new WeakMap();
/** @type {WeakMap<Element, Element[]>} The controls that each place's problem has marked. */
const marked = new WeakMap();

/** A refusal by the API, with plain words for any fields at fault. */
export class Refusal extends Error {
  /**
   * @param {string} detail For programmers, where there are `fields`.
   * @param {number} status
   * @param {Record<string, string>} fields By path, as in `conditions.0.deleted`.
   */
  constructor(detail, status, fields) {
    const sentences = Object.entries(fields).map(([path, words]) => sentenceOf(words, path));
    super(sentences.join(" ") || detail, { cause: status });
    this.fields = fields;
  }
}

/**
 * Mark the fields that an error names, near `place`, in place of those that were marked from there.
 * @param {Element | null} place
 * @param {unknown} error
 * @returns {{sentence: string, control?: HTMLElement}[]}
 */
export function markFields(place, error) {
  for (const control of (place && marked.get(place)) ?? []) unmark(control);
  if (!(error instanceof Error)) return [];
  const fields = Object.entries(error instanceof Refusal ? error.fields : {});
  const faults = fields.map(([path, words]) => {
    const control = controlAt(place?.closest("form"), path);
    const sentence = sentenceOf(words, path, control);
    if (control) mark(control, sentence);
    return { sentence, control };
  });
  const controls = faults.flatMap(({ control }) => control ?? []);
  if (place) marked.set(place, controls);
  return faults.length ? faults : [{ sentence: error.message }];
}

/**
 * @param {HTMLFormElement | null | undefined} form
 * @param {string} path
 */
function controlAt(form, path) {
  const name = CSS.escape(path.replace(/\.\d+/, "[]"));
  const found = form?.querySelectorAll(`[name="${name}"], [data-about="${name}"]`);
  const control = found?.[Number(path.match(/\.(\d+)\./)?.[1] ?? 0)];
  return control instanceof HTMLElement ? control : undefined;
}

/**
 * Words that begin with "must" go on from the field's label.
 * @param {string} words
 * @param {string} path
 * @param {HTMLElement} [control]
 */
function sentenceOf(words, path, control) {
  if (!words.startsWith("must ")) return words;
  const { labels } = /** @type {Partial<HTMLInputElement>} */ (control ?? {});
  const unlabelled = path.match(/[^.\d][^.]*(?=[.\d]*$)/)?.[0].replaceAll("_", " ") ?? "this";
  const label = control?.ariaLabel ?? labels?.[0]?.firstChild?.textContent ?? unlabelled;
  const name = label.replace(/\(.*\)/, "").trim();
  const percent = control && "percent" in control.dataset;
  const predicate = percent ? words.replace(/[\d.]+$/, (n) => `${100 * Number(n)} %`) : words;
  return `${name.charAt(0).toUpperCase()}${name.slice(1)} ${predicate}.`;
}

/**
 * @param {HTMLElement} control
 * @param {string} sentence
 */
function mark(control, sentence) {
  unmark(control);
  const note = Object.assign(document.createElement("small"), { textContent: sentence });
  note.className = "beside";
  note.dataset.added = "";
  // Inside a label it would become part of the field's name.
  const holder = control.closest(".condition, .contrast, .question, div.field, td");
  if (holder) holder.append(note);
  else (control.closest("label, .check") ?? control).after(note);
  control.ariaInvalid = "true";
  control.setAttribute("aria-description", sentence);
  notes.set(control, note);
}

/** @param {Element} control */
export function unmark(control) {
  notes.get(control)?.remove();
  control.ariaInvalid = null;
  control.removeAttribute("aria-description");
}
