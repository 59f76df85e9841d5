/** The files in folders that are dropped or chosen, and the tags that those folders give them. */

/** @typedef {{file: File, folders: string[]}} Found The outermost folder comes first. */

const CLUTTER = /^(\..*|thumbs\.db|desktop\.ini|__MACOSX)$/i;

/** @param {HTMLInputElement} chooser */
export function chosenFiles(chooser) {
  return [...(chooser.files ?? [])].map((file) => ({
    file,
    folders: file.webkitRelativePath.split("/").slice(0, -1),
  }));
}

/**
 * The browser empties the list once the event is over, so it is read before anything is awaited.
 * @param {Iterable<DataTransferItem>} items
 * @returns {Promise<Found[]>}
 */
export async function droppedFiles(items) {
  const found = [...items].map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry?.isDirectory ? filesIn(entry) : file ? [{ file, folders: [] }] : [];
  });
  return (await Promise.all(found)).flat();
}

/**
 * @param {any} entry A file or a folder.
 * @returns {Promise<Found[]>}
 */
async function filesIn(entry) {
  if (entry.isFile) {
    const file = await new Promise(entry.file.bind(entry));
    return [{ file, folders: entry.fullPath.split("/").slice(1, -1) }];
  }
  const reader = entry.createReader();
  /** @type {Found[]} */
  const found = [];
  // A reader gives a hundred entries at a time.
  for (;;) {
    /** @type {unknown[]} */
    const entries = await new Promise(reader.readEntries.bind(reader));
    if (!entries.length) return found;
    found.push(...(await Promise.all(entries.map(filesIn))).flat());
  }
}

/**
 * Folders that hold the whole batch tell nothing apart, so tags begin below them. Files that share
 * a name are named with their folders.
 *
 * @param {Found[]} found
 * @param {string} naming The tag for each depth of folder, with commas between. Empty for none.
 */
export function uploadsOf(found, naming) {
  const kept = found.filter(
    ({ file, folders }) => !folders.length || ![...folders, file.name].some(isClutter),
  );
  const names = naming.split(",").flatMap((name) => name.trim() || []);
  const skipped = sharedDepth(kept, names.length);
  return kept.map(({ file, folders }) => {
    const own = folders.slice(skipped);
    const shared = kept.some((other) => other.file !== file && other.file.name === file.name);
    return { file, name: [...(shared ? own : []), file.name].join("/"), tags: tagsOf(own, names) };
  });
}

/** @param {string} name */
const isClutter = (name) => CLUTTER.test(name);

/**
 * A depth is left for each tag that is named, so a single folder of faces still gives its name.
 * @param {Found[]} found
 * @param {number} named
 */
function sharedDepth(found, named) {
  const deepest = Math.max(0, ...found.map(({ folders }) => folders.length));
  let depth = 0;
  const isShared = () => new Set(found.map(({ folders }) => folders[depth])).size === 1;
  while (depth < deepest - Math.max(named, 1) && isShared()) depth += 1;
  return depth;
}

/**
 * @param {string[]} folders
 * @param {string[]} names
 */
function tagsOf(folders, names) {
  const named = folders.map((folder, depth) => [names[depth] ?? `folder ${depth + 1}`, folder]);
  return Object.fromEntries(names.length ? named : []);
}
