/** @import { Kind, KindOption, Options } from "../types.js" */
import { h } from "../ui/dom.js";
import { checkbox, field, select } from "../ui/fields.js";
import { OPTION_LABELS, titled } from "../ui/words.js";

// The API's default is the whole row, which nobody can complete on a large board.
const LONGEST_USUAL_ROW = 5;

/**
 * The control for one of the options that the server lists for a kind.
 * @param {KindOption} option
 * @param {Record<string, string>} [saved] The form as it was last sent for this kind.
 */
export function optionField(
  { name, type, description, default: usual, minimum, maximum, values },
  saved,
) {
  const label = OPTION_LABELS[name] ?? titled(name);
  if (type === "boolean") {
    return checkbox(label, { name, checked: usual === true, title: description });
  }
  const value = saved?.[name] ?? usual;
  if (values?.length) {
    return field(
      label,
      select(
        name,
        values.map((each) => [each, titled(each)]),
        value,
      ),
    );
  }
  const attributes = { name, min: minimum, max: maximum, value };
  const placeholder = usual ?? `A full row, or ${LONGEST_USUAL_ROW}`;
  return field(label, h("input", { type: "number", placeholder, ...attributes }));
}

/**
 * Clears a win length that was chosen for a larger board.
 * @param {HTMLFormElement} form
 */
export function fitWinLength({ elements }) {
  const [size, length] = ["size", "win_length"].map((name) => elements.namedItem(name));
  if (!(size instanceof HTMLInputElement && length instanceof HTMLInputElement)) return;
  if (Number(length.value) > Number(size.value || size.placeholder)) length.value = "";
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
  if (Number(options.size) > LONGEST_USUAL_ROW) options.win_length ??= LONGEST_USUAL_ROW;
  return options;
}
