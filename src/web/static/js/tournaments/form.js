/** @import { Kind } from "../types.js" */
import { secret } from "../api/http.js";
import { getKinds } from "../api/routes.js";
import { createTournament } from "../api/tournaments.js";
import { chosenClock, clockFields } from "../home/clock-fields.js";
import { chosenOptions, optionField } from "../home/option-fields.js";
import { login } from "../storage.js";
import { fill, h, notice, setTitle } from "../ui/dom.js";
import {
  attempt,
  checkbox,
  choices,
  field,
  onSubmit,
  showWhatApplies,
  textField,
  valuesOf,
} from "../ui/fields.js";
import { KIND_NAMES } from "../ui/words.js";

/** @type {(label: string, name: string, value: string | null, min: number, max: number) => Node} */
const amount = (label, name, value, min, max) =>
  textField(label, name, value, { type: "number", required: value !== null, min, max });

/** @type {(when: string, control: Node) => Node} */
const only = (when, control) => h("fieldset", { "data-when": when }, control);

/** @type {(kind: Kind, values: Record<string, string>, positions: string) => object} */
const request = (kind, values, positions) => ({
  name: values.name,
  format: values.format,
  kind: kind.kind,
  options: chosenOptions(kind, values),
  clock: { ...chosenClock(values), first_move_ms: Number(values.first_move) * 1000 || null },
  rounds: Number(values.rounds) || null,
  cycles: Number(values.cycles) || null,
  positions: positions.split("\n").filter((line) => line.trim()),
  rated: "rated" in values,
  unlisted: !("listed" in values),
  starts_at: values.starts_at ? new Date(values.starts_at).toISOString() : null,
  manual_rounds: values.pace === "manual",
  round_gap_ms: Number(values.gap ?? 0) * 1000,
  games_at_once: Number(values.at_once) || null,
});

export async function open() {
  setTitle("New tournament");
  const title = h("h1", {}, "New tournament");
  if (!login()) {
    const signIn = h(
      "a",
      { class: "button primary", href: "#/account?then=/tournaments/new" },
      "Sign in",
    );
    return h(
      "div",
      { class: "dead-end" },
      title,
      h("p", {}, "Its organiser needs an account."),
      signIn,
    );
  }
  const kinds = await getKinds();
  const [options, refusal] = [h("div", { class: "columns" }), notice()];
  const positions = h("textarea", { rows: 3, autocapitalize: "off", spellcheck: "false" });
  const create = h("button", { class: "primary large" }, "Create tournament");
  const form = h(
    "form",
    { class: "card stack" },
    textField("Name", "name", null, { required: true, maxlength: 100 }),
    choices("Game", "kind", Object.entries(KIND_NAMES), null),
    h(
      "div",
      { class: "columns wide" },
      choices(
        "Format",
        "format",
        [
          ["swiss", "Swiss"],
          ["round_robin", "Round robin"],
        ],
        null,
      ),
      only("format=swiss", amount("Rounds", "rounds", "5", 1, 40)),
      only("format=round_robin", amount("Games against each opponent", "cycles", "1", 1, 20_000)),
    ),
    ...clockFields({}, true),
    h(
      "div",
      { class: "columns wide" },
      choices(
        "Each round starts",
        "pace",
        [
          ["auto", "By itself"],
          ["manual", "When I say"],
        ],
        null,
      ),
      only("pace=auto", amount("Seconds between rounds", "gap", "15", 0, 2_592_000)),
    ),
    h(
      "details",
      {},
      h("summary", {}, "Start time, rules and positions"),
      h(
        "div",
        { class: "stack" },
        textField("Starts at, if not when you say", "starts_at", null, {
          type: "datetime-local",
          max: "9998-12-31T23:59",
        }),
        h(
          "div",
          { class: "columns wide" },
          amount("Seconds to show up (usually 300)", "first_move", null, 1, 2_592_000),
          amount("Most games at once", "at_once", null, 1, 250),
        ),
        options,
        field("Starting positions, one to a line", positions),
      ),
    ),
    checkbox("Rated", { name: "rated" }),
    checkbox("List it, so that anyone here can find it", { name: "listed", checked: true }),
    refusal,
    create,
  );
  const chosenKind = () => kinds.find(({ kind }) => kind === valuesOf(form).kind) ?? kinds[0];
  const showKind = () =>
    fill(options, ...chosenKind().options.map((option) => optionField(option)));
  // The same form sent again, after a lost answer, is the same tournament.
  let key = secret();
  form.addEventListener("change", ({ target }) => {
    if (/** @type {HTMLInputElement} */ (target).name === "kind") showKind();
    showWhatApplies(form);
    key = secret();
  });
  showKind();
  showWhatApplies(form);
  onSubmit(form, () =>
    attempt(create, refusal, async () => {
      const { id } = await createTournament(
        request(chosenKind(), valuesOf(form), positions.value),
        key,
      );
      location.replace(`#/tournaments/${id}`);
    }),
  );
  return h("div", { class: "narrow stack" }, title, form);
}
