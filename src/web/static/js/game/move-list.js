/** @import { Move, ReviewedMove } from "../types.js" */
/** @import { LiveGame } from "./live-game.js" */
import { h, redraw } from "../ui/dom.js";

/** @type {Record<string, string>} */
export const LABEL_SIGNS = { inaccuracy: "?!", mistake: "?", blunder: "??" };

/** @type {Record<number, string>} PGN's common annotation glyphs. */
const NAG_SIGNS = {
  1: "!",
  2: "?",
  3: "!!",
  4: "??",
  5: "!?",
  6: "?!",
  10: " =",
  13: " ∞",
  14: " +=",
  15: " =+",
  16: " ±",
  17: " ∓",
  18: " +−",
  19: " −+",
};

/**
 * @param {Move} move
 * @param {string | null | undefined} label
 */
function moveButton({ ply, notation, nags }, label) {
  const signs = nags.map((nag) => NAG_SIGNS[nag] ?? ` $${nag}`).join("");
  return h(
    "button",
    { value: ply, "aria-label": label && `${notation}, ${label}` },
    notation,
    label ? h("b", { class: `sign ${label}` }, LABEL_SIGNS[label]) : signs,
  );
}

/** @param {Move} move */
function note({ notation, comment, variations }) {
  const text = [comment, ...variations.map((line) => `(${line})`)].filter(Boolean).join(" ");
  return text && h("p", {}, h("b", {}, notation), " ", h("bdi", {}, text));
}

/**
 * @param {LiveGame} live
 * @param {ReviewedMove[]} judgements
 */
function rows({ game, moves }, judgements) {
  const [, side, , , , number] = game.start_position.split(" ");
  const slots = side === "b" ? [null, ...moves] : moves;
  return Array.from({ length: moves.length && Math.ceil(slots.length / 2) }, (_, index) => {
    const pair = slots.slice(index * 2, index * 2 + 2);
    return h(
      "li",
      {},
      h("span", {}, String(Number(number ?? 1) + index)),
      ...pair.map((move) =>
        move ? moveButton(move, judgements[move.ply - 1]?.label) : h("span", {}, "…"),
      ),
      ...pair.map((move) => move && note(move)),
    );
  });
}

/**
 * @param {LiveGame} live
 * @param {(ply: number) => void} goTo
 */
export function moveList(live, goTo) {
  const element = h("ol", { class: "moves" });
  element.addEventListener("click", ({ target }) => {
    const button = target instanceof Element && target.closest("button");
    if (button) goTo(Number(button.value));
  });
  /** @type {HTMLElement | null} */
  let current = null;

  // Not `scrollIntoView`, which would also scroll the board off a phone's screen.
  function reveal() {
    element.scrollTop = current
      ? current.offsetTop - (element.clientHeight - current.offsetHeight) / 2
      : 0;
  }
  new ResizeObserver(reveal).observe(element);

  /** @type {(ply: number, judgements: ReviewedMove[]) => void} */
  function show(ply, judgements) {
    const { game } = live;
    redraw(element, [game.version, judgements.length], () => [
      game.comment && h("li", {}, h("p", {}, game.comment)),
      game.ply === 0 && h("li", { class: "muted none" }, "No moves yet"),
      ...rows(live, judgements),
    ]);
    /** @type {HTMLElement | null} */
    const wanted = element.querySelector(`[value="${ply}"]`);
    if (wanted === current) return;
    current?.removeAttribute("aria-current");
    wanted?.setAttribute("aria-current", "step");
    current = wanted;
    reveal();
  }

  return { element, show };
}
