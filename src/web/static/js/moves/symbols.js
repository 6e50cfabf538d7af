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
  10: ["=", "Equal"],
  13: ["∞", "Unclear"],
  14: ["+=", "White is slightly better"],
  15: ["=+", "Black is slightly better"],
  16: ["±", "White is better"],
  17: ["∓", "Black is better"],
  18: ["+−", "White is winning"],
  19: ["−+", "Black is winning"],
  22: ["⊙", "White is in zugzwang"],
  23: ["⊙", "Black is in zugzwang"],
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
  142: ["⌓", "Better is"],
  146: ["N", "Novelty"],
};

/** @param {number} nag Whether it judges the move, as against the position after it. */
export const isOfMove = (nag) => nag <= 7;

/** @param {number[]} nags Those with no symbol are left out. */
export const symbolsOf = (nags) =>
  nags
    .filter((nag) => nag in GLYPHS)
    .map((nag) => (isOfMove(nag) ? "" : " ") + GLYPHS[nag][0])
    .join("");

/** Such as `[%eval 0.3]`: data that programs keep in comments. */
const COMMAND = /\[%\w[^[\]]*\]/g;

/** @param {string | null | undefined} comment */
export const proseOf = (comment) => (comment ?? "").replace(COMMAND, "").trim();

/** @param {string | null} comment */
export const commandsOf = (comment) => comment?.match(COMMAND) ?? [];
