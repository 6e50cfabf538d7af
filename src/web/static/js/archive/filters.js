/** @import { Import, Query } from "../types.js" */
import { Problem } from "../api/http.js";
import { addressOf, keepAddress } from "../place.js";
import { recentGames } from "../storage.js";
import { h } from "../ui/dom.js";
import { checkbox, field, onSubmit, select, textField, valuesOf } from "../ui/fields.js";
import { KIND_NAMES, REASONS, titled } from "../ui/words.js";
import { isEco, kindOfPosition, meaningOf, searchBox } from "./search-box.js";

const TYPING_PAUSE_MS = 300;
const SIDES = ["white", "black", "x", "o"];

/** @type {Record<string, [string, string[][] | import("../ui/dom.js").Attributes]>} Each field's label, and its choices or attributes. */
const FIELDS = {
  player_side: ["Playing as", SIDES.map((side) => [side, titled(side)])],
  player_result: ["Their result", Object.entries({ win: "Won", draw: "Drew", loss: "Lost" })],
  opponent: ["Against", { type: "search", placeholder: "A name" }],
  opening: ["Opening", { type: "search", placeholder: "Sicilian, or B20-B99" }],
  account: ["Account", { type: "search", autocapitalize: "off" }],
  event: ["Event", { type: "search" }],
  tournament: ["Tournament", { type: "search", placeholder: "Its id", autocapitalize: "off" }],
  kind: ["Game", Object.entries(KIND_NAMES)],
  status: [
    "Status",
    Object.entries({ finished: "Finished", active: "Being played", waiting: "Open seat" }),
  ],
  result: [
    "Result",
    [
      ...SIDES.map((side) => [side, `${titled(side)} wins`]),
      ["draw", "Draw"],
      ["none", "No result"],
    ],
  ],
  reason: ["Ending", Object.entries(REASONS)],
  reviewed: ["Review", Object.entries({ true: "Reviewed", false: "Not reviewed" })],
  min_rating: ["Lowest rating", { type: "number", min: 0, max: 65535 }],
  max_rating: ["Highest rating", { type: "number", min: 0, max: 65535 }],
  since: ["From", { type: "date" }],
  until: ["To", { type: "date" }],
  tag: ["Tag", { type: "search", placeholder: "Name:value" }],
  position: ["Position", { type: "search", placeholder: "A FEN or a grid", spellcheck: "false" }],
};
const OF_PLAYER = ["player_side", "player_result", "opponent"];
/** @type {Record<string, string>} Filters for a name that was picked, and the field that shows each. Typing there ends it. */
const PICKED = { player: "q", family: "opening" };
const SORTS = Object.entries({
  "": "Last added",
  "-played_on": "Latest played",
  played_on: "Earliest played",
});

/**
 * @param {Record<string, string>} values
 * @returns {Promise<Query>} The filters as the API takes them.
 */
export async function queryOf({ q = "", result, mine, tag, opening, ...plain }) {
  const kind = plain.kind ?? (plain.position && (kindOfPosition(plain.position) ?? "chess"));
  /** @type {Query} */
  const query = {
    ...plain,
    ...(kind && { kind }),
    ...(opening && { [isEco(opening) ? "eco" : "opening"]: opening }),
    ...(result && { [["draw", "none"].includes(result) ? "result" : "winner"]: result }),
    ...(tag && { tag: tag.replace(/\s*:\s*/, ":") }),
    ...(mine && { ids: recentGames().join() }),
  };
  const meaning = await meaningOf(q, query);
  if (
    OF_PLAYER.some((name) => query[name]) &&
    !query.account &&
    !query.player &&
    !meaning.player_like &&
    !meaning.player_contains
  ) {
    throw new Problem(
      400,
      "invalid_request",
      "A side, a result or an opponent needs a player's name in the search box.",
    );
  }
  return { ...query, ...meaning };
}

/**
 * The archive's filters, mirrored in the address so that a search can be shared and gone back to.
 * @param {URLSearchParams} address
 * @param {Import[]} known
 * @param {() => void} onChange
 * @param {AbortSignal} signal
 */
export function filterForm(address, known, onChange, signal) {
  const initial = new URLSearchParams(address);
  /** @type {Map<string, string>} By field, the exact filter that its text stands for. */
  const picked = new Map();
  for (const [filter, name] of Object.entries(PICKED)) {
    if (!address.has(filter)) continue;
    initial.set(name, address.get(filter) ?? "");
    picked.set(name, filter);
  }

  /** @param {string} name */
  function control(name) {
    const [label, kind] = FIELDS[name];
    return Array.isArray(kind)
      ? field(label, select(name, [["", "Any"], ...kind], initial.get(name)))
      : textField(label, name, initial.get(name), kind);
  }
  const others = Object.keys(FIELDS).filter((name) => !OF_PLAYER.includes(name));
  const linked = initial.get("import");
  const imports = [
    ...(linked && !known.some(({ id }) => id === linked) ? [[linked, "The one in the link"]] : []),
    ...known.map(({ id, label }) => [id, label]),
  ];
  const ofPlayer = h("fieldset", { class: "columns" }, ...OF_PLAYER.map(control));
  const details = h(
    "details",
    { open: [...others, "mine"].some((name) => initial.has(name)) },
    h("summary", {}, "More filters"),
    h(
      "div",
      { class: "columns filters" },
      ...others.slice(0, -1).map(control),
      imports.length > 0 && field("Import", select("import", [["", "Any"], ...imports], linked)),
      control("position"),
    ),
    recentGames().length > 0 &&
      checkbox("Only games played in this browser, unlisted ones too", {
        name: "mine",
        checked: initial.has("mine"),
      }),
  );
  const box = searchBox(initial.get("q") ?? initial.get("player_contains") ?? "", (chosen) =>
    set({ q: "", [chosen.field]: chosen.value }),
  );
  const sort = select("sort", SORTS, initial.get("sort"));
  sort.ariaLabel = "Order";
  const form = h(
    "form",
    { class: "card stack", role: "search", novalidate: true },
    h("div", { class: "search-row" }, box, sort),
    ofPlayer,
    details,
  );

  function filled() {
    const { q, account } = valuesOf(form);
    const isName = picked.has("q") || (q && !isEco(q) && kindOfPosition(q) === null);
    ofPlayer.disabled = !account && !isName;
    const values = Object.entries(valuesOf(form)).filter(([, value]) => value);
    return Object.fromEntries(values.map(([name, value]) => [picked.get(name) ?? name, value]));
  }

  let timer = 0;
  function apply() {
    clearTimeout(timer);
    if (signal.aborted) return;
    keepAddress(addressOf("/archive", filled()), signal);
    onChange();
  }

  /** @param {Record<string, string>} values */
  function set(values) {
    for (const [filter, value] of Object.entries(values)) {
      const name = PICKED[filter] ?? filter;
      if (name === filter) picked.delete(name);
      else picked.set(name, filter);
      /** @type {HTMLInputElement} */ (form.elements.namedItem(name)).value = value;
      details.open ||= Boolean(value) && others.includes(name);
    }
    apply();
  }

  form.addEventListener("input", ({ target }) => {
    picked.delete(/** @type {HTMLInputElement} */ (target).name);
    clearTimeout(timer);
    timer = setTimeout(apply, target instanceof HTMLSelectElement ? 0 : TYPING_PAUSE_MS);
  });
  form.append(h("button", { hidden: true }));
  return { form: onSubmit(form, apply), query: () => queryOf(filled()), values: filled, set };
}
