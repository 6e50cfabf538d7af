/** @import { Step } from "../moves/tree.js" */
/** @import { Move, ReviewedMove } from "../types.js" */
/** @import { LiveGame } from "./live-game.js" */
/** @import { Variations } from "./variations.js" */
import { marker, proseWriter } from "../moves/prose.js";
import { LABEL_SIGNS, meaningsOf, proseOf, symbolsOf } from "../moves/symbols.js";
import { numberOf } from "../moves/tree.js";
import { fill, h, redraw } from "../ui/dom.js";

/**
 * @param {Move} move
 * @param {string | null | undefined} label
 */
function moveButton({ ply, notation, nags }, label) {
  const text = notation + symbolsOf(nags);
  return h(
    "button",
    {
      value: ply,
      tabindex: -1,
      title: meaningsOf(nags),
      "aria-label": label && `${text}, ${label}`,
    },
    text,
    label && h("b", { class: `sign ${label}` }, LABEL_SIGNS[label]),
  );
}

/**
 * @param {LiveGame} live
 * @param {Variations} variations
 * @param {(ply: number) => void} goTo
 * @param {(step: Step) => void} enter Goes into a variation.
 */
export function moveList(live, variations, goTo, enter) {
  const element = h("ol", { class: "moves" });
  element.addEventListener("click", ({ target }) => {
    const button = target instanceof Element && target.closest("button");
    if (button && button.value) goTo(Number(button.value));
  });
  const { mark, reveal } = marker(element);
  const writer = proseWriter(live.game.start_position, enter);

  /** @param {Move} move */
  function note({ ply, comment, variations: texts }) {
    if (!proseOf(comment) && texts.length === 0) return null;
    const branches = h("div");
    if (texts.length > 0) {
      variations.treeAt(ply).then((root) => {
        fill(branches, root.comment, ...root.children.map(writer.branch));
        if (!element.matches(":hover")) reveal();
      });
    }
    return h("div", { class: "note prose" }, h("bdi", {}, proseOf(comment)), branches);
  }

  /** @param {ReviewedMove[]} judgements A row holds a pair of moves, unless a note parts them. */
  function rows(judgements) {
    /** @type {HTMLElement[]} */
    const all = [];
    let isRowOpen = false;
    for (const move of live.moves) {
      const number = numberOf(live.game.start_position, move.ply);
      const isSecond = number.endsWith("…");
      if (!isRowOpen) {
        all.push(h("li", {}, h("span", {}, number.slice(0, -1)), isSecond && h("span", {}, "…")));
      }
      const remarks = note(move);
      all.at(-1)?.append(moveButton(move, judgements[move.ply - 1]?.label), remarks ?? "");
      isRowOpen = !isSecond && !remarks;
    }
    return all;
  }

  /** @type {(ply: number, aside: Step | null, judgements: ReviewedMove[]) => void} */
  function show(ply, aside, judgements) {
    const { game } = live;
    const preface = proseOf(game.comment);
    redraw(element, [game.version, judgements.map(({ label }) => label)], () => [
      preface && h("li", {}, h("div", { class: "note prose" }, h("bdi", {}, preface))),
      game.ply === 0 && h("li", { class: "muted none" }, "No moves yet"),
      ...rows(judgements),
    ]);
    mark(aside ? writer.buttonOf(aside) : element.querySelector(`[value="${ply}"]`));
  }

  return { element, show };
}
