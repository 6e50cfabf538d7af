/** @import { Query } from "../types.js" */
import { getNames, listGames } from "../api/routes.js";
import { fill, h } from "../ui/dom.js";
import { counted } from "../ui/words.js";

/** @typedef {{field: string, value: string, label: string, hint: string}} Suggestion */

const TYPING_PAUSE_MS = 150;

/** @param {string} text */
export const isEco = (text) => /^[a-e]\d\d(\s*[-–]\s*[a-e]\d\d)?$/i.test(text);

/** @param {string} text Gives the kind whose position it looks like, if any. */
export function kindOfPosition(text) {
  const [rows, , third] = text.split(/\s+/);
  if (!/^[\w.]+(\/[\w.]+){2,}$/.test(rows)) return null;
  if (!/^[xo./]+$/i.test(rows)) return rows.split("/").length > 6 ? "chess" : null;
  return third ? "ultimate" : "tic_tac_toe";
}

/** @type {Map<string, Query>} Only meanings that found a game. */
const meanings = new Map();

/**
 * The filter that the box's text stands for: a position or a code by its shape, and words as the
 * first of a player, an opening, an event and part of a name that the archive has.
 * @param {string} text
 * @param {Query} others The other filters.
 * @returns {Promise<Query>}
 */
export async function meaningOf(text, others) {
  if (!text) return {};
  const kind = kindOfPosition(text);
  if (kind) return { kind: others.kind ?? kind, position: text };
  if (isEco(text) && !others.eco) return { eco: text };
  const isPlayer =
    !others.account && (others.opponent || others.player_side || others.player_result);
  const hasWord = /[\p{L}\p{N}]/u.test(text);
  const fields = !hasWord ? [] : isPlayer ? ["player_like"] : ["player_like", "opening", "event"];
  for (const field of fields.filter((name) => !others[name])) {
    const within = { [field]: text, ...(others.import && { import: others.import }) };
    const key = JSON.stringify(within);
    if (meanings.has(key) || (await listGames({ ...within, limit: "1" })).games.length > 0) {
      meanings.set(key, within);
      return within;
    }
  }
  return { player_contains: text };
}

/**
 * A search field that offers players' names, and the other things that its text could be.
 * @param {string} value
 * @param {(suggestion: Suggestion) => void} onChoice
 */
export function searchBox(value, onChoice) {
  const input = h("input", {
    name: "q",
    type: "search",
    value,
    placeholder: "Player, opening, event or position",
    autocomplete: "off",
    spellcheck: "false",
    role: "combobox",
    "aria-label": "Search",
    "aria-autocomplete": "list",
    "aria-controls": "suggestions",
    "aria-expanded": "false",
  });
  const list = h("ul", {
    id: "suggestions",
    role: "listbox",
    "aria-label": "Suggestions",
    hidden: true,
  });
  /** @type {Suggestion[]} */
  let offered = [];
  let active = -1;
  let timer = 0;

  /** @type {(suggestions: Suggestion[], index?: number) => void} */
  function offer(suggestions, index = -1) {
    [offered, active] = [suggestions, index];
    const items = offered.map((each, at) =>
      h(
        "li",
        {
          id: `suggestion-${at}`,
          role: "option",
          "aria-selected": String(at === active),
          onclick: () => choose(each),
        },
        h("bdi", {}, each.label),
        h("small", { class: "muted" }, each.hint),
      ),
    );
    fill(list, ...items).hidden = items.length === 0;
    input.ariaExpanded = String(items.length > 0);
    input.setAttribute("aria-activedescendant", items[active]?.id ?? "");
  }

  function close() {
    clearTimeout(timer);
    timer = 0;
    offer([]);
  }

  /** @param {Suggestion} suggestion */
  function choose(suggestion) {
    close();
    onChoice(suggestion);
  }

  async function suggest() {
    const [value, asked] = [input.value.trim(), timer];
    if (!/\p{L}/u.test(value) || isEco(value) || kindOfPosition(value)) return close();
    // The search itself reports a failure.
    const { names } = await getNames(value).catch(() => ({ names: [] }));
    if (asked !== timer) return;
    offer([
      ...names.map(({ name, games }) => ({
        field: "player",
        value: name,
        label: name,
        hint: counted(games, "game"),
      })),
      { field: "opening", value, label: value, hint: "as an opening" },
      { field: "event", value, label: value, hint: "as an event" },
    ]);
  }

  input.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(suggest, TYPING_PAUSE_MS);
  });
  input.addEventListener("blur", close);
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: active < 0 ? 0 : -1 }[event.key];
    if (event.key === "Enter" && active < 0) return close();
    if (offered.length === 0) return;
    if (step !== undefined) offer(offered, (active + step + offered.length) % offered.length);
    else if (event.key === "Enter") choose(offered[active]);
    else if (event.key === "Escape") close();
    else return;
    event.preventDefault();
  });
  // Keeps the focus in the field, whose loss would close the list before the click.
  list.addEventListener("mousedown", (event) => event.preventDefault());
  return h("div", { class: "search-box" }, input, list);
}
