// Reads the people in a class list. Where it would have to guess, it names the line instead.

/** @import { Fault, Row } from "../people/rows.js" */
/** @import { Column } from "../people/columns.js" */
import {
  CAPTION,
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

/** @typedef {{line: number, account: string, fullName: string}} Person One of the two may be empty. */

export const ACCOUNT_NAME = /^[\w-]{2,30}$/;

const ADD_TITLES =
  "Add a first row that names the columns, such as “First name, Last name” or “Account, Name”.";

/**
 * Whether a cell is an account's name, and not a surname, beside that full name.
 * @type {(cell: string, fullName: string) => boolean}
 */
const isAccountOf = (cell, fullName) =>
  ACCOUNT_NAME.test(cell) &&
  (/^[a-z]|^[A-Z][A-Za-z]+[\d_]/.test(cell) || fullName.split(" ").includes(cell)) &&
  (!ACCOUNT_NAME.test(fullName) || /^[A-Z][a-z]+$/.test(fullName));

/**
 * Without titles, a list is full names, accounts beside full names, or the two parts of each name.
 * @param {Row[]} rows
 * @returns {Column[] | Fault}
 */
function untitledColumns(rows) {
  const width = rows.reduce((most, { cells }) => Math.max(most, cells.length), 0);
  /** @param {number} at */
  const holdsText = (at) => rows.some(({ cells }) => !/^\d*\.?$/.test(cells[at] ?? ""));
  const used = Array.from({ length: width }, (_, at) => at).filter(holdsText);
  const filled = rows.map(({ cells }) => used.map((at) => cells[at]).filter(Boolean));
  const counts = filled.map(({ length }) => length);
  const usual = counts.toSorted((a, b) => a - b)[(counts.length - 1) >> 1];
  const odd = counts.findIndex((count) => count !== usual);
  if (odd >= 0) {
    const advice = "If a name has a comma in it, put quotation marks round the name.";
    const sentence = `It has ${counts[odd]} of the columns filled in, and other lines have ${usual}. ${advice}`;
    return { line: rows[odd].line, sentence };
  }
  /** @param {Column[]} meanings */
  const placed = (...meanings) =>
    Array.from({ length: width }, (_, at) => meanings[used.indexOf(at)] ?? null);
  /** @param {number} index */
  const unclear = (index) => ({
    line: rows[index].line,
    sentence: `It is not clear what its columns hold. ${ADD_TITLES}`,
  });
  if (usual === 1) return placed(...used.map(() => /** @type {Column} */ ("full")));
  if (used.length !== 2) return unclear(0);
  if (filled.every(([a, b]) => isAccountOf(a, b))) return placed("account", "full");
  if (filled.every(([a, b]) => isAccountOf(b, a))) return placed("full", "account");
  const stray = filled.findIndex(
    ([a, b]) => /[\d_@]/.test(a + b) || ![a, b].every((cell) => /[^a-z-]/.test(cell)),
  );
  if (stray >= 0) return unclear(stray);
  const hasFullNames = [0, 1].some((at) => filled.every((cells) => cells[at].includes(" ")));
  return hasFullNames ? unclear(0) : placed("first", "last");
}

/** @type {(row: Row, columns: Column[]) => Person} */
const personOf = ({ line, cells }, columns) => ({
  line,
  account: (cells[columns.indexOf("account")] ?? "").replace(/^@/, ""),
  fullName: fullNameIn(cells, columns),
});

/** @param {Person} person */
function objectionTo({ account, fullName }) {
  if (account && !ACCOUNT_NAME.test(account))
    return "An account's name has 2 to 30 unaccented letters, digits, _ or -.";
  if (!account && !/\p{L}/u.test(fullName)) return "It has no name.";
  return objectionToName(fullName);
}

/** @type {(people: Person[]) => Fault[]} */
function faultsOf(people) {
  /** @type {Map<string, number>} */
  const seen = new Map();
  return people.flatMap((person) => {
    const { line, account, fullName } = person;
    const key = (account ? `@${account}` : fullName).toLowerCase();
    const advice = account ? "" : " If they are two people, add an initial to one of them.";
    const repeat = seen.has(key) && `It has the same name as line ${seen.get(key)}.${advice}`;
    if (!seen.has(key)) seen.set(key, line);
    const sentence = objectionTo(person) ?? repeat;
    return sentence ? [{ line, sentence }] : [];
  });
}

/**
 * @param {Row[]} rows
 * @returns {{titles: string[] | null, skipped: number}} Above the people may be a caption, titles, or both.
 */
function headOf(rows) {
  const at = rows.slice(0, 2).findIndex(({ cells }) => cells.some(columnOf));
  const hasCaption = isOneCell(rows[0]) && (at === 1 || CAPTION.test(rows[0].cells.join(" ")));
  if (at === 0 || (at === 1 && hasCaption)) return { titles: rows[at].cells, skipped: at + 1 };
  return { titles: null, skipped: Number(hasCaption) };
}

/**
 * @param {string} text
 * @returns {{people: Person[], faults: Fault[], leftOut: string[]}} A list with a fault has no people.
 *   `leftOut` has the caption, and the titles of the columns that were not read.
 */
export function readClassList(text) {
  /** @param {Fault[]} faults */
  const refused = (faults) => ({ people: [], faults, leftOut: [] });
  const { rows, faults } = readPeople(text);
  if (faults.length > 0 || rows.length === 0) return refused(faults);
  const { titles, skipped } = headOf(rows);
  const body = rows.slice(skipped);
  if (body.length === 0) return refused([]);
  if (body[MOST_PEOPLE]) return refused([{ line: body[MOST_PEOPLE].line, sentence: TOO_LONG }]);
  const columns = titles ? titledColumns(titles) : untitledColumns(body);
  if (!Array.isArray(columns)) return refused([columns]);
  const misfits = titles ? misfitsOf(rows[skipped - 1], columns, body) : [];
  if (misfits.length > 0) return refused(misfits);

  const people = body.map((row) => personOf(row, columns));
  const objections = faultsOf(people);
  if (objections.length > 0) return refused(objections);
  const caption = skipped > (titles ? 1 : 0) ? rows[0].cells : [];
  const leftOut = [...caption, ...(titles ?? []).filter((_, at) => !columns[at])].filter(Boolean);
  return { people, faults: [], leftOut };
}
