/** @import { Step } from "../moves/tree.js" */
/** @import { LiveGame } from "./live-game.js" */
/** @import { Variations } from "./variations.js" */
import { proseOf, symbolsOf } from "../moves/symbols.js";
import { numberOf } from "../moves/tree.js";
import { fill, h, redraw } from "../ui/dom.js";

/**
 * The move shown and its comment, for a screen too narrow to have the list beside the board.
 * @param {LiveGame} live
 * @param {Variations} variations
 * @param {(step: Step) => void} enter
 */
export function commentary(live, variations, enter) {
  const element = h("section", { class: "card commentary prose", "aria-label": "Comment" });

  /** @param {{ply: number, notation: string, nags: number[]}} move */
  const named = ({ ply, notation, nags }) =>
    `${numberOf(live.game.start_position, ply)} ${notation}${symbolsOf(nags)}`;

  /** @param {Step[]} rivals */
  const offered = (rivals) =>
    rivals.flatMap((step) => [
      " ",
      h("button", { onclick: () => enter(step) }, `or ${named(step)}`),
    ]);

  /** @type {(ply: number, aside: Step | null) => void} */
  function show(ply, aside) {
    const { game, moves } = live;
    const move = aside ?? moves[ply - 1];
    element.hidden =
      !proseOf(game.comment) && !moves.some((each) => proseOf(each.comment) || each.variations[0]);
    redraw(element, [game.version, move?.position, ply, Boolean(aside)], () => {
      const rivals = h(
        "span",
        {},
        ...offered(aside?.parent?.children.filter((step) => step !== aside) ?? []),
      );
      if (!aside && moves[ply - 1]?.variations[0]) {
        variations.treeAt(ply).then((root) => fill(rivals, ...offered(root.children)));
      }
      return [
        h("strong", {}, move ? named(move) : "Start", aside && " (variation)"),
        " ",
        h("bdi", {}, proseOf(move ? [aside?.lead, move.comment].join(" ") : game.comment)),
        rivals,
      ];
    });
  }

  return { element, show };
}
