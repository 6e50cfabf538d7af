/** @import { Child } from "../ui/dom.js" */
import { keepPlace, keptPlace } from "../place.js";
import { h } from "../ui/dom.js";

const ROWS_AT_FIRST = 8;

/**
 * @typedef {object} Bar
 * @property {string} name
 * @property {string} note A second line under the name.
 * @property {string} href Where the games or moves behind it are.
 * @property {number[]} parts Its lengths, in the order of the chart's key.
 * @property {string} figure Their sum, as printed.
 * @property {string} spoken The parts in words.
 * @property {number | null} [accuracy]
 */

/** @type {(index: number) => HTMLElement} Parts differ in pattern, so that colour is not needed. */
const part = (index) => h("span", { class: `part-${index}` });

/** @param {number[]} parts */
const sum = (parts) => parts.reduce((total, each) => total + each, 0);

/**
 * A bar chart. It is a table, which is how a screen reader reads it.
 * @param {{title: string, of: string, measure: string, key: string[]}} words
 * @param {Bar[]} bars
 * @returns {Child}
 */
export function barChart({ title, of, measure, key }, bars) {
  if (bars.length === 0) return null;
  const longest = Math.max(...bars.map(({ parts }) => sum(parts))) || 1;
  const hasAccuracy = bars[0].accuracy !== undefined;

  /** @param {Bar} bar */
  function row({ name, note, href, parts, figure, spoken, accuracy }) {
    const drawn = parts.map((length, index) => {
      const each = part(index);
      each.style.width = `${(100 * length) / longest}%`;
      return length > 0 && each;
    });
    const bar = h("span", { class: "chart-bar", "aria-hidden": "true" }, ...drawn);
    bar.addEventListener("click", () => link.click());
    const link = h("a", { href }, name);
    return h(
      "tr",
      {},
      h("th", { scope: "row" }, link, h("small", { class: "muted" }, note)),
      h(
        "td",
        { title: spoken },
        h("div", {}, bar, figure, h("span", { class: "unseen" }, `: ${spoken}`)),
      ),
      hasAccuracy && h("td", {}, accuracy == null ? "–" : `${Math.round(accuracy)}%`),
    );
  }

  const rows = bars.map(row);
  const more = h("button", { class: "link" }, `Show all ${bars.length}`);
  function fold() {
    const isOpen = keptPlace().unfolded?.includes(title) || rows.length <= ROWS_AT_FIRST + 1;
    rows.forEach((each, index) => (each.hidden = !isOpen && index >= ROWS_AT_FIRST));
    more.hidden = isOpen;
  }
  more.addEventListener("click", () => {
    keepPlace({ unfolded: [...(keptPlace().unfolded ?? []), title] });
    fold();
    rows[ROWS_AT_FIRST].querySelector("a")?.focus({ preventScroll: true });
  });
  fold();
  const heads = [of, measure, ...(hasAccuracy ? ["Accuracy"] : [])];
  return h(
    "section",
    { class: "card stack chart" },
    h("h2", {}, title),
    h(
      "table",
      { class: "figures", "aria-label": title },
      h("tr", {}, ...heads.map((name) => h("th", { scope: "col" }, name))),
      ...rows,
    ),
    h(
      "div",
      { class: "row spread" },
      h(
        "small",
        { class: "row key muted", "aria-hidden": "true" },
        ...key.map((name, index) => h("span", {}, part(index), name)),
      ),
      more,
    ),
  );
}
