/** @import { NotedMove, Variation } from "../types.js" */

/**
 * @typedef {object} Links
 * @property {Step | null} parent
 * @property {Step[]} children The first carries the line on, and the others branch from it.
 * @property {string | null} [lead] A comment that comes before the move.
 */

/** @typedef {NotedMove & Links} Step A move in a tree. The root is a position with no move. */

/** A variation may pass the turn, to show a threat. */
export const NULL_MOVE = "--";

/** @type {(ply: number, position: string) => Step} */
export const rootAt = (ply, position) => ({
  ...{ ply, position, side: "", move: "", notation: "", comment: null, nags: [] },
  ...{ parent: null, children: [] },
});

/** @type {(parent: Step, move: NotedMove) => Step} */
export function addStep(parent, { ply, side, move, notation, position, comment, nags }) {
  const step = { ply, side, move, notation, position, comment, nags, parent, children: [] };
  parent.children.push(step);
  return step;
}

/** @type {(parent: Step, variations: Variation[]) => Step} */
export function addVariations(parent, variations) {
  for (const { comment, moves } of variations) {
    let before = parent;
    for (const move of moves) {
      const step = addStep(before, move);
      if (before === parent) step.lead = comment;
      addVariations(before, move.variations);
      before = step;
    }
    if (moves.length === 0) parent.comment = [parent.comment, comment].join(" ").trim();
  }
  return parent;
}

/** @param {Step} step Gives the moves that lead to it, itself last. */
export function pathTo(step) {
  const path = [];
  for (let at = step; at.parent; at = at.parent) path.push(at);
  return path.reverse();
}

/** @param {Step} step Gives those moves, and then the ones that carry the line on. */
export function lineThrough(step) {
  const line = pathTo(step);
  for (let next = step.children[0]; next; next = next.children[0]) line.push(next);
  return line;
}

/** @param {Step} step */
export const rootOf = (step) => pathTo(step)[0]?.parent ?? step;

/**
 * The step that these moves lead to, if the tree has it. Two branches may begin alike.
 * @type {(from: Step, moves: string[]) => Step | null}
 */
export function stepAlong(from, moves) {
  const open = [from];
  for (let step = open.pop(); step; step = open.pop()) {
    const depth = step.ply - from.ply;
    if (depth === moves.length) return step;
    open.push(...step.children.filter(({ move }) => move === moves[depth]).reverse());
  }
  return null;
}

/**
 * The moves that are played in a step's place, if it is the one that carries its line on.
 * @param {Step} step
 */
export const rivalsOf = (step) =>
  step.parent?.children[0] === step ? step.parent.children.slice(1) : [];

/**
 * A move's number on a score sheet, as `12.` or `12…`.
 * @param {string} start The position before ply 1.
 * @param {number} ply
 */
export function numberOf(start, ply) {
  const [, side, , , , number] = start.split(" ");
  const slot = ply - (side === "b" ? 0 : 1);
  return `${Number(number ?? 1) + Math.floor(slot / 2)}${slot % 2 ? "…" : "."}`;
}
