import { addressOf } from "../place.js";
import { h } from "../ui/dom.js";
import { KIND_NAMES } from "../ui/words.js";

/** @type {(query: URLSearchParams, usual?: string) => string} */
export const chosenKind = (query, usual = "chess") =>
  Object.keys(KIND_NAMES).find((kind) => kind === query.get("kind")) ?? usual;

/**
 * A link to this screen for each kind.
 * @param {string} path
 * @param {string} chosen
 * @param {(kind: string) => Node} [detail]
 */
export function kindTabs(path, chosen, detail) {
  const tabs = Object.entries(KIND_NAMES).map(([kind, name]) =>
    h(
      "a",
      { href: addressOf(path, { kind }), "aria-current": kind === chosen && "true" },
      name,
      detail?.(kind),
    ),
  );
  return h("nav", { class: "tabs", "aria-label": "Game" }, ...tabs);
}
