/** @import { Step } from "../moves/tree.js" */
/** @import { NotedMove, Start, View } from "../types.js" */
import { viewAfter } from "../api/routes.js";
import { addStep, lineThrough, pathTo, rivalsOf, rootAt } from "../moves/tree.js";

/** @typedef {[number, string, string, string, string][]} Branches Each move's parent by number, then the move, its notation, its side and its position. */

/** The moves tried on the analysis board, and the one being looked at. */
export class Study {
  /** Rises whenever the tree changes. */
  revision = 0;
  /** @type {WeakMap<Step, View>} */
  #views = new WeakMap();

  /** @param {Start & {position: string}} start */
  constructor(start) {
    this.start = start;
    this.root = this.current = rootAt(0, start.position);
  }

  /** The moves that lead to the position shown. */
  get moves() {
    return pathTo(this.current).map(({ move }) => move);
  }

  /** @param {Step} step */
  knownView(step) {
    return this.#views.get(step);
  }

  /** @param {Step} step */
  async view(step) {
    const moves = pathTo(step).map(({ move }) => move);
    const view = this.#views.get(step) ?? (await viewAfter(this.start, moves));
    this.#views.set(step, view);
    return view;
  }

  /** @type {(parent: Step, move: NotedMove) => Step} */
  add(parent, move) {
    this.revision++;
    return parent.children.find((child) => child.move === move.move) ?? addStep(parent, move);
  }

  /**
   * @param {Step} parent
   * @param {string} typed In any spelling that the server reads.
   */
  async after(parent, typed) {
    const known = parent.children.find(({ move }) => move === typed);
    if (known) return known;
    const view = await viewAfter(this.start, [...pathTo(parent).map(({ move }) => move), typed]);
    const played = /** @type {NonNullable<View["last_move"]>} */ (view.last_move);
    const step = this.add(parent, { ...played, position: view.position, comment: null, nags: [] });
    this.#views.set(step, view);
    return step;
  }

  get isOnMainLine() {
    return pathTo(this.current).every((step) => step.parent?.children[0] === step);
  }

  promote() {
    for (const step of pathTo(this.current)) {
      step.parent?.children.sort((one, other) => Number(other === step) - Number(one === step));
    }
    this.revision++;
  }

  /** Removes the move shown, with all that follows it. */
  prune() {
    const { parent } = this.current;
    parent?.children.splice(parent.children.indexOf(this.current), 1);
    this.current = parent ?? this.root;
    this.revision++;
  }

  /** @returns {Branches} */
  branches() {
    const steps = [this.root];
    /** @type {Branches} */
    const flat = [];
    for (const [index, { children }] of steps.entries()) {
      for (const child of children) {
        steps.push(child);
        flat.push([index, child.move, child.notation, child.side, child.position]);
      }
    }
    return flat;
  }

  /** @param {Branches} flat */
  restore(flat) {
    const steps = [this.root];
    for (const [index, move, notation, side, position] of flat) {
      const ply = steps[index].ply + 1;
      steps.push(
        this.add(steps[index], { ply, move, notation, side, position, comment: null, nags: [] }),
      );
    }
  }

  /** The main line as an import takes it, with the branches as variations. */
  record() {
    /** @type {(first: Step) => string} */
    const written = (first) =>
      lineThrough(first)
        .slice(first.ply - 1)
        .flatMap((step) => [step.notation, ...rivalsOf(step).map((rival) => `(${written(rival)})`)])
        .join(" ");
    return lineThrough(this.root).map((step) => ({
      move: step.move,
      variations: rivalsOf(step).map(written),
    }));
  }
}
