/** @import { Options, Start, View } from "../types.js" */
/** @import { Step } from "./tree.js" */
import { viewAfter } from "../api/routes.js";
import { pathTo } from "./tree.js";

/**
 * A game's rules, from a position in the middle of it. That position says whose move it is, which
 * the option `first` could contradict.
 * @type {(game: {kind: string, options: Options}, position: string) => Start & {position: string}}
 */
export const startAt = ({ kind, options }, position) => ({
  kind,
  options: Object.fromEntries(Object.entries(options).filter(([name]) => name !== "first")),
  position,
});

/**
 * The board after a step, to look at. It is loaded from the nearest known position, so a null move
 * or an automatic draw on the way there does not matter.
 * @param {{kind: string, options: Options}} game
 * @param {Step} step
 * @returns {Promise<View>}
 */
export async function viewOfStep(game, step) {
  let known = step;
  while (!known.position && known.parent) known = known.parent;
  const moves = pathTo(step).flatMap(({ ply, move }) => (ply > known.ply ? [move] : []));
  const view = await viewAfter(startAt(game, known.position), moves);
  return { ...view, ply: step.ply, last_move: step.parent && step };
}
