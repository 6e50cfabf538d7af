/** @import { Child } from "../ui/dom.js" */
/** @import { Pairing, Standing, Tournament } from "../types.js" */
import { login } from "../storage.js";
import { h } from "../ui/dom.js";
import { opponentOf, sidesOf, titled } from "../ui/words.js";
import {
  byNumber,
  entrantName,
  isBye,
  markFor,
  pointsFor,
  pointsName,
  scoreLine,
} from "./words.js";

/** Each with its short name, and in full. */
const TIEBREAKS = [
  ["buchholz_cut_1", "BH−1", "Buchholz without the lowest opponent"],
  ["buchholz", "BH", "Buchholz"],
  ["sonneborn_berger", "SB", "Sonneborn–Berger"],
  ["wins", "Wins", "Wins"],
];
// More games against one opponent are shown as their sum.
const MOST_MARKS = 4;

/** @type {(heads: Child[], rows: Node[], style: string) => Node} */
function table(heads, rows, style) {
  const head = h("tr", {}, ...heads.map((name) => h("th", { scope: "col" }, name)));
  return h(
    "div",
    { class: "card scrolling", tabindex: 0 },
    h("table", { class: `figures ranking ${style}` }, head, ...rows),
  );
}

/** @param {Standing | undefined} entrant */
function player(entrant) {
  if (!entrant?.account) return entrant?.name;
  return h("a", { href: `#/players/${entrant.account}` }, entrantName(entrant));
}

/** @type {(entrant: Standing, label: number | null, cells: Child[]) => Node} */
const entrantRow = (entrant, label, cells) =>
  h(
    "tr",
    { class: entrant.account === login()?.name && "own" },
    h(
      "th",
      { scope: "row" },
      label !== null && h("span", { class: "rank muted" }, String(label)),
      player(entrant),
      entrant.withdrawn && h("span", { class: "badge" }, "Withdrew"),
    ),
    ...cells.map((cell) => h("td", {}, cell)),
  );

/**
 * @param {Tournament} tournament
 * @param {((entrant: Standing) => Node) | null} removal The organiser's button for an entrant.
 */
export function standingsTable({ standings, format, round }, removal) {
  const tiebreaks = round ? TIEBREAKS.slice(format === "swiss" ? 0 : 2) : [];
  const heads = [
    round ? "Points" : "Rating",
    ...tiebreaks.map(([, short, title]) => h("abbr", { title }, short)),
  ];
  const rows = standings.map((entrant) =>
    entrantRow(entrant, round ? entrant.rank : null, [
      round ? h("strong", {}, pointsName(entrant.points)) : entrant.rating?.toFixed(0),
      ...tiebreaks.map(([name]) => String(entrant.tiebreaks[name])),
      ...(removal ? [!entrant.withdrawn && removal(entrant)] : []),
    ]),
  );
  return table(
    ["Player", ...heads, ...(removal ? [h("span", { class: "unseen" }, "Remove")] : [])],
    rows,
    "",
  );
}

/**
 * @param {Tournament} tournament
 * @param {number} round
 * @param {((pairing: Pairing) => Node) | null} ruling The organiser's button for a game in play.
 */
export function pairingsTable(tournament, round, ruling) {
  const [entrants, sides] = [byNumber(tournament), sidesOf(tournament)];
  /** @param {Pairing} pairing */
  function row(pairing) {
    const { game, outcome, seats } = pairing;
    const [first, second] = sides.map((side) => entrants.get(seats[side]));
    const waiting = isBye(pairing) ? "Bye" : game ? "Watch" : "Waiting";
    const result = outcome ? scoreLine(tournament, outcome) : waiting;
    return h(
      "tr",
      {
        class:
          [first, second].some((entrant) => login() && entrant?.account === login()?.name) && "own",
      },
      h("td", {}, player(first)),
      h(
        "td",
        {},
        game ? h("a", { href: `#/games/${game}` }, result) : result,
        game && !outcome && ruling?.(pairing),
      ),
      h("td", {}, player(second)),
    );
  }
  const rows = tournament.pairings.filter((pairing) => pairing.round === round).map(row);
  return table([titled(sides[0]), "Result", titled(sides[1])], rows, "pairings");
}

/**
 * By rank. A Swiss has a column for each round, and a round robin for each opponent.
 * @param {Tournament} tournament
 */
export function crosstable(tournament) {
  const { standings, pairings, format, round } = tournament;
  const places = new Map(standings.map(({ number }, index) => [number, index]));
  const columns = format === "swiss" ? round : standings.length;
  /** @type {{pairing: Pairing, side: string, opponent: number | undefined}[][][]} */
  const cells = standings.map(() => Array.from({ length: columns }, () => []));
  for (const pairing of pairings) {
    for (const [side, number] of Object.entries(pairing.seats)) {
      const opponent = places.get(pairing.seats[opponentOf(tournament, side)]);
      const column = format === "swiss" ? pairing.round - 1 : opponent;
      if (column !== undefined)
        cells[places.get(number) ?? 0][column].push({ pairing, side, opponent });
    }
  }
  /** @param {(typeof cells)[0][0]} games */
  function cell(games) {
    const points = games.map(({ pairing: { outcome }, side }) =>
      outcome ? pointsFor(outcome, side) : 0,
    );
    if (games.length > MOST_MARKS) return pointsName(points.reduce((sum, each) => sum + each));
    const marks = games.map(({ pairing: { game, outcome }, side, opponent }) => {
      if (opponent === undefined) return "Bye";
      const against =
        format === "swiss" && h("small", { class: "muted" }, `${opponent + 1}${side[0]} `);
      return h(
        game ? "a" : "span",
        { href: game && `#/games/${game}` },
        against,
        outcome ? markFor(outcome, side) : "…",
      );
    });
    return h("span", { class: "marks" }, ...marks);
  }
  const rows = standings.map((entrant, place) =>
    entrantRow(entrant, place + 1, [
      h("strong", {}, pointsName(entrant.points)),
      ...cells[place].map((games, column) =>
        format !== "swiss" && column === place ? "×" : cell(games),
      ),
    ]),
  );
  const heads = Array.from(
    { length: columns },
    (_, column) => `${format === "swiss" ? "R" : ""}${column + 1}`,
  );
  return table(["Player", "Points", ...heads], rows, "crosstable");
}
