/** @import { InsightRow, Insights, Query, Tally, Visit } from "../types.js" */
/** @import { Bar } from "./chart.js" */
import { sentenceOf } from "../api/http.js";
import { getInsights } from "../api/reviews.js";
import { hasPlayer } from "../archive/reviews.js";
import { addressOf } from "../place.js";
import { batchPanel } from "../review/batch.js";
import { gamesName, searchOf } from "../review/search.js";
import { themeName, timeLeftName } from "../review/words.js";
import { withKey } from "../ui/api-key.js";
import { fill, h, notice, setTitle } from "../ui/dom.js";
import { counted, titled } from "../ui/words.js";
import { barChart } from "./chart.js";

const FAULTS = { measure: "Errors per 100 moves", key: ["Blunders", "Mistakes", "Inaccuracies"] };

/** @param {Tally} tally */
const faultsInWords = ({ blunders, mistakes, inaccuracies, moves }) =>
  `${counted(blunders, "blunder")}, ${counted(mistakes, "mistake")} and ` +
  `${inaccuracies.toLocaleString("en")} ${inaccuracies === 1 ? "inaccuracy" : "inaccuracies"} ` +
  `in ${counted(moves, "move")}`;

/** @type {(row: InsightRow, name: string, note: string, href: string) => Bar} */
function faultBar(row, name, note, href) {
  const { blunders, mistakes, inaccuracies, moves, accuracy } = row;
  /** @param {number} count */
  const rate = (count) => (100 * count) / (moves || 1);
  const parts = [blunders, mistakes, inaccuracies].map(rate);
  const figure = rate(blunders + mistakes + inaccuracies).toFixed(1);
  return { name, note, href, parts, figure, spoken: faultsInWords(row), accuracy };
}

/**
 * The days of a month, such as `2026-03`, that lie within a search's own dates.
 * @type {(month: string, values: Query) => Query}
 */
function daysOf(month, { since = "", until = "9999" }) {
  const last = new Date(`${month}-01`);
  last.setUTCMonth(last.getUTCMonth() + 1, 0);
  return {
    since: [`${month}-01`, since].sort()[1],
    until: [`${month}-${last.getUTCDate()}`, until].sort()[0],
  };
}

/** @param {string} month */
const monthName = (month) =>
  new Date(`${month}-01`).toLocaleDateString(undefined, {
    year: "numeric",
    month: "short",
    timeZone: "UTC",
  });

/**
 * @param {Insights} insights
 * @param {Query} values The search as the address has it.
 */
function charts({ phases, themes, openings, time_left, months }, values) {
  /** @param {Query} filters */
  const toMoves = (filters) => addressOf("/mistakes", { ...values, ...filters });
  /** @param {Query} filters */
  const toGames = (filters) => addressOf("/archive", { ...values, ...filters, reviewed: "true" });
  return [
    barChart(
      { title: "By phase", of: "Phase", ...FAULTS },
      phases.map((row) =>
        faultBar(row, titled(row.name), counted(row.moves, "move"), toMoves({ phase: row.name })),
      ),
    ),
    barChart(
      { title: "By theme", of: "Theme", measure: "Moves", key: ["Allowed", "Missed"] },
      themes.map(({ name, games, moves, allowed, missed }) => ({
        name: themeName(name),
        note: counted(games, "game"),
        href: toMoves({ theme: name }),
        parts: [allowed, missed],
        figure: moves.toLocaleString("en"),
        spoken: `allowed ${counted(allowed, "time")}, missed ${counted(missed, "time")}`,
      })),
    ),
    barChart(
      { title: "By time left", of: "Clock", ...FAULTS },
      time_left.map((row) =>
        faultBar(
          row,
          timeLeftName(row.name),
          counted(row.moves, "move"),
          toMoves({ time_left: row.name }),
        ),
      ),
    ),
    barChart(
      { title: "By opening", of: "Opening", ...FAULTS },
      openings.map((row) =>
        faultBar(
          row,
          row.name,
          `${counted(row.games, "game")} as ${titled(row.side)}`,
          toGames({ family: row.name, player_side: row.side }),
        ),
      ),
    ),
    barChart(
      { title: "By month", of: "Latest first", ...FAULTS },
      months
        .toReversed()
        .map((row) =>
          faultBar(
            row,
            monthName(row.name),
            counted(row.games, "game"),
            toGames(daysOf(row.name, values)),
          ),
        ),
    ),
  ];
}

/** @param {Visit} visit */
export async function open({ query, signal }) {
  setTitle("Insights");
  const { values, games } = await searchOf(query);
  const toArchive = addressOf("/archive", values);
  if (!hasPlayer(games)) {
    return h(
      "div",
      { class: "dead-end" },
      h("h1", {}, "Insights"),
      h("p", {}, "Insights are about one player. Search the archive for a name first."),
      h("a", { class: "button", href: toArchive }, "Open the archive"),
    );
  }
  const refusal = notice();
  const totals = h("div", { class: "stack" });
  const groups = h("div", { class: "charts" });

  async function load() {
    const insights = await withKey(() => getInsights(games));
    const { reviewed, accuracy, indexing } = insights;
    fill(
      totals,
      indexing > 0 &&
        h("p", { class: "notice warning" }, `${counted(indexing, "game")} cannot be searched yet.`),
      reviewed === 0 &&
        h(
          "p",
          { class: "muted" },
          "Insights come from reviewed games, and there is none here yet.",
        ),
      reviewed > 0 &&
        h(
          "div",
          { class: "row spread" },
          h(
            "p",
            {},
            accuracy !== null &&
              h("strong", { class: "accuracy" }, `${Math.round(accuracy)}% accuracy. `),
            h("a", { href: addressOf("/mistakes", values) }, faultsInWords(insights)),
          ),
          h(
            "a",
            { class: "button primary", href: addressOf("/practice", values) },
            "Retry my mistakes",
          ),
        ),
    );
    fill(groups, ...charts(insights, values));
  }

  await load();
  const refresh = () => load().catch((error) => fill(refusal, sentenceOf(error)));
  const batch = batchPanel(games, (_, hasEnded) => hasEnded && refresh(), signal);
  // Back can return to the same place only once the page has its full height.
  await batch.loaded;
  return h(
    "div",
    { class: "insights stack" },
    h("header", {}, h("h1", {}, "Insights"), h("a", { href: toArchive }, gamesName(games))),
    h("section", { class: "card stack", "aria-label": "In all" }, totals, batch.element, refusal),
    groups,
  );
}
