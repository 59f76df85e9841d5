/** A table as CSV and as LaTeX. */

/**
 * `asides` are what stands under a cell's text, such as an interval, and `parts` are their pieces.
 * @typedef {{text: string, asides: string[], parts: Record<string, string>}} Cell
 * @typedef {{title: string, rows: Cell[][]}} Group
 * @typedef {{caption: string, headings: string[], groupedBy: string, groups: Group[]}} Table
 */

// Without it, Excel does not read UTF-8.
const BYTE_ORDER_MARK = "\ufeff";
const NUMBER = /^[-+−]?\d+(,\d{3})*(\.\d+)?$/;
const HEADING_LINE = /\S.{0,11}(?= |$)|\S+/g;

/**
 * Each part of a cell has a column of its own, so that numbers stay numbers.
 * @param {Table} table
 */
export function asCsv({ headings, groupedBy, groups }) {
  const rows = groups.flatMap(({ title, rows }) => rows.map((cells) => ({ title, cells })));
  const columns = headings.flatMap((heading, at) => {
    const parts = new Set(rows.flatMap(({ cells }) => Object.keys(cells[at].parts)));
    return [
      [heading, ...rows.map(({ cells }) => cells[at].text)],
      ...[...parts].map((part) => [
        `${heading}: ${part}`,
        ...rows.map(({ cells }) => cells[at].parts[part] ?? ""),
      ]),
    ];
  });
  if (rows.some(({ title }) => title)) columns.unshift([groupedBy, ...rows.map((r) => r.title)]);
  const lines = columns[0].map((_, row) => columns.map((each) => csvField(each[row])).join(","));
  return `${BYTE_ORDER_MARK}${lines.join("\n")}\n`;
}

/** @param {string} text */
function csvField(text) {
  if (text === "–") return "";
  if (NUMBER.test(text)) return text.replace("−", "-").replace(/[+,]/g, "");
  const inert = /^[-+=@]/.test(text) ? `'${text}` : text;
  return /[",]/.test(inert) ? `"${inert.replaceAll('"', '""')}"` : inert;
}

/**
 * It needs no package.
 * @param {Table} table
 */
export function asLatex({ caption, headings, groups }) {
  /** @param {string[][]} cells */
  const row = (cells) =>
    `${cells.map((lines, at) => stacked(lines, at ? "r" : "l")).join(" & ")} \\\\`;
  const body = groups.flatMap(({ title, rows }) => [
    ...(title ? [`\\multicolumn{${headings.length}}{l}{\\textbf{${latex(title)}}} \\\\`] : []),
    ...rows.map((cells) => row(cells.map(({ text, asides }) => [text, ...asides]))),
    "\\hline",
  ]);
  return [
    "\\begin{table}",
    ...(caption ? [`\\caption{${latex(caption)}}`] : []),
    "\\centering\\scriptsize\\setlength{\\tabcolsep}{3pt}",
    `\\begin{tabular}{l${"r".repeat(headings.length - 1)}}`,
    "\\hline",
    row(headings.map((heading) => heading.match(HEADING_LINE) ?? [])),
    "\\hline",
    ...body,
    "\\end{tabular}",
    "\\end{table}\n",
  ].join("\n");
}

/**
 * Braces keep a line that starts with `[` or `*` from being read as part of the `\\` before it.
 * @param {string[]} lines
 * @param {string} side
 */
function stacked(lines, side) {
  const text = lines.map((line) => latex(line).replace(/^[[*]/, "{$&}")).join(" \\\\ ");
  return lines.length > 1 ? `\\begin{tabular}[t]{@{}${side}@{}}${text}\\end{tabular}` : text;
}

const GREEK =
  "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi mathit{o} pi rho " +
  "varsigma sigma tau upsilon phi chi psi omega";

/** @type {Record<string, string>} */
const COMMANDS = {
  ...Object.fromEntries([..."#$%&_{}"].map((sign) => [sign, `\\${sign}`])),
  ...Object.fromEntries(
    GREEK.split(" ").map((name, at) => [String.fromCodePoint(0x3b1 + at), `$\\${name}$`]),
  ),
  "\\": "\\textbackslash{}",
  "^": "\\textasciicircum{}",
  "~": "\\textasciitilde{}",
  "<": "\\textless{}",
  ">": "\\textgreater{}",
  "|": "\\textbar{}",
  "−": "$-$",
  "±": "$\\pm$",
  "×": "$\\times$",
  "₂": "$_2$",
  Σ: "$\\Sigma$",
};

/** @param {string} text */
function latex(text) {
  return text.replace(/\b10\^([\d,]+)|./gsu, (found, exponent) =>
    exponent ? `10\\textsuperscript{${exponent}}` : (COMMANDS[found] ?? found),
  );
}
