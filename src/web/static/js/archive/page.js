/** @import { GameList, Query, Visit } from "../types.js" */
import { sentenceOf } from "../api/http.js";
import { knownImports } from "../api/imports.js";
import { getStats, listGames } from "../api/routes.js";
import { addressOf, keepPlace, keptPlace } from "../place.js";
import { withKey } from "../ui/api-key.js";
import { announce, fill, h, icon, notice, setTitle } from "../ui/dom.js";
import { attempt } from "../ui/fields.js";
import { emptyList, gameItem } from "../ui/game-list.js";
import { resultBar } from "../ui/result-bar.js";
import { counted } from "../ui/words.js";
import { downloadButton } from "./downloads.js";
import { filterForm } from "./filters.js";
import { searchReviews } from "./reviews.js";
import { countName, playerScores } from "./summary.js";

const PAGE_SIZE = 24;
const LARGEST_PAGE = 200;

/**
 * @param {Query} query
 * @param {string | null} cursor
 * @param {number} count
 * @returns {Promise<GameList>} That many games, if there are so many.
 */
async function pagesOf(query, cursor, count) {
  const limit = String(Math.min(count, LARGEST_PAGE));
  const page = await listGames({ ...query, limit, ...(cursor && { cursor }) });
  if (!page.next_cursor || page.games.length >= count) return page;
  const rest = await pagesOf(query, page.next_cursor, count - page.games.length);
  return { ...rest, games: [...page.games, ...rest.games] };
}

/** @param {Query} query */
const unsorted = (query) =>
  Object.fromEntries(Object.entries(query).filter(([name]) => name !== "sort"));

/** @param {Query} query */
const nothingFor = (query) =>
  Object.keys(query).some((name) => name !== "sort")
    ? emptyList("No game matches", "Try fewer filters.")
    : emptyList(
        "The archive is empty",
        "Listed games appear here. Play one, or import a PGN file.",
      );

/** @param {Visit} visit */
export async function open({ query: address, signal }) {
  setTitle("Archive");
  const list = h("ul", { class: "games", "aria-label": "Games" });
  const summary = h("section", { class: "stack summary", "aria-label": "Summary" });
  const refusal = notice();
  const more = h("button", { hidden: true }, "Show more");
  const imports = await knownImports();
  const filters = filterForm(address, imports, () => search(PAGE_SIZE), signal);
  /** @type {{values: Query, query: Query, cursor: string | null}} The search whose answers are wanted. */
  let current;
  /** Stops following the reviews of the search before. */
  let following = new AbortController();

  /** @param {GameList} page */
  function append({ games, next_cursor }) {
    list.append(...games.map(gameItem));
    current.cursor = next_cursor;
    more.hidden = !next_cursor;
    if (!signal.aborted) keepPlace({ shown: list.childElementCount });
  }

  /** @type {(query: Query, page: GameList, stats: import("../types.js").Stats | null) => Promise<void>} */
  async function summarise(query, { games, next_cursor, indexing }, stats) {
    const count = next_cursor ? stats?.games : games.length;
    const heading =
      count === undefined ? `More than ${counted(games.length, "game")}` : countName(count, query);
    const scores = stats ? playerScores(stats, filters.set) : [];
    const source = imports.find(({ id }) => id === query.import);
    const toBoard = addressOf("/analysis", { kind: query.kind, position: query.position });
    following.abort();
    following = new AbortController();
    const until = AbortSignal.any([signal, following.signal]);
    const reviews = count !== 0 && searchReviews(current.values, unsorted(query), until);
    announce(`${heading}.`);
    fill(
      summary,
      count !== 0 &&
        h(
          "div",
          { class: "row" },
          h("h2", {}, heading),
          source && h("a", { href: "#/import" }, `from ${source.label}`),
          query.position && h("a", { href: toBoard }, "Analyse it"),
          stats && !stats.player && resultBar(stats),
        ),
      indexing > 0 &&
        h(
          "p",
          { class: "notice warning" },
          `${counted(indexing, "game")} cannot be searched yet. Try again shortly.`,
        ),
      reviews && reviews.element,
      scores.length > 0 && h("div", { class: "card stack" }, ...scores),
    );
    if (reviews) await reviews.loaded;
  }

  /** @param {number} count */
  async function search(count) {
    const wanted = (current = { values: filters.values(), query: {}, cursor: null });
    more.hidden = true;
    fill(refusal);
    try {
      const [page, stats] = await withKey(async () => {
        const query = (wanted.query = await filters.query());
        // The list is worth showing without its count.
        return Promise.all([
          pagesOf(query, null, count),
          getStats(unsorted(query)).catch(() => null),
        ]);
      });
      if (wanted !== current) return;
      fill(list);
      append(page);
      if (page.games.length === 0) list.append(nothingFor(wanted.query));
      await summarise(wanted.query, page, stats);
    } catch (error) {
      if (wanted !== current) return;
      const retry = h("button", { onclick: () => search(count) }, "Try again");
      fill(summary);
      fill(list, emptyList("The list did not load", sentenceOf(error), retry));
    }
  }

  async function showMore() {
    const wanted = current;
    const page = await withKey(() => pagesOf(wanted.query, wanted.cursor, PAGE_SIZE));
    if (wanted === current) append(page);
  }

  more.addEventListener("click", () => attempt(more, refusal, showMore));
  const tools = h(
    "div",
    { class: "row" },
    ...["pgn", "ndjson"].map((format) => downloadButton(format, filters.query, refusal, signal)),
    h(
      "button",
      { class: "primary", onclick: () => (location.hash = "/import") },
      icon("upload"),
      "Import",
    ),
  );
  const { shown = 0, scrollY } = keptPlace();
  const searched = search(Math.max(shown, PAGE_SIZE));
  // The place can be scrolled to only once the list is as long as it was.
  if (scrollY) await searched;
  return h(
    "div",
    { class: "archive stack" },
    h("header", { class: "row" }, h("h1", {}, "Archive"), tools),
    filters.form,
    refusal,
    summary,
    list,
    more,
  );
}
