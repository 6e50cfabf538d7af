// Reads a result as an arbiter types it.

/** @type {[string, RegExp][]} */
const SPELLINGS = [
  ["1-0", /^1([-:/]?0)?$/],
  ["0-1", /^0([-:/]?1)?$/],
  ["1/2-1/2", /^(?:(=|1\/2|0?[.,]5|5)(?:[-:/]?\1)?|d|draw)$/],
  ["0-0", /^0[-:/]?0$/],
  ["+/-", /^(\+([:/]?-)?|1f(-0f)?|1-0ff?)$/],
  ["-/+", /^(-([:/]?\+)?|0f(-1f)?|0-1ff?)$/],
  ["-/-", /^(-[:/]?-|0f-0f|0-0ff?)$/],
];

/**
 * @param {string} text The first side's score alone will do.
 * @returns {string | null | undefined} Null for an empty text, and undefined for one that is no result.
 */
export function readResult(text) {
  const plain = text
    .normalize("NFKC")
    .toLowerCase()
    .replace(/\s/g, "")
    .replace(/[\p{Pd}−]/gu, "-")
    .replaceAll("\u2044", "/");
  return plain ? SPELLINGS.find(([, pattern]) => pattern.test(plain))?.[0] : null;
}
