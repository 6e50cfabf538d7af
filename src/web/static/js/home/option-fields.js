/** @import { Kind, KindOption, Options } from "../types.js" */
import { h } from "../ui/dom.js";
import { checkbox, field, select } from "../ui/fields.js";
import { titled } from "../ui/words.js";

/** @type {Record<string, string>} */
const LABELS = {
  size: "Board size",
  win_length: "In a row to win",
  exact_length: "A longer line does not win",
  first: "First move",
  tiebreak: "With no line of boards",
  chess960: "Chess960: shuffle the back rank",
  auto_claim: "Draw by repetition or fifty moves without a claim",
};

/**
 * The control for one of the options that the server lists for a kind.
 * @param {KindOption} option
 */
export function optionField({ name, type, description, default: usual, minimum, maximum, values }) {
  const label = LABELS[name] ?? titled(name);
  if (type === "boolean")
    return checkbox(label, { name, checked: usual === true, title: description });
  if (values?.length) {
    return field(
      label,
      select(
        name,
        values.map((value) => [value, titled(value)]),
        usual,
      ),
    );
  }
  const attributes = { name, min: minimum, max: maximum, value: usual, title: description };
  return field(
    label,
    h("input", { type: "number", placeholder: usual ?? "The whole row", ...attributes }),
  );
}

/**
 * Only the options that were changed, which leaves a starting position free to supply the rest.
 * @param {Kind} kind
 * @param {Record<string, string>} values
 * @returns {Options}
 */
export function chosenOptions(kind, values) {
  /** @type {Options} */
  const options = {};
  for (const { name, type, default: usual } of kind.options) {
    const text = values[name];
    const value = type === "boolean" ? Boolean(text) : type === "integer" ? Number(text) : text;
    if (text !== "" && value !== usual) options[name] = value;
  }
  return options;
}
