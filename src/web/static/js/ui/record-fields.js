/** @import { Game } from "../types.js" */
import { h } from "./dom.js";
import { field, select, textField } from "./fields.js";
import { known, sidesOf, titled } from "./words.js";

/**
 * @param {Game} game
 * @returns {Record<string, string>} What `recordFields` shows of it.
 */
export function recordOf(game) {
  const { seats, tags, played_on, outcome } = game;
  return {
    ...Object.fromEntries(sidesOf(game).map((side) => [side, seats[side].name ?? ""])),
    ...Object.fromEntries(["Event", "Site", "Round"].map((name) => [name, known(tags[name])])),
    played_on: played_on ?? "",
    result: outcome?.winner ?? outcome?.result ?? "none",
  };
}

/**
 * The heading of a score sheet.
 * @param {{kind: string}} game
 * @param {Record<string, string>} values
 */
export function recordFields(game, values) {
  const results = [
    ...sidesOf(game).map((side) => [side, `${titled(side)} wins`]),
    ["draw", "Draw"],
    ["none", "No result"],
  ];
  /** @param {string} name */
  const text = (name) => textField(titled(name), name, values[name], { maxlength: 100 });
  return [
    h("div", { class: "columns" }, ...sidesOf(game).map(text)),
    h(
      "div",
      { class: "columns" },
      ...["Event", "Site", "Round"].map((name) => textField(name, name, values[name])),
    ),
    h(
      "div",
      { class: "columns" },
      textField("Date", "played_on", values.played_on, { type: "date" }),
      field("Result", select("result", results, values.result)),
    ),
  ];
}

/** @param {string} chosen A side, `draw` or `none`. */
export const outcomeOf = (chosen) => ({
  ...(["draw", "none"].includes(chosen) ? { result: chosen } : { result: "win", winner: chosen }),
  reason: "recorded",
});
