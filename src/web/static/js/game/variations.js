/** @import { Step } from "../moves/tree.js" */
/** @import { ReviewedMove, View } from "../types.js" */
/** @import { LiveGame } from "./live-game.js" */
import { persist, sentenceOf } from "../api/http.js";
import { getVariations } from "../api/routes.js";
import { addVariations, rootAt, rootOf } from "../moves/tree.js";
import { viewOfStep } from "../moves/views.js";
import { treeOfLine } from "../review/lines.js";
import { opponentOf } from "../ui/words.js";

/**
 * @typedef {object} Aside A place off the game's own moves.
 * @property {Step} step
 * @property {number} ply The game's move that its line is about.
 * @property {string} line `variation`, or a review's `better` or `refutation`.
 */

/** A game's variations and its review's lines as trees, and the positions in them, loaded as they are wanted. */
export class Variations {
  /** @type {Map<string, Promise<Step>>} */
  #trees = new Map();
  /** @type {WeakMap<ReviewedMove, Record<string, Step>>} */
  #reviewLines = new WeakMap();
  /** @type {WeakMap<Step, Omit<Aside, "step">>} By the root of a review's line. */
  #subjects = new WeakMap();
  /** @type {WeakMap<Step, View | null>} */
  #views = new WeakMap();
  /** @type {Promise<unknown>} One at a time, which leaves connections free for stepping. */
  #latest = Promise.resolve();
  #live;
  #onLoad;
  #signal;

  /**
   * @param {LiveGame} live
   * @param {() => void} onLoad
   * @param {AbortSignal} signal
   */
  constructor(live, onLoad, signal) {
    this.#live = live;
    this.#onLoad = onLoad;
    this.#signal = signal;
  }

  /** @param {number} ply Gives the position before that move, with what else could be played. */
  treeAt(ply) {
    const { game, moves } = this.#live;
    const root = rootAt(ply - 1, moves[ply - 2]?.position ?? game.start_position);
    const load = async () =>
      this.#signal.aborted
        ? root
        : addVariations(root, await persist(() => getVariations(game.id, ply), this.#signal));
    const key = JSON.stringify([ply, moves[ply - 1].variations]);
    let tree = this.#trees.get(key);
    if (!tree) {
      tree = this.#latest.then(load).catch((error) => ({ ...root, comment: sentenceOf(error) }));
      this.#trees.set(key, (this.#latest = tree));
    }
    return tree;
  }

  /** @type {(move: ReviewedMove, line: "better" | "refutation") => Step} */
  reviewLine(move, line) {
    const { game, moves } = this.#live;
    const roots = this.#reviewLines.get(move) ?? {};
    this.#reviewLines.set(move, roots);
    const [ply, turn, played] =
      line === "better"
        ? [move.ply - 1, move.side, move.best_line]
        : [move.ply, opponentOf(game, move.side), move.refutation];
    const position = moves[ply - 1]?.position ?? game.start_position;
    roots[line] ??= treeOfLine(game, { ply, position, turn }, played);
    this.#subjects.set(roots[line], { ply: move.ply, line });
    return roots[line];
  }

  /** @type {(step: Step) => Aside} */
  asideAt(step) {
    const root = rootOf(step);
    return { step, ...(this.#subjects.get(root) ?? { ply: root.ply + 1, line: "variation" }) };
  }

  /** @param {Step} step Gives null until its position has loaded. */
  viewOf(step) {
    if (!this.#views.has(step)) {
      this.#views.set(step, null);
      persist(() => viewOfStep(this.#live.game, step), this.#signal)
        .then(
          (view) => this.#views.set(step, view),
          (error) => (this.#live.refusal = sentenceOf(error)),
        )
        .then(this.#onLoad);
    }
    return this.#views.get(step) ?? null;
  }
}
