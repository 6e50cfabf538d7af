/** @import { Game, Outcome } from "../types.js" */
import { h } from "./dom.js";
import { field, select, textField } from "./fields.js";
import { known, sidesOf, titled } from "./words.js";

export const TAGS = ["Event", "Site", "Round"];

/** @param {Outcome | null} outcome Gives a side, `draw` or `none`. */
export const resultOf = (outcome) => outcome?.winner ?? outcome?.result ?? "none";

/**
 * @param {Game} game
 * @returns {Record<string, string>} What `recordFields` shows of it.
 */
export function recordOf(game) {
  const { seats, tags, played_on, outcome } = game;
  return {
    ...Object.fromEntries(sidesOf(game).map((side) => [side, seats[side].name ?? ""])),
    ...Object.fromEntries(TAGS.map((name) => [name, known(tags[name])])),
    played_on: played_on ?? "",
    result: resultOf(outcome),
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
    h("div", { class: "columns" }, ...TAGS.map((name) => textField(name, name, values[name]))),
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

/**
 * What a form of `recordFields` and `unlisted` changes in a game, as a correction.
 * @param {Game} game
 * @param {Record<string, string>} values
 */
export function correctionOf(game, values) {
  const before = recordOf(game);
  /** @type {(names: string[], empty: string | null) => object} */
  const changed = (names, empty) =>
    Object.fromEntries(
      names
        .filter((name) => values[name] !== before[name])
        .map((name) => [name, values[name] || empty]),
    );
  return {
    names: changed(sidesOf(game), ""),
    tags: changed(TAGS, null),
    ...changed(["played_on"], ""),
    ...(values.result !== before.result && { outcome: outcomeOf(values.result) }),
    ...(Boolean(values.unlisted) !== game.unlisted && { unlisted: !game.unlisted }),
  };
}
