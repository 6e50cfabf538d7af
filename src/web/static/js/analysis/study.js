/** @import { Step } from "../moves/tree.js" */
/** @import { Move, NotedMove, Start, Variation, View } from "../types.js" */
import { viewAfter } from "../api/routes.js";
import { sortOf } from "../moves/symbols.js";
import { addStep, addVariations, lineThrough, NULL_MOVE, pathTo, rootAt } from "../moves/tree.js";
import { startAt } from "../moves/views.js";

/** @typedef {(Omit<Step, "parent" | "children"> & {parent: number})[]} Branches The root and then every move, with its parent by number. */

/** @param {(string | null | undefined)[]} comments */
export const joined = (...comments) => [...new Set(comments.filter(Boolean))].join(" ") || null;

/** The moves tried on the analysis board, with their notes, and the one being looked at. */
export class Study {
  /** Rises whenever the tree changes. It is 0 for a game as it is stored. */
  revision = 0;
  /** @type {WeakMap<Step, View>} */
  #views = new WeakMap();

  /** @param {Start & {position: string}} start */
  constructor(start) {
    this.start = start;
    this.root = this.current = rootAt(0, start.position);
  }

  /**
   * Fills an empty study with a stored game.
   * @param {string | null} comment Before the first move.
   * @param {Move[]} moves
   * @param {Variation[][]} variations Those of each move.
   */
  load(comment, moves, variations) {
    this.root.comment = comment;
    let last = this.root;
    for (const [index, move] of moves.entries()) {
      const [before, all] = [last, variations[index]];
      const remarks = all.filter((each) => !each.moves[0]).map((each) => each.comment);
      last = addStep(before, { ...move, comment: joined(move.comment, ...remarks) });
      addVariations(
        before,
        all.filter((each) => each.moves[0]),
      );
    }
  }

  /**
   * The way to a step, as the server takes it. It plays no null move, so the way starts after the last.
   * @param {Step} step
   */
  wayTo(step) {
    const path = pathTo(step);
    const pass = path.findLast(({ move }) => move === NULL_MOVE);
    const start = pass ? startAt(this.start, pass.position) : this.start;
    // A recorded game may go on past an automatic draw.
    return {
      start: { ...start, recorded: true },
      moves: path.slice(pass?.ply).map(({ move }) => move),
    };
  }

  /** @param {Step} step */
  knownView(step) {
    return this.#views.get(step);
  }

  /** @param {Step} step */
  async view(step) {
    const { start, moves } = this.wayTo(step);
    const view = this.#views.get(step) ?? (await viewAfter(start, moves));
    this.#views.set(step, view);
    return view;
  }

  /** @type {(parent: Step, move: NotedMove) => Step} */
  #add(parent, move) {
    const known = parent.children.find((child) => child.move === move.move);
    if (!known) this.revision++;
    return known ?? addStep(parent, move);
  }

  /**
   * @param {Step} parent
   * @param {string} typed In any spelling that the server reads.
   */
  async after(parent, typed) {
    const known = parent.children.find(({ move }) => move === typed);
    if (known) return known;
    const { start, moves } = this.wayTo(parent);
    const view = await viewAfter(start, [...moves, typed]);
    const played = /** @type {NonNullable<View["last_move"]>} */ (view.last_move);
    const [ply, { position }] = [parent.ply + 1, view];
    const step = this.#add(parent, { ...played, ply, position, comment: null, nags: [] });
    this.#views.set(step, view);
    return step;
  }

  /**
   * Adds to a step's notes. A symbol takes the place of one of its sort, as `?` does of `!`.
   * @type {(step: Step, notes: {comment?: string, nags?: number[], lead?: string | null}) => void}
   */
  annotate(step, { comment, nags = [], lead }) {
    step.comment = joined(step.comment, comment);
    step.lead = joined(step.lead, lead);
    step.nags = [...step.nags.filter((nag) => !nags.map(sortOf).includes(sortOf(nag))), ...nags];
    this.revision++;
  }

  get isOnMainLine() {
    return pathTo(this.current).every((step) => step.parent?.children[0] === step);
  }

  /** Only a variation may hold a null move. */
  get canPromote() {
    return !this.isOnMainLine && lineThrough(this.current).every(({ move }) => move !== NULL_MOVE);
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
    const steps = [{ step: this.root, parent: -1 }];
    for (const [index, { step }] of steps.entries()) {
      steps.push(...step.children.map((child) => ({ step: child, parent: index })));
    }
    return steps.map(({ step, parent }) => ({ ...step, children: undefined, parent }));
  }

  /** @param {Branches} branches Fills an empty study. */
  restore([root, ...moves]) {
    this.root.comment = root.comment;
    const steps = [this.root];
    for (const move of moves) {
      steps.push(Object.assign(addStep(steps[move.parent], move), { lead: move.lead }));
    }
    this.revision++;
  }
}
