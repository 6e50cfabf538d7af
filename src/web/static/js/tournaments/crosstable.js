/** @import { Pairing, Tournament } from "../types.js" */
import { h } from "../ui/dom.js";
import { sidesOf, titled } from "../ui/words.js";
import { asOf, entrantRow, table } from "./tables.js";
import { marksOf, pointsName } from "./words.js";

/** @typedef {{pairing: Pairing, side: string, mark: string | null, opponent: number | undefined}} Encounter */

// More games against one opponent are shown as their sum.
const MOST_MARKS = 4;
/** @type {Record<string, number>} */
const POINTS = { 1: 1, "+": 1, "½": 0.5 };

/** @param {Tournament} tournament How many columns fit across a sheet of A4, beside the names. */
const columnsOnPaper = ({ format, cycles }) =>
  format === "swiss" ? 9 : Math.floor(20 / Math.min(((cycles ?? 1) + 1) / 2, 2.5));

/**
 * What each entrant has in each column, which is a round in a Swiss and an opponent's number in a round robin.
 * @param {Tournament} tournament
 */
function encountersOf(tournament) {
  /** @type {Map<string, Encounter[]>} */
  const found = new Map();
  const sides = sidesOf(tournament);
  for (const pairing of tournament.pairings.filter(({ counts }) => counts)) {
    for (const [index, side] of sides.entries()) {
      const opponent = pairing.seats[sides[1 - index]];
      const key = `${pairing.seats[side]}/${tournament.format === "swiss" ? pairing.round : opponent}`;
      const mark = pairing.result && marksOf(pairing.result)[index];
      if (!found.has(key)) found.set(key, []);
      found.get(key)?.push({ pairing, side, mark, opponent });
    }
  }
  return found;
}

/** @type {(encounters: Encounter[], isSwiss: boolean) => Node | string} */
function cell(encounters, isSwiss) {
  if (encounters.length > MOST_MARKS)
    return pointsName(encounters.reduce((sum, { mark }) => sum + (POINTS[mark ?? ""] ?? 0), 0));
  const marks = encounters.map(({ pairing: { game, points }, side, mark, opponent }) =>
    h(
      game ? "a" : "span",
      { href: game && `#/games/${game}` },
      isSwiss && h("small", { class: "muted" }, opponent ? `${opponent}${side[0]} ` : "bye "),
      opponent ? (mark ?? "…") : pointsName(points ?? 0),
    ),
  );
  return h("span", { class: "marks" }, ...marks);
}

/**
 * In the order of the standings, and with their ranks. Ranks can be shared, so opponents go by their numbers.
 * @param {Tournament} tournament
 */
export function crosstable(tournament) {
  const { standings, pairings, format, bye_points } = tournament;
  const isSwiss = format === "swiss";
  const encounters = encountersOf(tournament);
  const rounds = pairings.findLast(({ counts }) => counts)?.round ?? 0;
  const columns = isSwiss
    ? Array.from({ length: rounds }, (_, index) => index + 1)
    : standings.map(({ number }) => number);

  /** @type {(shown: typeof columns, part: string) => HTMLElement} */
  function tableOf(shown, part) {
    const rows = standings.map((entrant) =>
      entrantRow(entrant, true, [
        String(entrant.number),
        h("strong", {}, pointsName(entrant.points)),
        ...shown.map((column) =>
          !isSwiss && column === entrant.number
            ? "×"
            : cell(encounters.get(`${entrant.number}/${column}`) ?? [], isSwiss),
        ),
      ]),
    );
    const heads = [
      "Player",
      "No.",
      "Points",
      ...shown.map((column) => `${isSwiss ? "R" : ""}${column}`),
    ];
    return table(`Crosstable ${asOf(tournament)}${part}`, heads, rows, "crosstable");
  }

  const count = Math.ceil(columns.length / columnsOnPaper(tournament));
  const width = Math.ceil(columns.length / count);
  const parts = Array.from({ length: count > 1 ? count : 0 }, (_, at) =>
    tableOf(columns.slice(at * width, (at + 1) * width), `, part ${at + 1} of ${count}`),
  );
  const side = sidesOf(tournament)[0];
  const key = [
    isSwiss
      ? `“7${side[0]} ½” is a draw with No. 7, playing ${titled(side)}.`
      : `Each column is an opponent's No.${bye_points ? " The points include byes." : ""}`,
    "+ and − are a win and a loss with no game played.",
  ];
  return [
    h("div", { class: count > 1 && "screen-only" }, tableOf(columns, "")),
    count > 1 && h("div", { class: "paper-only" }, ...parts),
    h("p", { class: "muted legend" }, key.join(" ")),
  ];
}
