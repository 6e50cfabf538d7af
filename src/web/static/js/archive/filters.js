import { recentGames } from "../storage.js";
import { h } from "../ui/dom.js";
import { checkbox, field, onSubmit, select, valuesOf } from "../ui/fields.js";
import { KIND_NAMES, REASONS, titled } from "../ui/words.js";

const TYPING_PAUSE_MS = 300;
const STATUSES = [
  ["finished", "Finished"],
  ["active", "Being played"],
  ["waiting", "Open seat"],
];
const RESULTS = [
  ...["white", "black", "x", "o"].map((side) => [side, `${titled(side)} wins`]),
  ["draw", "Draw"],
  ["none", "No result"],
];

/**
 * The archive's filters, mirrored in the address so that a search can be shared and gone back to.
 * @param {URLSearchParams} initial
 * @param {() => void} onChange
 * @param {AbortSignal} signal
 */
export function filterForm(initial, onChange, signal) {
  /** @type {(label: string, name: string, options: string[][]) => Node} */
  const menu = (label, name, options) =>
    field(label, select(name, [["", "Any"], ...options], initial.get(name)));
  /** @type {(label: string, name: string, type: string, placeholder?: string) => Node} */
  const input = (label, name, type, placeholder) =>
    field(label, h("input", { name, type, placeholder, value: initial.get(name) }));

  const hasRareFilter = ["reason", "since", "until", "tag", "mine"].some((name) =>
    initial.has(name),
  );
  const form = h(
    "form",
    { class: "card stack", role: "search" },
    h(
      "div",
      { class: "columns" },
      input("Player", "player_contains", "search", "Part of a name"),
      menu("Game", "kind", Object.entries(KIND_NAMES)),
      menu("Status", "status", STATUSES),
      menu("Result", "result", RESULTS),
    ),
    h(
      "details",
      { open: hasRareFilter },
      h("summary", {}, "More filters"),
      h(
        "div",
        { class: "columns" },
        menu("Ending", "reason", Object.entries(REASONS)),
        input("From", "since", "date"),
        input("To", "until", "date"),
        input("Tag", "tag", "search", "Name:value"),
      ),
      recentGames("played").length > 0 &&
        checkbox("Only games played in this browser, unlisted ones too", {
          name: "mine",
          checked: initial.has("mine"),
        }),
    ),
  );
  const filled = () =>
    Object.fromEntries(Object.entries(valuesOf(form)).filter(([, value]) => value));

  let timer = 0;
  function apply() {
    clearTimeout(timer);
    if (signal.aborted) return;
    history.replaceState(null, "", `#/archive?${new URLSearchParams(filled())}`.replace(/\?$/, ""));
    onChange();
  }
  form.addEventListener("input", ({ target }) => {
    clearTimeout(timer);
    timer = setTimeout(apply, target instanceof HTMLSelectElement ? 0 : TYPING_PAUSE_MS);
  });

  /** @returns {Record<string, string>} The filters as the API takes them. */
  function query() {
    const { result, mine, tag, ...plain } = filled();
    return {
      ...plain,
      ...(result && { [["draw", "none"].includes(result) ? "result" : "winner"]: result }),
      ...(tag && { tag: tag.replace(/\s*:\s*/, ":") }),
      ...(mine && { ids: recentGames("played").join() }),
    };
  }
  return { form: onSubmit(form, apply), query };
}
