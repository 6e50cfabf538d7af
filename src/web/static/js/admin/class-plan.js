// Decides which account each person of a class list has, or is to get.

/** @import { Person } from "./class-list.js" */
/** @import { Fault } from "../people/rows.js" */
import { ACCOUNT_NAME } from "./class-list.js";

/** @typedef {{name: string, display_name: string | null}} Named */
/** @typedef {Named & {line: number, isNew: boolean}} Place */

// It leaves room for a number, within the 30 characters of an account's name.
const LONGEST_STEM = 27;
const RESERVED = ["ai", "me", "open", "anonymous"];
/** @type {Record<string, string>} Latin letters that are not a plain one with an accent. */
const SPELLINGS = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ð: "d", þ: "th", ı: "i" };

/** @param {string} text Six digits that the same text always gives. */
function digitsOf(text) {
  const hash = [...text].reduce(
    (sum, letter) => (sum * 131 + (letter.codePointAt(0) ?? 0)) % 899_981,
    7,
  );
  return String(100_000 + hash);
}

/**
 * “José García” gives `jose-garcia`. A name in another script gives `player-` and a number.
 * @param {string} fullName
 */
export function accountNameFor(fullName) {
  if (ACCOUNT_NAME.test(fullName)) return fullName;
  const plain = fullName
    .normalize("NFKD")
    .toLowerCase()
    .replace(/[\p{M}'’ʼʻ]/gu, "")
    .replace(/\p{L}/gu, (letter) => SPELLINGS[letter] ?? letter);
  const words = plain.split(/[^\p{L}\d]+/u).filter((word) => /^[a-z\d]+$/.test(word));
  const stem = words.join("-").slice(0, LONGEST_STEM).replace(/-$/, "");
  return /[a-z].*[a-z]/.test(stem) ? stem : `player-${digitsOf(plain)}`;
}

/** @param {string | null} name */
const folded = (name) => (name ?? "").normalize("NFC").toLowerCase();

/**
 * Someone who has an account, under either of their names, gets no second one.
 * @param {Person[]} people
 * @param {Named[]} accounts All that the server has.
 * @returns {{places: Place[], faults: Fault[]}} With a fault there are no places.
 */
export function planAccounts(people, accounts) {
  const byName = new Map(accounts.map((account) => [folded(account.name), account]));
  const byFullName = new Map(accounts.map((account) => [folded(account.display_name), account]));
  /** @param {Person} person */
  const accountOf = ({ account, fullName }) =>
    account ? byName.get(folded(account)) : byFullName.get(folded(fullName));
  // These are some line's, so another line that comes to the same name is another person.
  const claimed = new Set([
    ...RESERVED,
    ...people.map((person) => folded(accountOf(person)?.name ?? person.account)),
  ]);
  /** @param {string} stem */
  function unclaimed(stem) {
    let name = stem;
    for (let number = 2; claimed.has(folded(name)); number++)
      name = stem.slice(0, LONGEST_STEM) + number;
    claimed.add(folded(name));
    return name;
  }

  /** @type {Fault[]} */
  const faults = [];
  const places = people.map((person) => {
    const { line, account, fullName } = person;
    const name = accountOf(person)?.name ?? (account || unclaimed(accountNameFor(fullName)));
    const existing = byName.get(folded(name));
    const display_name = fullName && fullName !== name ? fullName : null;
    if (
      display_name &&
      existing?.display_name &&
      folded(existing.display_name) !== folded(fullName)
    ) {
      const sentence = `@${existing.name} exists, with another display name. Remove the line if that is the same person. If not, give this one another name in a column titled “Account”.`;
      faults.push({ line, sentence });
    }
    if (!existing && RESERVED.includes(folded(name)))
      faults.push({ line, sentence: `The name “${name}” is reserved. Choose another.` });
    const named = existing ?? { name, display_name };
    return {
      line,
      name: named.name,
      display_name: named.display_name,
      isNew: !existing,
    };
  });
  return { places: faults.length > 0 ? [] : places, faults };
}
