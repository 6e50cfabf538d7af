// Moves as a score sheet or a book has them: with numbers, symbols, comments and variations.

/** @import { Step } from "../moves/tree.js" */
/** @import { Study } from "./study.js" */
import { Problem } from "../api/http.js";
import { nagOf } from "../moves/symbols.js";

const SKIPPED = /\d+\s?(?:\.+|…)|\.{2,}|…|1-0|0-1|1\/2-1\/2|½-½|\*|e\.p\./;
// The brackets in `e8(Q)` are part of the move.
const TOKEN = /\{[^}]*\}?|\$\d+|[^\s,(){$*]+(?:\([QRBN]\)[^\s,(){$]*)?|[()]/;

/** @param {string} text Gives its moves, symbols, comments and brackets, without numbers and results. */
export const tokensIn = (text) =>
  [...text.matchAll(new RegExp(`${SKIPPED.source}|(${TOKEN.source})`, "g"))].flatMap(
    (match) => match[1] ?? [],
  );

/**
 * Splits a word such as `Nf3+!?` or `±`. One with an unknown ending stays whole, for the server to judge.
 * @param {string} word
 * @returns {{move: string, nags: number[]}}
 */
function split(word) {
  const alone = nagOf(word);
  if (alone !== null) return { move: "", nags: [alone] };
  const [, move = "", signs] = /^(.*[\p{L}\p{N}).♔-♟])?(.*)$/u.exec(word) ?? [];
  // A plus may be a check, or begin a symbol such as `+=`.
  for (const rest of [signs, signs.replace(/^[+#]/, ""), signs.replace(/^[+#]+/, "")]) {
    const nags = rest
      .split(/^([!?‼⁇⁉⁈]+)/)
      .filter(Boolean)
      .map(nagOf);
    if (nags.every((nag) => nag !== null)) return { move, nags };
  }
  return { move: word, nags: [] };
}

/** @param {string} detail */
const refusal = (detail) => new Problem(422, "invalid_request", detail);

/**
 * Adds one text's tokens to a study, in order.
 * @param {Study} study
 * @returns {(token: string) => Promise<Step>} Gives the step that the next token follows.
 */
export function tokenReader(study) {
  /** @type {Step[]} Where each open variation returns to. */
  const outer = [];
  /** @type {string | null} Not null between a variation's bracket and its first move. */
  let lead = null;

  return async (token) => {
    const { current } = study;
    if (token === "(") {
      if (!current.parent) throw refusal("A variation must follow the move that it replaces.");
      outer.push(current);
      lead = "";
      return current.parent;
    }
    if (token === ")") {
      const step = outer.pop();
      if (!step) throw refusal("This ) closes no variation.");
      lead = null;
      return step;
    }
    if (token.startsWith("{")) {
      const comment = token.replace(/^\{|\}$/g, "").trim();
      if (lead === null) study.annotate(current, { comment });
      else lead = `${lead} ${comment}`.trim();
      return current;
    }
    const { move, nags } = split(token);
    if (!move && (lead !== null || !current.parent)) throw refusal(`${token} must follow a move.`);
    const step = move ? await study.after(current, move) : current;
    if (nags.length > 0 || lead) study.annotate(step, { nags, lead });
    lead = null;
    return step;
  };
}
