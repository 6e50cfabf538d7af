/** @import { ImportReport, Remark } from "../types.js" */
import { addressOf } from "../place.js";
import { fill, h } from "../ui/dom.js";
import { choices } from "../ui/fields.js";
import { counted } from "../ui/words.js";

const ROWS_AT_ONCE = 200;

/** @param {Remark} remark The server's advice is for programs. */
const worded = ({ code, detail }) =>
  code === "differs" && detail.includes("replace")
    ? "It is stored already with other names, tags or annotations, and that version was kept."
    : detail.replace(/, as in encoding=\S+\.$/, " under “Encoding and duplicates”.");

/** @param {ImportReport} report Gives the listed games, in the order of the file. */
const rowsOf = ({ imported, rejected }) =>
  [
    ...imported.map(({ index, players, id, duplicate, warnings }) => ({
      ...{ index, players, id, remarks: warnings },
      fate: duplicate ? "Duplicate" : "New",
    })),
    ...rejected.map((entry) => ({ ...entry, id: "", remarks: [entry], fate: "Rejected" })),
  ].sort((one, other) => one.index - other.index);

/** @typedef {ReturnType<typeof rowsOf>[number]} Row */

/** @type {Record<string, (row: Row) => boolean>} */
const GROUPS = {
  All: () => true,
  New: ({ fate }) => fate === "New",
  Duplicate: ({ fate }) => fate === "Duplicate",
  Warned: ({ id, remarks }) => Boolean(id) && remarks.length > 0,
  Rejected: ({ fate }) => fate === "Rejected",
};

/** @param {Row} row */
function item({ index, players, id, fate, remarks }) {
  const name = h("bdi", {}, players ?? `Game ${index}`);
  return h(
    "li",
    {},
    h("span", { class: "muted" }, String(index)),
    id ? h("a", { href: `#/games/${id}` }, name) : name,
    h("span", { class: `badge ${fate.toLowerCase()}` }, fate),
    ...remarks.map((remark) =>
      h("small", { class: id ? "notice warning" : "notice" }, worded(remark)),
    ),
  );
}

/**
 * What became of each game of an import.
 * @param {ImportReport} report
 */
export function reportPanel(report) {
  const rows = rowsOf(report);
  const groups = Object.fromEntries(
    Object.entries(GROUPS).map(([name, test]) => [name, rows.filter(test)]),
  );
  const { omitted, passed_over } = report;
  const [added, duplicates, warned, rejected] = [
    groups.New.length + omitted.imported - omitted.duplicates,
    groups.Duplicate.length + omitted.duplicates,
    groups.Warned.length + omitted.warned,
    groups.Rejected.length + omitted.rejected,
  ];
  const counts = [
    `${counted(added, "game")} imported`,
    duplicates > 0 && `${duplicates} already here`,
    warned > 0 && `${warned} with a warning`,
    rejected > 0 && `${rejected} rejected`,
  ];
  const unlisted = omitted.imported + omitted.rejected;
  const notes = passed_over.map(({ detail }) => detail);
  if (unlisted > 0) notes.push(`The list below has no room for ${counted(unlisted, "more game")}.`);
  const list = h("ul", { class: "entries", "aria-label": "Games in the file" });
  const more = h("button", { onclick: extend }, "Show more");
  let shown = rows;
  function extend() {
    const count = list.childElementCount;
    list.append(...shown.slice(count, count + ROWS_AT_ONCE).map(item));
    more.hidden = list.childElementCount === shown.length;
  }
  const present = Object.keys(groups).filter((name) => groups[name].length > 0);
  const filter = choices(
    "Show",
    "group",
    present.map((name) => [name, name]),
    "All",
  );
  filter.addEventListener("change", ({ target }) => {
    shown = groups[/** @type {HTMLInputElement} */ (target).value];
    fill(list);
    extend();
  });
  extend();
  return h(
    "section",
    { class: "card stack", "aria-label": "Report" },
    h("h2", { role: "status" }, `${counts.filter(Boolean).join(", ")}.`),
    ...notes.map((note) => h("p", { class: "notice warning" }, note)),
    added > 0 &&
      h(
        "a",
        { href: addressOf("/archive", { import: report.import.id }) },
        "Show this import in the archive",
      ),
    present.length > 2 && filter,
    list,
    more,
  );
}
