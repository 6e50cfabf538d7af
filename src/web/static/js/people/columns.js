// What a class list and a list of entrants share: their limits, their columns' titles, and names.

/** @import { Fault, Row } from "./rows.js" */
import { readRows } from "./rows.js";

/** @typedef {"account" | "full" | "first" | "middle" | "last" | "name" | null} Column */

export const MOST_PEOPLE = 500;
const LONGEST_TEXT = 200_000;
const LONGEST_NAME = 100;
export const TOO_LONG = `A list has at most ${MOST_PEOPLE} people, in ${LONGEST_TEXT.toLocaleString("en")} characters. Paste it in parts.`;
export const CAPTION = /\b(class|club|year|grade|group|list|roster)\b/i;

/** @type {[Column, RegExp][]} By a title's letters alone, in lower case and without accents. */
const TITLES = [
  ["account", /^(account|user|login|benutzer)(name)?s?$|^(usuario|identifiant)$/],
  ["first", /^(first|given|fore)(names?)?$|^(vorname|prenom|voornaam)$/],
  ["middle", /^middle(names?)?$/],
  ["last", /^(last|family|sur)(names?)?$|^(nachname|familienname|apellidos?|achternaam)$/],
  [
    "full",
    /^(full|display|real)names?$|^(student|pupil|player|member|participant|schuler|eleve|alumno)s?(names?)?$/,
  ],
  ["name", /^(names?|nom|nombre|nome|naam)$/],
];

/** @type {typeof readRows} */
export function readPeople(text) {
  if (text.length <= LONGEST_TEXT) return readRows(text);
  const line = text.slice(0, LONGEST_TEXT).split("\n").length;
  return { rows: [], faults: [{ line, sentence: TOO_LONG }], separator: "" };
}

/** @type {(row: Row) => boolean} */
export const isOneCell = ({ cells }) => cells.filter(Boolean).length === 1;

/** @param {string} title */
export function columnOf(title) {
  const letters = title
    .normalize("NFD")
    .toLowerCase()
    .replace(/[\p{M}\s_'’:.-]/gu, "");
  return TITLES.find(([, pattern]) => pattern.test(letters))?.[0] ?? null;
}

/**
 * “Name” is whichever part the other titles lack: the surname in “Name, First name”.
 * @param {string[]} titles
 * @returns {Column[]}
 */
export function titledColumns(titles) {
  const columns = titles.map(columnOf);
  const [first, last] = [columns.includes("first"), columns.includes("last")];
  const besideFull = columns.includes("account") ? null : "account";
  const alone = first === last ? "full" : first ? "last" : "first";
  const meaning = columns.includes("full") ? besideFull : alone;
  return columns.map((column) => (column === "name" ? meaning : column));
}

/** @type {(titles: Row, columns: (string | null)[], body: Row[]) => Fault[]} */
export function misfitsOf(titles, columns, body) {
  const twice = columns.findIndex((column, at) => column && columns.indexOf(column) < at);
  if (twice >= 0) {
    const sentence = `Another column holds the same as “${titles.cells[twice]}”. Remove one of them.`;
    return [{ line: titles.line, sentence }];
  }
  const sentence =
    "It has more columns than the title row. If a name has a comma in it, put quotation marks round the name.";
  const tooWide = body.filter(({ cells }) => cells.slice(columns.length).some(Boolean));
  return tooWide.map(({ line }) => ({ line, sentence }));
}

/** @type {(cells: string[], columns: (string | null)[]) => string} Without a number or a bullet before it. */
export function fullNameIn(cells, columns) {
  /** @param {Column} wanted */
  const cell = (wanted) => cells.filter((text, at) => text && columns[at] === wanted).join(" ");
  const parts = [cell("first"), cell("middle"), cell("last")].filter(Boolean);
  return (cell("full") || parts.join(" ")).replace(/^(\d+[.)]|[-*•]) +/, "");
}

/** @param {string} fullName */
export function objectionToName(fullName) {
  if (fullName.includes("\ufffd"))
    return "A letter is garbled. Copy the names straight from the spreadsheet.";
  if (/[@;]/.test(fullName)) return "A name cannot have @ or ; in it.";
  if ([...fullName].length > LONGEST_NAME) return `A name has at most ${LONGEST_NAME} characters.`;
  return null;
}
