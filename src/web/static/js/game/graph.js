/** @import { ReviewedMove } from "../types.js" */
import { h, svg } from "../ui/dom.js";
import { titled } from "../ui/words.js";
import { LABEL_SIGNS } from "../moves/symbols.js";

// A mark's width with its ring.
const MARK_PX = 21;

/**
 * Hides each mark that would cover one before it. Its tick under the curve stays.
 * @param {HTMLElement[]} marks
 */
function thinOut(marks) {
  for (const mark of marks) mark.hidden = false;
  const places = marks.map(({ offsetLeft, offsetTop }) => [offsetLeft, offsetTop]);
  /** @type {number[][]} */
  const taken = [];
  places.forEach(([x, y], index) => {
    const isCovered = taken.some(
      ([left, top]) => Math.abs(left - x) < MARK_PX && Math.abs(top - y) < MARK_PX,
    );
    marks[index].hidden = isCovered;
    if (!isCovered) taken.push([x, y]);
  });
}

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
  const labels = Object.keys(LABEL_SIGNS);
  /** @param {ReviewedMove} move */
  const weight = ({ label }) => labels.indexOf(label ?? "") + 1;
  /** @param {ReviewedMove} move */
  const swing = (move) => Math.abs(down(move) - down(moves[move.ply - 2] ?? move));
  const faults = moves
    .filter(weight)
    .sort((one, other) => weight(other) - weight(one) || swing(other) - swing(one));
  const ticks = faults.map((move) =>
    svg("path", {
      class: `tick ${move.label}`,
      d: `M${across(move.ply)} 100v-${weight(move) * 5}`,
    }),
  );
  const cursor = svg("path", { class: "cursor" });
  const label = `${titled(side)}'s win percent after each move`;
  const plot = svg(
    "svg",
    { viewBox: "0 0 100 100", preserveAspectRatio: "none", role: "img", "aria-label": label },
    svg("path", { class: "area", d: `${curve}V100H0z` }),
    svg("path", { class: "level", d: "M0 50h100" }),
    svg("path", { class: "curve", d: curve }),
    ...ticks,
    cursor,
  );
  plot.addEventListener("click", ({ clientX }) => {
    const { x, width } = plot.getBoundingClientRect();
    goTo(Math.round(((clientX - x) / width) * moves.length));
  });

  const marks = faults.map((move) => {
    const fault = move.label ?? "";
    const title = `${titled(fault)}: ${move.notation}`;
    const attributes = {
      class: `sign ${fault}`,
      title,
      "aria-label": title,
      onclick: () => goTo(move.ply),
    };
    const mark = h("button", attributes, LABEL_SIGNS[fault]);
    mark.style.left = `${across(move.ply)}%`;
    mark.style.top = `${down(move)}%`;
    return mark;
  });
  const element = h("div", { class: "graph" }, plot, ...marks);
  new ResizeObserver(() => thinOut(marks)).observe(element);

  return {
    element,
    /** @param {number} ply */
    show: (ply) => cursor.setAttribute("d", `M${across(ply)} 0v100`),
  };
}
