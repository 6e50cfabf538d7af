/** @import { ImportReport } from "../types.js" */
import { Problem } from "../api/http.js";
import { importGames } from "../api/routes.js";
import { withKey } from "../ui/api-key.js";
import { ask, buttons } from "../ui/dialog.js";
import { fill, h, notice } from "../ui/dom.js";
import { attempt, checkbox, field } from "../ui/fields.js";
import { counted } from "../ui/words.js";

const LARGEST_BYTES = 64 * 2 ** 20;
const LINES_SHOWN = 20;

/** @param {ImportReport} report */
function summary({ imported, rejected }) {
  const known = imported.filter(({ duplicate }) => duplicate).length;
  const counts = [
    `${counted(imported.length - known, "game")} imported`,
    known > 0 && `${known} already here`,
    rejected.length > 0 && `${rejected.length} rejected`,
  ];
  /** @type {(items: Node[], total: number) => Node[]} */
  const cutShort = (items, total) =>
    total > items.length ? [...items, h("li", {}, `and ${total - items.length} more`)] : items;
  const links = imported
    .slice(0, LINES_SHOWN)
    .map(({ index, id }) => h("li", {}, h("a", { href: `#/games/${id}` }, `Open game ${index}`)));
  const faults = rejected
    .slice(0, LINES_SHOWN)
    .map(({ index, line, detail }) =>
      h("li", {}, `Game ${index}${line ? `, line ${line}` : ""}: ${detail}`),
    );
  const warnings = imported.flatMap(({ index, warnings }) =>
    warnings.map(({ detail }) => `Game ${index}: ${detail}`),
  );
  const doubts = warnings.slice(0, LINES_SHOWN).map((text) => h("li", {}, text));
  return [
    h("strong", {}, `${counts.filter(Boolean).join(", ")}.`),
    h("ul", { class: "row" }, ...cutShort(links, imported.length)),
    faults.length > 0 && h("ul", { class: "notice stack" }, ...cutShort(faults, rejected.length)),
    doubts.length > 0 && h("ul", { class: "stack" }, ...cutShort(doubts, warnings.length)),
  ];
}

/**
 * @param {() => void} onImported
 * @param {AbortSignal} signal
 */
export function importDialog(onImported, signal) {
  const file = h("input", { type: "file" });
  const pasted = h("textarea", { rows: 5, spellcheck: "false", placeholder: "1. e4 e5 2. Nf3 …" });
  const unlisted = checkbox("Keep them unlisted", {});
  const refusal = notice();
  const report = h("div", { class: "stack", role: "status" });
  const submit = h("button", { type: "button", class: "primary" }, "Import games");
  // Whichever was filled in last is the one meant.
  file.addEventListener("change", () => (pasted.value = ""));
  pasted.addEventListener("input", () => (file.value = ""));

  async function upload() {
    fill(report);
    // A file goes as bytes: the server knows more encodings than UTF-8.
    const body = file.files?.[0] ?? new Blob([pasted.value.trimEnd()]);
    if (body.size === 0) {
      throw new Problem(400, "invalid_request", "Choose a file with games in it, or paste one.");
    }
    if (body.size > LARGEST_BYTES) {
      const advice = "The limit here is 64 MiB. The command plyboard import takes larger files.";
      throw new Problem(413, "too_large", advice);
    }
    const { checked } = /** @type {HTMLInputElement} */ (unlisted.control);
    fill(report, ...summary(await withKey(() => importGames(body, checked, signal))));
    onImported();
  }

  submit.addEventListener("click", () => attempt(submit, refusal, upload));
  ask(
    "Import games",
    field("A PGN or NDJSON file", file),
    field("Or paste PGN", pasted),
    unlisted,
    refusal,
    report,
    buttons("Close", submit),
  );
}
