/** @import { Kind } from "../types.js" */
import { secret } from "../api/http.js";
import { challenge } from "../api/lobby.js";
import { startGame } from "../api/routes.js";
import { login, recall, remember } from "../storage.js";
import { withKey } from "../ui/api-key.js";
import { fill, h, notice } from "../ui/dom.js";
import {
  attempt,
  checkbox,
  choices,
  field,
  nameInput,
  onSubmit,
  showWhatApplies,
  textField,
  valuesOf,
} from "../ui/fields.js";
import { thumbnail } from "../ui/thumbnail.js";
import { KIND_NAMES, opponentOf, titled } from "../ui/words.js";
import { chosenClock, clockFields } from "./clock-fields.js";
import { chosenOptions, fitWinLength, optionField } from "./option-fields.js";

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
 */
function begin(kind, values) {
  const { opponent, side, level, name, position, listed, to, rated } = values;
  const terms = {
    kind: kind.kind,
    options: chosenOptions(kind, values),
    position: position || null,
    clock: chosenClock(values),
    unlisted: !listed,
  };
  if (opponent === "account")
    return challenge({ ...terms, side, to: to.replace(/^@/, "") || null, rated: Boolean(rated) });
  const own = kind.sides.includes(side) ? side : kind.sides[Math.floor(Math.random() * 2)];
  const account = login()?.name;
  // With tokens made here, the request is safe to repeat.
  const seats =
    opponent === "local"
      ? Object.fromEntries(kind.sides.map((each) => [each, { token: secret() }]))
      : {
          [own]: account ? { account } : { name: name || null, token: secret() },
          [opponentOf(kind, own)]:
            opponent === "computer" ? { bot: Number(level) } : { open: true },
        };
  return startGame({ ...terms, seats }, JSON.stringify(values));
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

/**
 * @param {Kind[]} offered
 * @param {URLSearchParams} query It may name a kind, and an account to challenge.
 */
export function newGameForm(offered, query) {
  const kinds = Object.keys(SHOWCASE).flatMap((name) =>
    offered.filter(({ kind }) => kind === name),
  );
  /** @type {Record<string, string>} */
  const saved = {
    ...recall("new-game", {}),
    ...(query.has("to") && { ...Object.fromEntries(query), opponent: "account" }),
  };
  /** @type {[string, string][]} */
  const opponents = login() ? [...OPPONENTS, ["account", "A player"]] : OPPONENTS;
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
      { class: login() ? "stack" : "columns wide" },
      choices("Opponent", "opponent", opponents, saved.opponent),
      h(
        "fieldset",
        { "data-when": "opponent=computer" },
        levelField(kinds[0].bot_levels, saved.level ?? "3"),
      ),
      h(
        "fieldset",
        { class: "stack", "data-when": "opponent=account" },
        textField("Their account", "to", query.get("to"), {
          placeholder: "Anyone",
          autocapitalize: "off",
        }),
        checkbox("Rated", { name: "rated", checked: saved.rated === "on" }),
      ),
    ),
    h(
      "fieldset",
      { class: "columns wide", "data-when": "opponent=computer,friend,account" },
      sides,
      !login() && field("Your name", nameInput()),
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
    /** @type {Record<string, string> | undefined} */
    const last = recall(`new-game.${kind}`, undefined);
    fill(
      measures,
      ...options
        .filter(({ type }) => type === "integer")
        .map((option) => optionField(option, last)),
    );
    fitWinLength(form);
    // These are out of sight, so they do not carry over unseen.
    fill(
      rules,
      ...options.filter(({ type }) => type !== "integer").map((option) => optionField(option)),
    );
    /** @type {[string, string][]} */
    const seats = [...names, "random"].map((side) => [side, titled(side)]);
    fill(sides, choices("You play", "side", seats, saved.side));
    position.value = "";
    position.placeholder = SHOWCASE[kind].example;
  }

  function showOpponent() {
    const { opponent } = valuesOf(form);
    /** @type {HTMLInputElement} */ (listing.control).checked = recall(
      `listed.${opponent}`,
      opponent !== "friend",
    );
    fill(
      start,
      { friend: "Create invitation", account: "Send challenge" }[opponent] ?? "Start game",
    );
  }

  form.addEventListener("change", ({ target }) => {
    const { name } = /** @type {HTMLInputElement} */ (target);
    if (name === "kind") showKind();
    if (name === "size") fitWinLength(form);
    if (name === "opponent") showOpponent();
    showWhatApplies(form);
  });
  showKind();
  showOpponent();
  showWhatApplies(form);

  return onSubmit(form, () => {
    const values = valuesOf(form);
    remember("new-game", { ...saved, rated: "", ...values });
    remember(`new-game.${values.kind}`, values);
    remember(`listed.${values.opponent}`, "listed" in values);
    if ("name" in values) remember("name", values.name);
    attempt(start, refusal, () => withKey(() => begin(chosenKind(), values)));
  });
}
