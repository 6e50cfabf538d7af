/** @import { Step } from "../moves/tree.js" */
/** @import { Analysis, EngineLine } from "../types.js" */
/** @import { Study } from "./study.js" */
import { analyse } from "../api/routes.js";
import { numberOf } from "../moves/tree.js";
import { recall, remember } from "../storage.js";
import { h } from "../ui/dom.js";
import { checkbox } from "../ui/fields.js";
import { scoreName, sidesOf, titled } from "../ui/words.js";
import { lookup } from "./lookup.js";

const THINKING_MS = 900;
const LINES = 3;
const MOVES_SHOWN = 8;

/** @type {(found: EngineLine, side: string) => string} */
function assessment(found, side) {
  const { proven, win_percent } = found;
  if (scoreName(found)) return scoreName(found);
  if (proven) return proven.winner ? `${titled(proven.winner)} wins` : "Drawn";
  return `${titled(side)}: ${Math.round(win_percent[side])}%`;
}

/**
 * The engine's best lines, each with its assessment. A click on a move plays its line up to it.
 * @param {Study} study
 * @param {(moves: string[]) => void} play
 * @param {() => void} onChange
 * @param {AbortSignal} signal
 */
export function enginePanel(study, play, onChange, signal) {
  const toggle = checkbox("Engine", { checked: recall("engine", true) });
  const input = /** @type {HTMLInputElement} */ (toggle.control);
  const findings = h("div", { class: "lookup prose engine-lines" });
  /** @type {WeakMap<Step, string>} */
  const bestMoves = new WeakMap();

  /** @type {(found: EngineLine, step: Step) => Node} */
  function row(found, step) {
    const moves = found.line_notation.slice(0, MOVES_SHOWN).flatMap((notation, index) => {
      const number = numberOf(study.start.position, step.ply + index + 1);
      const text = index === 0 || number.endsWith(".") ? `${number} ${notation}` : notation;
      return [" ", h("button", { onclick: () => play(found.line.slice(0, index + 1)) }, text)];
    });
    const score = h("strong", {}, assessment(found, sidesOf(study.start)[0]));
    return h("li", { class: "engine-line" }, score, ...moves);
  }

  /** @type {(found: Analysis, step: Step) => Node[]} */
  function draw(found, step) {
    bestMoves.set(step, found.line[0]);
    queueMicrotask(onChange);
    return [h("ol", {}, ...found.lines.map((line) => row(line, step)))];
  }

  function ask() {
    const { start, moves } = study.wayTo(study.current);
    return analyse(start, moves, THINKING_MS, LINES);
  }

  const show = lookup(findings, ask, draw, signal);
  input.addEventListener("change", () => {
    remember("engine", input.checked);
    onChange();
  });
  return {
    element: h("section", { class: "card engine", "aria-label": "Engine" }, toggle, findings),
    /** @param {boolean} isOver */
    show: (isOver) => show(input.checked && !isOver ? study.current : null),
    bestMove: () => (input.checked && bestMoves.get(study.current)) || null,
  };
}
