/** @import { Step } from "../moves/tree.js" */
/** @import { ReviewedMove } from "../types.js" */
/** @import { LiveGame } from "./live-game.js" */
/** @import { Aside, Variations } from "./variations.js" */
import { LABEL_SIGNS } from "../moves/symbols.js";
import { lineList } from "../review/lines.js";
import { aFault, numbered, themeName } from "../review/words.js";
import { h, redraw } from "../ui/dom.js";
import { scoreName, sidesOf, titled } from "../ui/words.js";

/** @param {ReviewedMove} move */
function judgement({ notation, label, best_notation }) {
  if (label) return aFault(label);
  return notation === best_notation ? "the best move" : "a sound move";
}

/** @type {(verb: string, themes: string[]) => Node[]} */
const badges = (verb, themes) =>
  themes.map((theme) => h("span", { class: "badge" }, `${verb}: ${themeName(theme)}`));

/**
 * What the review says of the move on the board, with the lines that bear it out.
 * @param {LiveGame} live
 * @param {Variations} variations
 * @param {(ply: number) => void} goTo
 * @param {(step: Step) => void} enter
 */
export function verdictPanel(live, variations, goTo, enter) {
  const start = live.game.start_position;
  const [side] = sidesOf(live.game);
  const words = h("div", { "aria-live": "polite" });
  const lines = lineList(start, enter);
  const themes = h("div", { class: "row themes" });
  const back = h("button", { class: "link" }, "Back to the game");
  const element = h(
    "section",
    { class: "card verdict", "aria-label": "The review of this move" },
    words,
    lines.element,
    themes,
    back,
  );

  /** @param {ReviewedMove} move */
  function describe(move) {
    const { label, explanation, best_notation, win_percent } = move;
    const score = scoreName(move) && ` (${scoreName(move)})`;
    return [
      h(
        "strong",
        {},
        label && h("b", { class: `sign ${label}`, "aria-hidden": "true" }, LABEL_SIGNS[label]),
        `${numbered(start, move)} is ${judgement(move)}.`,
      ),
      label && h("p", {}, explanation ?? `${best_notation} was better.`),
      h(
        "small",
        { class: "muted" },
        `${titled(side)}'s chances: ${Math.round(win_percent[side])}%${score}`,
      ),
    ];
  }

  /** @type {(ply: number, aside: Aside | null, judgements: ReviewedMove[]) => void} */
  function show(ply, aside, judgements) {
    element.hidden = judgements.length === 0;
    const isVariation = aside?.line === "variation";
    const move = isVariation ? undefined : judgements[ply - 1];
    redraw(words, [move, isVariation], () => {
      lines.list(
        move?.label
          ? [
              ["Reply", variations.reviewLine(move, "refutation")],
              ["Better", variations.reviewLine(move, "better")],
            ]
          : [],
      );
      themes.replaceChildren(
        ...badges("Allows", move?.allowed ?? []),
        ...badges("Misses", move?.missed ?? []),
      );
      if (move) return describe(move);
      return [
        h("strong", {}, isVariation ? "A variation" : "The starting position"),
        h("small", { class: "muted" }, "Step with the arrow keys."),
      ];
    });
    lines.mark(aside?.step ?? null);
    back.hidden = !aside;
    back.onclick = () => goTo(ply);
  }

  return { element, show };
}
