/** @import { Query, Score, Stats } from "../types.js" */
import { h } from "../ui/dom.js";
import { accountName } from "../ui/names.js";
import { counted, titled } from "../ui/words.js";

/** @param {Score[]} scores */
const sumOf = (scores) =>
  scores.reduce(
    (sum, { wins, draws, losses }) => ({
      wins: sum.wins + wins,
      draws: sum.draws + draws,
      losses: sum.losses + losses,
    }),
    { wins: 0, draws: 0, losses: 0 },
  );

/** @param {Score} score */
const gamesOf = ({ wins, draws, losses }) => wins + draws + losses;

/** @type {(heading: Node | string, score: Score) => Node} */
function row(heading, score) {
  const { wins, draws, losses } = score;
  const percent = Math.round((100 * (wins + draws / 2)) / gamesOf(score));
  const cells = [wins, draws, losses, `${percent}%`].map((figure) => h("td", {}, String(figure)));
  return h("tr", {}, h("th", { scope: "row" }, heading), ...cells);
}

/** @type {(title: string, rows: Node[]) => Node} */
const table = (title, rows) =>
  h(
    "table",
    { class: "figures" },
    h(
      "tr",
      {},
      ...[title, "Won", "Drew", "Lost", "Score"].map((name) => h("th", { scope: "col" }, name)),
    ),
    ...rows,
  );

/**
 * A player's score by side and by family of openings.
 * @param {Stats} stats
 * @param {(values: Record<string, string>) => void} narrow
 */
export function playerScores({ player, families }, narrow) {
  const sides = Object.entries(player ?? {}).filter(([, score]) => gamesOf(score) > 0);
  if (sides.length === 0) return [];
  const tables = sides.flatMap(([side]) => {
    const rows = families.flatMap(({ name, side: theirs, player: scores }) => {
      const score = theirs === side && scores?.[side];
      if (!score || gamesOf(score) === 0) return [];
      const onclick = () => narrow({ family: name, player_side: side });
      return row(h("button", { class: "link", onclick }, name), score);
    });
    return rows.length > 0 ? table(`As ${titled(side)}`, rows) : [];
  });
  return [
    table("Playing as", [
      ...sides.map(([side, score]) => row(titled(side), score)),
      ...(sides.length > 1 ? [row("In all", sumOf(sides.map(([, score]) => score)))] : []),
    ]),
    tables.length > 0 &&
      h(
        "details",
        {},
        h("summary", {}, "By opening"),
        h("div", { class: "columns wide" }, ...tables),
      ),
  ];
}

/**
 * How many games were found, and what the search was taken to mean.
 * @param {number} count
 * @param {Query} query
 */
export function countName(
  count,
  { account, player, player_like, player_contains, opening, family, eco, event, position },
) {
  const parts = [
    counted(count, "game"),
    account && `of ${accountName(account)}`,
    (player || player_like) && `of “${player ?? player_like}”`,
    player_contains && `with “${player_contains}” in a name`,
    (family || opening || eco) && `in the opening “${family ?? opening ?? eco}”`,
    event && `at “${event}”`,
    position && "reaching the position",
  ];
  return parts.filter(Boolean).join(" ");
}
