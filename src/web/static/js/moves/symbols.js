/** @type {Record<string, string>} */
export const LABEL_SIGNS = { inaccuracy: "?!", mistake: "?", blunder: "??" };

/** @type {Record<number, [string, string]>} PGN's common glyphs, as printed and in words. */
export const GLYPHS = {
  1: ["!", "Good move"],
  2: ["?", "Mistake"],
  3: ["!!", "Brilliant move"],
  4: ["??", "Blunder"],
  5: ["!?", "Interesting move"],
  6: ["?!", "Dubious move"],
  7: ["□", "Only move"],
  8: ["□", "No reasonable alternative"],
  9: ["??", "Worst move"],
  10: ["=", "Equal"],
  11: ["=", "Equal and quiet"],
  12: ["=", "Equal and lively"],
  13: ["∞", "Unclear"],
  14: ["+=", "White is slightly better"],
  15: ["=+", "Black is slightly better"],
  16: ["±", "White is better"],
  17: ["∓", "Black is better"],
  18: ["+−", "White is winning"],
  19: ["−+", "Black is winning"],
  20: ["+−−", "White is crushing"],
  21: ["−−+", "Black is crushing"],
  22: ["⊙", "White is in zugzwang"],
  23: ["⊙", "Black is in zugzwang"],
  26: ["○", "White has more space"],
  27: ["○", "Black has more space"],
  32: ["↻", "White leads in development"],
  33: ["↻", "Black leads in development"],
  36: ["↑", "White has the initiative"],
  37: ["↑", "Black has the initiative"],
  40: ["→", "White attacks"],
  41: ["→", "Black attacks"],
  44: ["=∞", "White has compensation"],
  45: ["=∞", "Black has compensation"],
  132: ["⇆", "White has counterplay"],
  133: ["⇆", "Black has counterplay"],
  138: ["⊕", "White is short of time"],
  139: ["⊕", "Black is short of time"],
  140: ["∆", "With the idea"],
  141: ["∇", "Aimed against"],
  142: ["⌓", "Better is"],
  143: ["≤", "Worse is"],
  144: ["=", "As good is"],
  145: ["RR", "Editor's remark"],
  146: ["N", "Novelty"],
};

/** @param {number} nag Whether it judges the move, as against the position after it. */
export const isOfMove = (nag) => nag <= 9;

/** @param {number} nag Symbols of one sort exclude each other: those of a move, and those of who is better. */
export const sortOf = (nag) => (isOfMove(nag) ? "move" : nag <= 21 ? "position" : nag);

/** @type {Record<string, number>} */
const SPELLINGS = {
  ...{ "!!!": 3, "???": 4, "~": 13, "+/=": 14, "⩲": 14, "=/+": 15, "⩱": 15, "+/-": 16, "-/+": 17 },
  ...{ "⨀": 22, "⟳": 32, "=/∞": 44, "∞=": 44, "~=": 44, "©": 44, "⇄": 132, "⨁": 138, TN: 146 },
};

/** @param {string} symbol As typed, such as `!?`, `+-` or `$14`. Gives null if it is none. */
export function nagOf(symbol) {
  if (/^\$\d+$/.test(symbol)) return Number(symbol.slice(1)) < 256 ? Number(symbol.slice(1)) : null;
  /** @param {string} text */
  const plain = (text) => text.normalize("NFKC").replace(/[−–]/g, "-");
  const found = Object.entries(GLYPHS).find(([, [sign]]) => plain(sign) === plain(symbol));
  if (found) return Number(found[0]);
  return Object.hasOwn(SPELLINGS, plain(symbol)) ? SPELLINGS[plain(symbol)] : null;
}

/** These say nothing of the play: the empty glyph, and requests for a printed diagram. */
const SILENT = [0, 201, 220, 221];

/** @param {number[]} nags One that has no symbol is shown as PGN writes it, such as `$86`. */
export const symbolsOf = (nags) =>
  nags
    .filter((nag) => !SILENT.includes(nag))
    .map((nag) => (isOfMove(nag) ? "" : " ") + (GLYPHS[nag]?.[0] ?? `$${nag}`))
    .join("");

/** @param {number[]} nags Gives their meanings, for a tooltip. */
export const meaningsOf = (nags) =>
  nags.flatMap((nag) => GLYPHS[nag]?.[1] ?? []).join(". ") || null;

/** Such as `[%eval 0.3]`: data that programs keep in comments. */
const COMMAND = /\[%\w[^[\]]*\]/g;

/** @param {string | null | undefined} comment */
export const proseOf = (comment) => (comment ?? "").replace(COMMAND, "").trim();

/** @param {string | null} comment */
export const commandsOf = (comment) => comment?.match(COMMAND) ?? [];
