/** @import { Kind, NewGame } from "../types.js" */
import { startGame } from "../api/routes.js";
import { recall, remember } from "../storage.js";
import { withKey } from "../ui/api-key.js";
import { fill, h, notice } from "../ui/dom.js";
import { attempt, checkbox, choices, field, nameInput, onSubmit, valuesOf } from "../ui/fields.js";
import { thumbnail } from "../ui/thumbnail.js";
import { KIND_NAMES, opponentOf, titled } from "../ui/words.js";
import { chosenClock, clockFields } from "./clock-fields.js";
import { chosenOptions, optionField } from "./option-fields.js";

/** @type {Record<string, {picture: string, tagline: string, example: string}>} */
const SHOWCASE = {
  chess: {
    picture: "..k./.p../..N./Q...",
    tagline: "Standard or 960",
    example: "4k3/8/8/8/8/8/4P3/4K3 w - -",
  },
  ultimate: {
    picture:
      "x...o..../.x.....o./..x..x.../.o.o...../...xo..x./x....o.../..o....x./.x..o.o../......x..",
    tagline: "Nine boards in one",
    example: "Nine rows of nine, the side, the board: …/......... x -",
  },
  tic_tac_toe: { picture: "x.o/.xo/..x", tagline: "3×3 up to 19×19", example: "x.o/.x./... o" },
};

/** @type {[string, string][]} */
const OPPONENTS = [
  ["computer", "Computer"],
  ["friend", "A friend"],
  ["local", "This device"],
];

/**
 * @param {Kind} kind
 * @param {Record<string, string>} values
 * @returns {NewGame}
 */
function request(kind, values) {
  const { opponent, side, level, name, position, listed } = values;
  const own = kind.sides.includes(side) ? side : kind.sides[Math.floor(Math.random() * 2)];
  const other = opponent === "computer" ? { bot: Number(level) } : { open: true };
  return {
    kind: kind.kind,
    options: chosenOptions(kind, values),
    position: position || null,
    seats:
      opponent === "local" ? {} : { [own]: { name: name || null }, [opponentOf(kind, own)]: other },
    clock: chosenClock(values),
    unlisted: !listed,
  };
}

/**
 * @param {Kind["bot_levels"]} levels
 * @param {string} chosen
 */
function levelField({ minimum, maximum }, chosen) {
  const levels = Array.from({ length: maximum - minimum + 1 }, (_, index) =>
    String(minimum + index),
  );
  const legend = `Level, from ${minimum} (gentle) to ${maximum} (strongest)`;
  return choices(
    legend,
    "level",
    levels.map((level) => [level, level]),
    chosen,
  );
}

/** @param {Kind[]} offered */
export function newGameForm(offered) {
  const kinds = Object.keys(SHOWCASE).flatMap((name) =>
    offered.filter(({ kind }) => kind === name),
  );
  /** @type {Record<string, string>} */
  const saved = recall("new-game", {});
  const measures = h("div", { class: "columns" });
  const rules = h("div", { class: "columns" });
  const sides = h("div");
  const position = h("input", { name: "position", autocapitalize: "off", spellcheck: "false" });
  const listing = checkbox("List it, so that anyone here can find it", { name: "listed" });
  const refusal = notice();
  const start = h("button", { class: "primary large" });

  /** @type {[string, ...Node[]][]} */
  const tiles = kinds.map(({ kind }) => [
    kind,
    thumbnail(kind, SHOWCASE[kind].picture.split("/")),
    h("strong", {}, KIND_NAMES[kind]),
    h("small", {}, SHOWCASE[kind].tagline),
  ]);
  const form = h(
    "form",
    { class: "card stack new-game", "aria-label": "New game" },
    choices("Game", "kind", tiles, saved.kind),
    measures,
    h(
      "div",
      { class: "columns wide" },
      choices("Opponent", "opponent", OPPONENTS, saved.opponent),
      h(
        "fieldset",
        { "data-when": "opponent=computer" },
        levelField(kinds[0].bot_levels, saved.level ?? "3"),
      ),
    ),
    h(
      "fieldset",
      { class: "columns wide", "data-when": "opponent=computer,friend" },
      sides,
      field("Your name", nameInput()),
    ),
    ...clockFields(saved),
    h(
      "details",
      {},
      h("summary", {}, "Rules and starting position"),
      h("div", { class: "stack" }, rules, field("Starting position", position)),
    ),
    listing,
    refusal,
    start,
  );
  const chosenKind = () => kinds.find(({ kind }) => kind === valuesOf(form).kind) ?? kinds[0];

  function showKind() {
    const { kind, options, sides: names } = chosenKind();
    fill(measures, ...options.filter(({ type }) => type === "integer").map(optionField));
    fill(rules, ...options.filter(({ type }) => type !== "integer").map(optionField));
    /** @type {[string, string][]} */
    const seats = [...names, "random"].map((side) => [side, titled(side)]);
    fill(sides, choices("You play", "side", seats, saved.side));
    position.value = "";
    position.placeholder = SHOWCASE[kind].example;
  }

  function showOpponent() {
    const isInvitation = valuesOf(form).opponent === "friend";
    /** @type {HTMLInputElement} */ (listing.control).checked = !isInvitation;
    fill(start, isInvitation ? "Create invitation" : "Start game");
  }

  /** A group that does not apply is disabled, which hides it and keeps it from being validated. */
  function showWhatApplies() {
    const values = valuesOf(form);
    for (const group of form.querySelectorAll("fieldset")) {
      const [name, wanted] = group.dataset.when?.split("=") ?? [];
      if (name) group.disabled = !wanted.split(",").includes(values[name]);
    }
  }

  form.addEventListener("change", ({ target }) => {
    const { name } = /** @type {HTMLInputElement} */ (target);
    if (name === "kind") showKind();
    if (name === "opponent") showOpponent();
    showWhatApplies();
  });
  showKind();
  showOpponent();
  showWhatApplies();

  return onSubmit(form, () => {
    const values = valuesOf(form);
    remember("new-game", { ...saved, ...values });
    if ("name" in values) remember("name", values.name);
    attempt(start, refusal, () => withKey(() => startGame(request(chosenKind(), values))));
  });
}
