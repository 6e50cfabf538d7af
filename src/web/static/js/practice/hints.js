/** @import { ReviewedMove, View } from "../types.js" */
import { PIECES } from "../board/squares.js";
import { bySquare } from "../board/squares.js";
import { themeName } from "../review/words.js";

/** @param {string[]} themes */
const listed = (themes) =>
  themes.map((theme) => `a ${themeName(theme).toLowerCase()}`).join(" and ");

/**
 * @param {ReviewedMove} mistake
 * @param {View} view The position before it.
 * @returns {string[]} Each gives more away than the last.
 */
export function hintsFor({ missed, allowed, best_move }, { kind, board }) {
  const idea = [
    missed[0] && `Look for ${listed(missed)}.`,
    allowed[0] && `Beware of ${listed(allowed)}.`,
  ].filter(Boolean);
  const hints = idea[0] ? [idea.join(" ")] : [];
  if (!best_move) return hints;
  if (kind !== "chess") return [...hints, `Try column ${best_move[0]}.`];
  const from = best_move.slice(0, 2);
  return [...hints, `Move the ${PIECES[bySquare(board)[from].toLowerCase()]} on ${from}.`];
}
