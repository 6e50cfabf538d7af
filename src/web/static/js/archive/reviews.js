/** @import { Query } from "../types.js" */
import { addressOf } from "../place.js";
import { batchPanel } from "../review/batch.js";
import { h } from "../ui/dom.js";

/** @param {Query} query */
export const hasPlayer = (query) =>
  ["player", "player_like", "player_contains", "account"].some((name) => query[name]);

/**
 * Reviews a search's games, and leads to what the reviews found.
 * @param {Record<string, string>} values The search as the address has it.
 * @param {Query} query
 * @param {AbortSignal} signal
 */
export function searchReviews(values, query, signal) {
  // Games would drop out of a search for unreviewed ones just as their reviews came in.
  if (query.reviewed === "false") {
    [values, query] = [{ ...values }, { ...query }];
    delete values.reviewed;
    delete query.reviewed;
  }
  /** @type {(path: string, label: string) => Node} */
  const link = (path, label) =>
    h("a", { class: "button", href: addressOf(path, { ...values, sort: null }) }, label);
  const links = h(
    "div",
    { class: "row", hidden: true },
    link("/practice", hasPlayer(query) || values.mine ? "Retry my mistakes" : "Retry the mistakes"),
    link("/mistakes", "All mistakes"),
    hasPlayer(query) && link("/insights", "Insights"),
  );
  const element = h("section", { class: "card reviews", "aria-label": "Reviews" });
  const panel = batchPanel(
    query,
    ({ games, done }) => {
      element.hidden = games === 0;
      links.hidden = done === 0;
    },
    signal,
  );
  element.append(panel.element, links);
  return { element, loaded: panel.loaded };
}
