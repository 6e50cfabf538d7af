/** @import { Step } from "../moves/tree.js" */
/** @import { LineMove } from "../types.js" */
import { proseWriter } from "../moves/prose.js";
import { addStep, lineThrough, rootAt } from "../moves/tree.js";
import { h } from "../ui/dom.js";
import { opponentOf } from "../ui/words.js";

/**
 * One of the engine's lines as a tree. Its steps come without their positions.
 * @param {{kind: string}} game
 * @param {{ply: number, position: string, turn: string}} from
 * @param {LineMove[]} moves
 */
export function treeOfLine(game, { ply, position, turn }, moves) {
  const root = rootAt(ply, position);
  let last = root;
  for (const move of moves) {
    const side = last === root ? turn : opponentOf(game, last.side);
    last = addStep(last, {
      ...move,
      ply: last.ply + 1,
      side,
      position: "",
      comment: null,
      nags: [],
    });
  }
  return root;
}

/**
 * Named lines, with each move a button.
 * @param {string} start The position before ply 1.
 * @param {(step: Step) => void} enter
 */
export function lineList(start, enter) {
  const writer = proseWriter(start, enter);
  const element = h("dl", { class: "lines prose" });

  /** @param {[string, Step][]} lines Each a name and a root. One with no moves is left out. */
  function list(lines) {
    element.replaceChildren();
    for (const [name, root] of lines.filter(([, each]) => each.children[0])) {
      element.append(h("dt", {}, name), h("dd", {}, ...writer.line(root.children[0], true)));
      for (const step of lineThrough(root)) writer.buttonOf(step)?.removeAttribute("tabindex");
    }
  }

  /** @param {Step | null} step */
  function mark(step) {
    const current = step && writer.buttonOf(step);
    for (const button of element.querySelectorAll("button")) {
      button.ariaCurrent = button === current ? "step" : null;
    }
  }

  return { element, list, mark };
}
