// Splits what a spreadsheet copies or saves into rows of cells.

/** @typedef {{line: number, cells: string[]}} Row */
/** @typedef {{line: number, sentence: string}} Fault */

// Commas come last, because a list with another separator may have them inside its names.
const SEPARATORS = ["\t", ";", ","];
const QUOTED = /["“„](?:[^"”“„]|"")*["”“]/g;

/** @param {string} text Marks that only steer the direction of text are dropped. */
const tidy = (text) =>
  text
    .normalize("NFC")
    .replace(/[\p{Bidi_Control}\u00ad\u200b\u2060\ufeff]/gu, "")
    .replace(/[\s\p{Cc}]+/gu, " ")
    .trim();

/**
 * @param {string} text One line.
 * @param {string} separator
 * @returns {string[] | null} Null if a quotation mark opens a cell and does not close.
 */
function cellsOf(text, separator) {
  const cell = new RegExp(
    ` *(?:["“„]((?:[^"”“]|"")*)["”“] *|([^${separator}]*))(${separator}|$)`,
    "y",
  );
  const cells = [];
  for (;;) {
    const [, quoted, bare, end] = cell.exec(text) ?? [];
    if (/^["“„][^"”“]*$/.test(bare ?? "")) return null;
    cells.push(tidy(quoted?.replaceAll('""', '"') ?? bare));
    if (!end) return cells;
  }
}

/**
 * Empty rows are left out. A cell cannot span lines, since no name does.
 * @param {string} text
 * @returns {{rows: Row[], faults: Fault[], separator: string}}
 */
export function readRows(text) {
  const lines = text.replaceAll("\ufeff", "").split(/\r\n|[\n\r\u2028\u2029]/);
  const unquoted = lines.map((line) => line.replace(QUOTED, "x").trim());
  const separator = SEPARATORS.find((each) => unquoted.some((line) => line.includes(each))) ?? "\t";
  /** @type {{rows: Row[], faults: Fault[]}} */
  const { rows, faults } = { rows: [], faults: [] };
  for (const [index, content] of lines.entries()) {
    if (/^[\s,;]*$/.test(content) || /^sep=.$/.test(content)) continue;
    const [line, cells] = [index + 1, cellsOf(content, separator)];
    if (!cells) faults.push({ line, sentence: "A quotation mark is not closed." });
    else if (cells.some(Boolean)) rows.push({ line, cells });
  }
  return { rows, faults, separator };
}
