/** @import { Step } from "../moves/tree.js" */
/** @import { View } from "../types.js" */
/** @import { LiveGame } from "./live-game.js" */
import { persist, sentenceOf } from "../api/http.js";
import { getVariations, viewAfter } from "../api/routes.js";
import { addVariations, rootAt } from "../moves/tree.js";

/** A game's variations as trees, and the positions in them, loaded as they are wanted. */
export class Variations {
  /** @type {Map<string, Promise<Step>>} */
  #trees = new Map();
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

  /** @param {Step} step Gives null until its position has loaded. */
  viewOf(step) {
    const { kind, options } = this.#live.game;
    if (!this.#views.has(step)) {
      this.#views.set(step, null);
      const isPass = step.move === "--";
      const position = isPass ? step.position : (step.parent?.position ?? null);
      const load = () => viewAfter({ kind, options, position }, isPass ? [] : [step.move]);
      persist(load, this.#signal)
        .then(
          (view) => this.#views.set(step, view),
          (error) => (this.#live.refusal = sentenceOf(error)),
        )
        .then(this.#onLoad);
    }
    return this.#views.get(step) ?? null;
  }
}
