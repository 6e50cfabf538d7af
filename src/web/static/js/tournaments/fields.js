// The fields that creating a tournament and editing one share.

/** @import { Child } from "../ui/dom.js" */
import { chosenClock, clockFields } from "../home/clock-fields.js";
import { h } from "../ui/dom.js";
import { checkbox, choices, textField } from "../ui/fields.js";

const THIRTY_DAYS_IN_SECONDS = 2_592_000;

/** @type {(label: string, name: string, value: string | null, min: number, max: number) => Node} */
export const amount = (label, name, value, min, max) =>
  textField(label, name, value, { type: "number", required: value !== null, min, max });

/** @type {(when: string, ...controls: Child[]) => Node} */
export const only = (when, ...controls) =>
  h("fieldset", { class: "stack", "data-when": when }, ...controls);

/** @type {(label: string, name: string, value: string | null, min: number, isRequired: boolean) => Node} */
const seconds = (label, name, value, min, required) =>
  textField(label, name, value, {
    type: "number",
    step: "any",
    required,
    min,
    max: THIRTY_DAYS_IN_SECONDS,
  });

/** @param {Record<string, string>} saved The values to start from. */
export const planFields = (saved) => ({
  name: textField("Name", "name", saved.name, { required: true, maxlength: 100 }),
  clock: clockFields(saved, true),
  firstMove: seconds("Seconds to show up (usually 300)", "first_move", saved.first_move, 1, false),
  pace: h(
    "div",
    { class: "columns wide" },
    choices(
      "Each round starts",
      "pace",
      [
        ["auto", "By itself"],
        ["manual", "When I say"],
      ],
      saved.pace,
    ),
    only("pace=auto", seconds("Seconds between rounds", "gap", saved.gap, 0, true)),
  ),
  start: textField(
    "Starts at, in your local time, if not when you say",
    "starts_at",
    saved.starts_at,
    {
      type: "datetime-local",
      max: "9998-12-31T23:59",
    },
  ),
  listed: checkbox("List it, so that anyone here can find it", {
    name: "listed",
    checked: "listed" in saved,
  }),
});

/** @param {Record<string, string>} values Of those fields, and of `rounds`. With no `pace`, each round waits for the organiser. */
export const chosenPlan = (values) => ({
  name: values.name,
  rounds: Number(values.rounds) || null,
  clock: values.clock
    ? {
        ...chosenClock(values),
        first_move_ms: Math.round(Number(values.first_move) * 1000) || null,
      }
    : undefined,
  starts_at: values.starts_at ? new Date(values.starts_at).toISOString() : null,
  manual_rounds: values.pace !== "auto",
  round_gap_ms: Math.round(Number(values.gap ?? 0) * 1000),
  unlisted: !("listed" in values),
});
