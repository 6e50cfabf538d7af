// The organiser's dialogs that change what is still to come.

/** @import { Standing, Tournament } from "../types.js" */
import { amend, direct } from "../api/tournaments.js";
import { formDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { choices, field, select, showWhatApplies, textField, valuesOf } from "../ui/fields.js";
import { HIGHEST_RATING } from "./entrant-list.js";
import { amount, chosenPlan, planFields } from "./fields.js";
import { entrantName } from "./words.js";

/** @typedef {(tournament: Tournament) => void} Show */

/** @param {string} at Gives it as a `datetime-local` field holds it. */
function localValue(at) {
  const date = new Date(at);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

/** @type {(tournament: Tournament) => Record<string, string>} */
function savedValues({ name, clock, starts_at, manual_rounds, round_gap_ms, unlisted }) {
  const { initial_ms, increment_ms, per_move_ms, first_move_ms } = clock ?? {};
  return {
    name,
    clock: per_move_ms ? "per_move" : "custom",
    ...(per_move_ms
      ? { move_minutes: String(per_move_ms / 60_000) }
      : {
          minutes: String((initial_ms ?? 0) / 60_000),
          increment: String((increment_ms ?? 0) / 1000),
        }),
    first_move: first_move_ms ? String(first_move_ms / 1000) : "",
    starts_at: starts_at ? localValue(starts_at) : "",
    pace: manual_rounds ? "manual" : "auto",
    gap: String(round_gap_ms / 1000),
    ...(!unlisted && { listed: "on" }),
  };
}

/** @type {(tournament: Tournament, show: Show) => void} */
export function editDialog(tournament, show) {
  const { id, status, format, round, rounds, over_the_board } = tournament;
  const fields = planFields(savedValues(tournament));
  const content = [
    fields.name,
    format === "swiss" && amount("Rounds", "rounds", String(rounds), Math.max(round, 1), 40),
    status === "open" && fields.start,
    ...(over_the_board ? [] : [...fields.clock, fields.firstMove]),
    (!over_the_board || !tournament.manual_rounds) && fields.pace,
    fields.listed,
    round > 0 &&
      !over_the_board &&
      h("p", { class: "muted" }, "Games that have begun stay as they are."),
  ];
  // Only what was changed here is sent, so another organiser's change meanwhile stays.
  formDialog("Edit the tournament", "Save", content, async (values) => {
    const changed = Object.entries(chosenPlan(values)).filter(
      ([name, value]) => JSON.stringify(value) !== before.get(name),
    );
    if (changed.length > 0) show(await amend(id, "PATCH", "", Object.fromEntries(changed)));
  });
  const form = /** @type {HTMLFormElement} */ (fields.name.closest("form"));
  form.addEventListener("change", () => showWhatApplies(form));
  showWhatApplies(form);
  const before = new Map(
    Object.entries(chosenPlan(valuesOf(form))).map(([name, value]) => [
      name,
      JSON.stringify(value),
    ]),
  );
}

/** @type {(id: string, entrant: Standing, show: Show) => void} For one who was entered by name. */
export function editEntrantDialog(id, entrant, show) {
  const content = [
    textField("Name", "name", entrant.name, { required: true, maxlength: 100 }),
    textField("Rating, if any", "rating", entrant.rating?.toFixed(0), {
      type: "number",
      min: 0,
      max: HIGHEST_RATING,
    }),
    entrant.number !== null &&
      h("p", { class: "muted" }, "The entrant keeps their number and their results."),
  ];
  formDialog("Edit the entrant", "Save", content, async ({ name, rating }) =>
    show(
      await amend(id, "PATCH", "/entrants", {
        entrant: entrant.name,
        name,
        rating: Number(rating) || null,
      }),
    ),
  );
}

/** @type {(tournament: Tournament, show: Show) => void} */
export function byeDialog({ id, standings, round, rounds }, show) {
  const present = standings
    .filter(({ withdrawn }) => !withdrawn)
    .sort((one, other) => one.name.localeCompare(other.name));
  const who = select(
    "name",
    [["", "Choose…"], ...present.map((each) => [each.name, entrantName(each)])],
    "",
  );
  who.required = true;
  const later = Array.from({ length: rounds - round }, (_, at) => String(round + at + 1));
  const content = [
    h("p", { class: "muted" }, "The entrant is left out when that round is paired."),
    field("Entrant", who),
    field(
      "Round",
      select(
        "round",
        later.map((each) => [each, each]),
        later[0],
      ),
    ),
    choices(
      "It scores",
      "points",
      [
        ["0.5", "Half a point"],
        ["0", "No points"],
      ],
      null,
    ),
  ];
  formDialog("A requested bye", "Give the bye", content, async (values) =>
    show(
      await direct(id, "byes", {
        name: who.value,
        round: Number(values.round),
        points: Number(values.points),
      }),
    ),
  );
}
