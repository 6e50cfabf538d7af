/** @import { Results } from "../types.js" */
import { h } from "./dom.js";
import { titled } from "./words.js";

/**
 * Each side's wins with the draws between. Null for games of kinds whose sides do not compare.
 * @param {Results} results
 */
export function resultBar({ wins, draws }) {
  const [first, second, third] = Object.entries(wins);
  if (!second || third) return null;
  const counts = [first[1], draws, second[1]];
  const total = first[1] + draws + second[1];
  const label = `${titled(first[0])} won ${first[1]}, ${draws} drawn, ${titled(second[0])} won ${second[1]}`;
  const pieces = counts.map((count) => {
    const percent = Math.round((100 * count) / total);
    const piece = h("span", {}, percent >= 18 && `${percent}%`);
    piece.style.flexGrow = String(count);
    return piece;
  });
  const attributes = { class: "result-bar", "data-first": first[0], role: "img", title: label };
  return total > 0 ? h("span", { ...attributes, "aria-label": label }, ...pieces) : null;
}
