// Reads the names and ratings in a pasted list. Where it would have to guess, it names the line instead.

/** @import { Fault, Row } from "../people/rows.js" */
import {
  columnOf,
  fullNameIn,
  isOneCell,
  misfitsOf,
  MOST_PEOPLE,
  objectionToName,
  readPeople,
  titledColumns,
  TOO_LONG,
} from "../people/columns.js";

/** @typedef {{line: number, name: string, rating: number | null}} Entry A name such as `@ada` is an account's. */

export const HIGHEST_RATING = 4000;
const LONGEST_LINE = 400;
const MOST_CAPTIONS = 5;
const ADD_TITLES =
  "Give each person a line. With more than a name and a rating, add a title row such as “Name, Rating, Club”.";
const CAPTION = /:$|\b(list|roster|entrants|entries|players|participants|club night|tournament)\b/i;
const RATING_TITLE = /\b(ratings?|rtg[in]?|elo|dwz|twz|wertung|classement)\b|^(fide|uscf|ecf)$/i;
const NUMBER_TITLE = /^(#|no|nr|num|number|rank)\.?$/i;
const SUMMARY = /^(total|sum|average|mean)( rating)?:?$/i;
const CHESS_TITLE = /^W?[GIFCN]M$/;

// After a provisional rating may come a sign, or the number of its games.
const RATING = String.raw`(?<rating>[1-9][,.'’]\d{3}|\d{3,4}(?:[.,]\d\d?)?)(?:[?*PpEe]|[/P]\d\d?)?`;
const UNRATED = String.raw`unrated|unr\.?|n/a|[-–—?]+|0+`;
const RATING_CELL = new RegExp(`^(?:${RATING}|(?<plain>\\d\\d?|[1-9] \\d{3}))$`);
const UNRATED_CELL = new RegExp(`^(?:${UNRATED}|nr|ur|none|)$`, "i");
const LABEL = "(?:(?:elo|rating|rtg|fide|dwz|uscf|ecf):? ?)?";
const RATING_LAST = new RegExp(
  String.raw`(?:[\s,:=–—-]+[([]?|[([])${LABEL}${RATING}(?: elo)?[)\]]?\.?$|[\s,]+[([]?(?:${UNRATED})[)\]]?$|\t(?<plain>\d\d?|[1-9] \d{3})$`,
  "i",
);
const RATING_FIRST = new RegExp(String.raw`^[([]?${RATING}[)\]]?[\s,:–—-]+`);
const NUMBERING = /^#?(\d{1,3})(?:([.):])(?!\d)\s*|\s+(?:[-–] )?)/;

/** @param {RegExpExecArray} match */
function ratingIn({ groups }) {
  const text = groups?.rating ?? groups?.plain ?? "0";
  return Math.round(Number(text.replace(/\D(?=\d{3}$)/, "").replace(",", "."))) || null;
}

/**
 * Equal for two spellings of one name, such as “Lovelace, Ada” and “ada lovelace”.
 * @param {string} name
 */
export const nameKey = (name) =>
  name.normalize("NFC").toLowerCase().replaceAll("’", "'").split(/, ?/).reverse().join(" ");

/** @param {string} title */
const isTitle = (title) => Boolean(columnOf(title)) || RATING_TITLE.test(title);

/** @param {Row} row Titles with only spaces between them, as in “No. Name Rating”, mark no columns. */
const isHeading = (row) =>
  isOneCell(row) &&
  row.cells
    .join(" ")
    .trim()
    .split(" ")
    .every((word) => isTitle(word) || NUMBER_TITLE.test(word));

/**
 * @param {Row[]} rows
 * @returns {{titles: Row | null, skipped: number}} Above the people may be captions, titles, or both.
 */
function headOf(rows) {
  /** @param {Row} row */
  const hasTitles = (row) =>
    !isOneCell(row) &&
    (row.cells.some(columnOf) || row.cells.some((cell) => isTitle(cell) && !/\d/.test(cell))) &&
    !row.cells.some((cell) => RATING_CELL.test(cell));
  for (const [at, row] of rows.slice(0, MOST_CAPTIONS + 1).entries()) {
    if (hasTitles(row)) return { titles: row, skipped: at + 1 };
    if (at < 2 && isHeading(row)) return { titles: null, skipped: at + 1 };
    if (!isOneCell(row)) break;
  }
  return {
    titles: null,
    skipped: Number(isOneCell(rows[0]) && CAPTION.test(rows[0].cells.join(""))),
  };
}

/** @typedef {{read: (Entry | Fault)[], unread: string[]}} Reading `unread` has the titles of columns left out. */

/** @type {(titles: Row, body: Row[]) => Reading} */
function underTitles(titles, body) {
  const names = titledColumns(titles.cells);
  const hasName = names.some((column) => column && column !== "account");
  const columns = titles.cells.map((title, at) => {
    if (RATING_TITLE.test(title)) return "rating";
    if (names[at] !== "account") return names[at];
    return hasName ? null : "full";
  });
  const faults = misfitsOf(titles, columns, body);
  if (!names.some(Boolean))
    faults.unshift({ line: titles.line, sentence: "None of its columns has the title “Name”." });
  if (faults.length > 0) return { read: faults, unread: [] };
  const read = body.map(({ line, cells }) => {
    const [name, text] = [fullNameIn(cells, columns), cells[columns.indexOf("rating")] ?? ""];
    const match = RATING_CELL.exec(text);
    if (match || UNRATED_CELL.test(text)) return { line, name, rating: match && ratingIn(match) };
    return {
      line,
      sentence: `“${text}” is not a rating. If a name has a comma in it, put quotation marks round the name.`,
    };
  });
  return { read, unread: titles.cells.filter((_, at) => !columns[at]) };
}

/**
 * Without titles, a line is a name in one or two parts. It may have a number first, and a rating at either end.
 * @type {(body: Row[], separator: string) => Reading}
 */
function withoutTitles(body, separator) {
  let counted = 0;
  const lines = body.map(({ line, cells }) => {
    const whole = cells.filter((cell) => cell && !CHESS_TITLE.test(cell)).join("\t");
    let text = whole.slice(0, LONGEST_LINE).replace(/^[-–*•·]\s*/, "");
    const [numbering, number, mark] = NUMBERING.exec(text) ?? [];
    // In “850 Ada”, the number is her rating.
    if (
      numbering &&
      (mark || Number(number) <= Math.max(counted + 1, 99) || RATING_LAST.test(text))
    )
      [text, counted] = [text.slice(numbering.length), Number(number)];
    const match = RATING_LAST.exec(text) ?? RATING_FIRST.exec(text);
    const rest = match
      ? match.index
        ? text.slice(0, match.index)
        : text.slice(match[0].length)
      : text;
    const rating = match && ratingIn(match);
    // A comma or a space may have cut 1,850 in two.
    const isCut =
      /\s[1-3]$/.test(rest) &&
      /^.\d{3}$/s.test(match?.[0] ?? "") &&
      (separator === "," || match?.[0][0] === " ");
    return { line, parts: rest.split("\t"), rating, isCut };
  });
  // Beside a column of whole names is something else, such as a club.
  const pairs = lines.filter(({ parts }) => parts.length === 2);
  const hasWholeNames = pairs.length > 1 && pairs.every(({ parts }) => parts[0].includes(" "));
  const read = lines.map(({ line, parts, rating, isCut }) => {
    const name = parts.join(separator === "," ? ", " : " ");
    if (isCut)
      return {
        line,
        sentence:
          "It is not clear where its rating begins. Write it as in “Ada 1850” or “Team 1 (850)”.",
      };
    if (parts.length > 2 || (parts.length === 2 && hasWholeNames))
      return { line, sentence: `It is not clear which part is the name. ${ADD_TITLES}` };
    if (/(^|[^\p{L}\d_])\d{3}/u.test(name) || parts.some((part) => /^[\d./-]+$/.test(part)))
      return { line, sentence: `It is not clear which number is the rating. ${ADD_TITLES}` };
    return { line, name, rating };
  });
  return { read, unread: [] };
}

/** @param {Entry} entry */
function objectionTo({ name, rating }) {
  if (/^@[\w-]{2,30}$/.test(name))
    return rating === null
      ? null
      : "An account plays with its own rating. Leave out the rating or the @.";
  if (!/\p{L}/u.test(name)) return "It has no name.";
  if ((rating ?? 0) > HIGHEST_RATING) return `A rating is at most ${HIGHEST_RATING}.`;
  return objectionToName(name);
}

/**
 * @param {string} text
 * @returns {{entries: Entry[], faults: Fault[], repeats: Fault[], leftOut: string[]}} A list with a fault has no
 *   entries. `repeats` are the lines that an earlier one says again. `leftOut` has captions, a last row's total and unread columns' titles.
 */
export function readEntrantList(text) {
  /** @param {Fault[]} faults */
  const refused = (faults) => ({ entries: [], faults, repeats: [], leftOut: [] });
  const { rows, faults, separator } = readPeople(
    text.replace(/[０-９]/g, (digit) => digit.normalize("NFKC")),
  );
  if (faults.length > 0 || rows.length === 0) return refused(faults);
  const { titles, skipped } = headOf(rows);
  const summary = rows
    .slice(skipped)
    .slice(-1)
    .filter(({ cells }) => SUMMARY.test(cells.find(Boolean) ?? ""));
  const body = rows.slice(skipped, rows.length - summary.length);
  if (body[MOST_PEOPLE]) return refused([{ line: body[MOST_PEOPLE].line, sentence: TOO_LONG }]);
  const { read, unread } = titles ? underTitles(titles, body) : withoutTitles(body, separator);

  /** @type {Map<string, Entry>} */
  const entries = new Map();
  const repeats = [];
  for (const entry of read) {
    const { line } = entry;
    const sentence = "sentence" in entry ? entry.sentence : objectionTo(entry);
    if (sentence) faults.push({ line, sentence });
    if (sentence || "sentence" in entry) continue;
    const earlier = entries.get(nameKey(entry.name));
    const advice = "If they are two people, add an initial to one of them.";
    if (!earlier) entries.set(nameKey(entry.name), entry);
    else if (earlier.rating === entry.rating)
      repeats.push({
        line,
        sentence: `It repeats line ${earlier.line}, and is left out. ${advice}`,
      });
    else
      faults.push({
        line,
        sentence: `It has the name of line ${earlier.line}, with another rating. ${advice}`,
      });
  }
  if (faults.length > 0) return refused(faults);
  const captions = rows.slice(0, skipped).filter((row) => row !== titles);
  const leftOut = [...[...captions, ...summary].flatMap(({ cells }) => cells), ...unread].filter(
    Boolean,
  );
  return { entries: [...entries.values()], faults, repeats, leftOut };
}
