/** @import { ReviewedMove } from "../types.js" */
import { h, svg } from "../ui/dom.js";
import { titled } from "../ui/words.js";
import { LABEL_SIGNS } from "../moves/symbols.js";

// More would hide the curve, so inaccuracies are then marked in the move list alone.
const ROOM_FOR_MARKS = 12;

/**
 * One side's win percent through the game, with the marked moves on it.
 * @param {ReviewedMove[]} moves
 * @param {string} side
 * @param {(ply: number) => void} goTo
 */
export function winGraph(moves, side, goTo) {
  /** @param {number} ply */
  const across = (ply) => (ply / moves.length) * 100;
  /** @param {ReviewedMove} move */
  const down = (move) => 100 - move.win_percent[side];
  const curve = `M0 ${down(moves[0])}${moves.map((move) => `L${across(move.ply)} ${down(move)}`).join("")}`;
  const cursor = svg("path", { class: "cursor" });
  const label = `${titled(side)}'s win percent after each move`;
  const plot = svg(
    "svg",
    { viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img", "aria-label": label },
    svg("path", { class: "area", d: `${curve}V100H0z` }),
    svg("path", { class: "level", d: "M0 50h100" }),
    svg("path", { class: "curve", d: curve }),
    cursor,
  );
  plot.addEventListener("click", ({ clientX }) => {
    const { x, width } = plot.getBoundingClientRect();
    goTo(Math.round(((clientX - x) / width) * moves.length));
  });

  const isCrowded = moves.filter((move) => move.label).length > ROOM_FOR_MARKS;
  const marks = moves.map((move) => {
    if (!move.label || (isCrowded && move.label === "inaccuracy")) return null;
    const title = `${titled(move.label)}: ${move.notation}`;
    const attributes = {
      class: `sign ${move.label}`,
      title,
      "aria-label": title,
      onclick: () => goTo(move.ply),
    };
    const mark = h("button", attributes, LABEL_SIGNS[move.label]);
    mark.style.left = `${across(move.ply)}%`;
    mark.style.top = `${down(move)}%`;
    return mark;
  });

  return {
    element: h("div", { class: "graph" }, plot, ...marks),
    /** @param {number} ply */
    show: (ply) => cursor.setAttribute("d", `M${across(ply)} 0v100`),
  };
}
