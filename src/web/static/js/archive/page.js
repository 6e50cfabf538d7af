/** @import { Visit } from "../types.js" */
import { sentenceOf } from "../api/http.js";
import { exportGames, listGames } from "../api/routes.js";
import { withKey } from "../ui/api-key.js";
import { announce, fill, h, icon, notice, setTitle } from "../ui/dom.js";
import { attempt } from "../ui/fields.js";
import { emptyList, gameItem } from "../ui/game-list.js";
import { counted } from "../ui/words.js";
import { filterForm } from "./filters.js";
import { importDialog } from "./import.js";

const PAGE_SIZE = "24";

/**
 * @param {Blob} blob
 * @param {string} name
 */
function save(blob, name) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** @param {Visit} visit */
export async function open({ query, signal }) {
  setTitle("Archive");
  const list = h("ul", { class: "games", "aria-label": "Games" });
  const refusal = notice();
  const more = h("button", { hidden: true }, "Show more");
  const filters = filterForm(query, search, signal);
  /** The search whose answers are wanted, and where its next page starts. */
  let current = { query: filters.query(), cursor: "" };

  async function showPage() {
    const wanted = current;
    const { query, cursor } = wanted;
    const page = await withKey(() =>
      listGames({ ...query, limit: PAGE_SIZE, ...(cursor && { cursor }) }),
    );
    if (wanted !== current) return;
    if (!cursor) fill(list);
    list.append(...page.games.map(gameItem));
    announce(`${counted(list.childElementCount, "game")} shown.`);
    if (!list.firstChild) {
      list.append(
        Object.keys(query).length > 0
          ? emptyList("No game matches", "Try fewer filters.")
          : emptyList(
              "The archive is empty",
              "Listed games appear here. Play one, or import a PGN file.",
            ),
      );
    }
    wanted.cursor = page.next_cursor ?? "";
    more.hidden = !page.next_cursor;
  }

  async function search() {
    const wanted = (current = { query: filters.query(), cursor: "" });
    more.hidden = true;
    fill(refusal);
    await showPage().catch((error) => {
      if (wanted !== current) return;
      const retry = h("button", { onclick: search }, "Try again");
      fill(list, emptyList("The list did not load", sentenceOf(error), retry));
    });
  }

  /** @param {string} format */
  function downloadButton(format) {
    const name = format.toUpperCase();
    const button = h("button", { "aria-label": `Download as ${name}` }, icon("download"), name);
    const download = async () => {
      const blob = await withKey(() => exportGames({ ...current.query, format }, signal));
      if (blob.size > 0) save(blob, `plyboard.${format}`);
      else fill(refusal, `There is no ${format === "pgn" ? "chess " : ""}game here to download.`);
    };
    button.addEventListener("click", () => attempt(button, refusal, download));
    return button;
  }

  more.addEventListener("click", () => attempt(more, refusal, showPage));
  const upload = h(
    "button",
    { class: "primary", onclick: () => importDialog(search, signal) },
    icon("upload"),
    "Import",
  );
  const tools = h("div", { class: "row" }, downloadButton("pgn"), downloadButton("ndjson"), upload);
  search();
  return h(
    "div",
    { class: "archive stack" },
    h("header", { class: "row" }, h("h1", {}, "Archive"), tools),
    filters.form,
    refusal,
    list,
    more,
  );
}
