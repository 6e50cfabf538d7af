/** @import { Clock } from "../types.js" */
import { h } from "../ui/dom.js";
import { choices, field } from "../ui/fields.js";

/** @type {[string, string][]} */
const PRESETS = [
  ["none", "None"],
  ["3+2", "3 + 2"],
  ["10+5", "10 + 5"],
  ["custom", "Custom"],
  ["per_move", "Per move"],
];
const THIRTY_DAYS_IN_MINUTES = 43_200;

/**
 * @param {Record<string, string>} saved The form as it was last sent.
 * @param {boolean} [isRequired]
 */
export function clockFields(saved, isRequired) {
  const presets = PRESETS.slice(isRequired ? 1 : 0);
  /** @type {(label: string, name: string, usual: number, min: number, max: number) => Node} */
  const amount = (label, name, usual, min, max) => {
    const value = saved[name] ?? usual;
    return field(
      label,
      h("input", { type: "number", step: "any", required: true, name, value, min, max }),
    );
  };
  const minutes = THIRTY_DAYS_IN_MINUTES;
  return [
    choices("Clock, as minutes + seconds added per move", "clock", presets, saved.clock),
    h(
      "fieldset",
      { class: "columns", "data-when": "clock=custom" },
      amount("Minutes each", "minutes", 5, 0.01, minutes),
      amount("Seconds added", "increment", 3, 0, minutes * 60),
    ),
    h(
      "fieldset",
      { class: "columns", "data-when": "clock=per_move" },
      amount("Minutes for each move (a day is 1440)", "move_minutes", 1440, 0.01, minutes),
    ),
  ];
}

/**
 * @param {Record<string, string>} values
 * @returns {Partial<Clock> | null}
 */
export function chosenClock({ clock, minutes, increment, move_minutes }) {
  if (clock === "none") return null;
  if (clock === "per_move") return { per_move_ms: Math.round(Number(move_minutes) * 60_000) };
  const [each, added] = (clock === "custom" ? [minutes, increment] : clock.split("+")).map(Number);
  return { initial_ms: Math.round(each * 60_000), increment_ms: Math.round(added * 1000) };
}
