// A study's tree, in the form that games are stored in.

/** @import { Step } from "../moves/tree.js" */
import { numberOf, rivalsOf } from "../moves/tree.js";
import { joined } from "./study.js";

/** @param {string | null | undefined} comment PGN has no escape for a brace in one. */
const braced = (comment) =>
  comment ? [`{${comment.replaceAll("{", "(").replaceAll("}", ")")}}`] : [];

/** @type {(start: string, first: Step) => string} A variation as PGN text. */
function written(start, first) {
  const words = braced(first.lead);
  let isInterrupted = true;
  for (let step = first; step; step = step.children[0]) {
    const number = numberOf(start, step.ply);
    if (isInterrupted || number.endsWith(".")) words.push(number.replace("…", "..."));
    const rivals = step === first ? [] : rivalsOf(step);
    const asides = [
      ...braced(step === first ? step.comment : joined(step.lead, step.comment)),
      ...rivals.map((rival) => `(${written(start, rival)})`),
    ];
    words.push(step.notation, ...step.nags.map((nag) => `$${nag}`), ...asides);
    isInterrupted = asides.length > 0;
  }
  return words.join(" ");
}

/**
 * A line's moves with their notes, and every branch from it as a variation.
 * @param {string} start The position before ply 1.
 * @param {Step[]} line
 */
export const recordOfLine = (start, line) =>
  line.map((step) => ({
    move: step.move,
    comment: joined(step.lead, step.comment),
    nags: step.nags,
    variations: (step.parent?.children ?? [])
      .filter((rival) => rival !== step)
      .map((rival) => written(start, rival)),
  }));
