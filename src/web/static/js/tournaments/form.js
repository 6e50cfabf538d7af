/** @import { Kind } from "../types.js" */
import { secret } from "../api/http.js";
import { getKinds } from "../api/routes.js";
import { createTournament } from "../api/tournaments.js";
import { chosenOptions, optionField } from "../home/option-fields.js";
import { login } from "../storage.js";
import { fill, h, notice, setTitle } from "../ui/dom.js";
import {
  attempt,
  checkbox,
  choices,
  field,
  onSubmit,
  select,
  showWhatApplies,
  valuesOf,
} from "../ui/fields.js";
import { KIND_NAMES, titled } from "../ui/words.js";
import { bookFields } from "./book.js";
import { amount, chosenPlan, only, planFields } from "./fields.js";
import { TIEBREAKS } from "./words.js";

const FORMATS = ["swiss", "round_robin"];
/** @type {Record<string, string[]>} */
const USUAL_TIEBREAKS = {
  swiss: ["buchholz_cut_1", "buchholz", "sonneborn_berger", "wins"],
  round_robin: ["sonneborn_berger", "wins"],
};
const ORDINALS = ["First", "Second", "Third", "Fourth", "Fifth"];

/** @param {string} format Each has its own usual values, so each has its own fields. */
function scoringFields(format) {
  const names = [
    ["", "None"],
    ...Object.entries(TIEBREAKS).map(([name, [, title]]) => [name, title]),
  ];
  const tiebreaks = ORDINALS.map((ordinal, at) =>
    field(`${ordinal} tie-break`, select(`${format}.${at}`, names, USUAL_TIEBREAKS[format][at])),
  );
  return only(
    `format=${format}`,
    choices(
      "The odd one out gets a bye, which scores",
      `${format}.bye`,
      [
        ["1", "A point"],
        ["0.5", "Half"],
        ["0", "Nothing"],
      ],
      format === "swiss" ? "1" : "0",
    ),
    h("div", { class: "columns wide" }, ...tiebreaks),
  );
}

/** @type {(kind: Kind, values: Record<string, string>, positions: () => string[]) => object} */
const request = (kind, values, positions) => ({
  ...chosenPlan(values),
  format: values.format,
  kind: kind.kind,
  options: chosenOptions(kind, values),
  cycles: Number(values.cycles) || null,
  rated: "rated" in values,
  bye_points: Number(values[`${values.format}.bye`]),
  tiebreaks: [...new Set(ORDINALS.flatMap((_, at) => values[`${values.format}.${at}`] || []))],
  ...(values.place === "board"
    ? { over_the_board: true }
    : { positions: positions(), games_at_once: Number(values.at_once) || null }),
});

/** @type {(summary: string, ...content: Node[]) => Node} */
const folded = (summary, ...content) =>
  h("details", {}, h("summary", {}, summary), h("div", { class: "stack" }, ...content));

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
  const [options, refusal] = [h("div", { class: "stack" }), notice()];
  const [fields, book] = [planFields({ gap: "15", listed: "on" }), bookFields()];
  const create = h("button", { class: "primary large" }, "Create tournament");
  const rated = checkbox("Rated", { name: "rated" });
  const form = h(
    "form",
    { class: "card stack" },
    fields.name,
    choices("Game", "kind", Object.entries(KIND_NAMES), null),
    choices(
      "Played",
      "place",
      [
        ["online", "Online"],
        ["board", "Over the board"],
      ],
      null,
    ),
    only(
      "place=board",
      h(
        "p",
        { class: "muted" },
        "You enter the players by name, type their results, and pair each round when you are ready. Nobody else needs an account.",
      ),
    ),
    h(
      "div",
      { class: "columns wide" },
      choices(
        "Format",
        "format",
        FORMATS.map((format) => [format, titled(format)]),
        null,
      ),
      only("format=swiss", amount("Rounds", "rounds", "5", 1, 40)),
      only("format=round_robin", amount("Games against each opponent", "cycles", "1", 1, 20_000)),
    ),
    only("place=online", ...fields.clock, fields.pace),
    folded("Byes and tie-breaks", ...FORMATS.map(scoringFields)),
    folded(
      "Start time, rules and positions",
      fields.start,
      options,
      only(
        "place=online",
        h(
          "div",
          { class: "columns wide" },
          fields.firstMove,
          amount("Most games at once", "at_once", null, 1, 250),
        ),
        h(
          "p",
          { class: "muted" },
          "In a match of two, that many games are played side by side, from as many rounds.",
        ),
        ...book.elements,
      ),
    ),
    login()?.admin ? rated : only("place=online", rated),
    fields.listed,
    refusal,
    create,
  );
  // The browser cannot point at a field that is folded away.
  form.addEventListener(
    "invalid",
    ({ target }) =>
      /** @type {Element} */ (target).closest("details")?.toggleAttribute("open", true),
    { capture: true },
  );
  const chosenKind = () => kinds.find(({ kind }) => kind === valuesOf(form).kind) ?? kinds[0];
  /** @param {Kind["options"][0]} option On a real board, nothing can claim a draw for the players. */
  const control = (option) =>
    option.name === "auto_claim" ? only("place=online", optionField(option)) : optionField(option);
  const showKind = () => fill(options, ...chosenKind().options.map(control));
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
        request(chosenKind(), valuesOf(form), book.positions),
        key,
      );
      location.replace(`#/tournaments/${id}`);
    }),
  );
  return h("div", { class: "narrow stack" }, title, form);
}
