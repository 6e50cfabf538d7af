/** @import { Child } from "../ui/dom.js" */
/** @import { Pairing, Standing, Tournament } from "../types.js" */
import { login } from "../storage.js";
import { h } from "../ui/dom.js";
import { accountName } from "../ui/names.js";
import { sidesOf, titled } from "../ui/words.js";
import {
  byNumber,
  entrantName,
  isBye,
  isOver,
  localTime,
  pairingsOf,
  pointsName,
  pointsPhrase,
  scoreLine,
  TIEBREAKS,
} from "./words.js";

/**
 * @param {string} caption
 * @param {Child[]} heads
 * @param {Node[]} rows
 * @param {string} style
 */
export function table(caption, heads, rows, style) {
  const head = h("tr", {}, ...heads.map((name) => h("th", { scope: "col" }, name)));
  return h(
    "div",
    { class: "card scrolling", tabindex: 0, role: "region", "aria-label": caption },
    h(
      "table",
      { class: `figures ranking ${style}` },
      h("caption", {}, caption),
      h("thead", {}, head),
      h("tbody", {}, ...rows),
    ),
  );
}

/** @param {Standing | undefined} entrant */
function player(entrant) {
  if (!entrant?.account) return h("bdi", {}, entrant?.name);
  return h("a", { href: `#/players/${entrant.account}` }, entrantName(entrant));
}

/** @type {(entrant: Standing, isRanked: boolean, cells: Child[]) => Node} */
export const entrantRow = (entrant, isRanked, cells) =>
  h(
    "tr",
    { class: entrant.account === login()?.name && "own" },
    h(
      "th",
      { scope: "row" },
      h(
        "div",
        { class: "entrant" },
        isRanked && h("span", { class: "rank muted" }, String(entrant.rank)),
        h(
          "span",
          {},
          player(entrant),
          entrant.withdrawn &&
            h(
              "span",
              { class: "badge" },
              entrant.withdrawal === "removed" ? "Removed" : "Withdrew",
            ),
        ),
      ),
    ),
    ...cells.map((cell) => h("td", {}, cell)),
  );

/** @param {Tournament} tournament Gives, say, "after round 3". */
export function asOf({ round, pairings }) {
  const last = pairings.findLast(({ counts }) => counts)?.round;
  if (pairings.some((each) => each.counts && !each.result && !isBye(each)))
    return `during round ${round}`;
  return last ? `after round ${last}` : "with no round complete";
}

/**
 * @param {Tournament} tournament
 * @param {((entrant: Standing) => Node) | null} changes The organiser's buttons for an entrant.
 */
export function standingsTable(tournament, changes) {
  const { standings, round } = tournament;
  const tiebreaks = round ? tournament.tiebreaks : [];
  const hasRatings = !round || standings.some(({ rating }) => rating !== null);
  const heads = [
    "Player",
    round > 0 && "Points",
    ...tiebreaks.map((name) => h("abbr", { title: TIEBREAKS[name][1] }, TIEBREAKS[name][0])),
    hasRatings && "Rating",
    changes && h("span", { class: "unseen" }, "Changes"),
  ];
  const rows = standings.map((entrant) =>
    entrantRow(entrant, round > 0, [
      ...(round ? [h("strong", {}, pointsName(entrant.points))] : []),
      ...tiebreaks.map((name) => String(entrant.tiebreaks[name])),
      ...(hasRatings ? [entrant.rating?.toFixed(0)] : []),
      ...(changes ? [changes(entrant)] : []),
    ]),
  );
  const caption = round ? `Standings ${asOf(tournament)}` : `Entrants: ${standings.length}`;
  const order = tiebreaks.map((name) => `${TIEBREAKS[name][1]} (${TIEBREAKS[name][0]})`);
  return [
    table(caption, heads.filter(Boolean), rows, changes ? "changeable" : ""),
    order.length > 0 &&
      h("p", { class: "muted legend" }, `Tie-breaks, in order: ${order.join(", ")}.`),
  ];
}

/** @type {(tournament: Tournament, pairing: Pairing) => Child} */
export function resultLabel(tournament, pairing) {
  const { game, outcome, result, points, requested } = pairing;
  if (isBye(pairing)) return `${requested ? "Requested bye" : "Bye"}: ${pointsName(points ?? 0)}`;
  const label = result ? scoreLine(result) : outcome || isOver(tournament) ? "Unfinished" : null;
  if (game)
    return h("a", { href: `#/games/${game}`, class: !label && "screen-only" }, label ?? "Watch");
  return label ?? (tournament.over_the_board ? "" : h("span", { class: "screen-only" }, "Waiting"));
}

/** @param {Standing | undefined} entrant */
export const ratedPlayer = (entrant) => [
  player(entrant),
  entrant?.rating != null && h("small", { class: "muted" }, ` ${entrant.rating.toFixed(0)}`),
];

/** @type {(tournament: Tournament, round: number, rows: Node[]) => HTMLElement} */
export function pairingsFrame(tournament, round, rows) {
  const [first, second] = sidesOf(tournament).map(titled);
  const heads = [h("abbr", { title: "Board" }, "Bd"), first, "Result", second];
  return table(`Pairings of round ${round}`, heads, rows, "pairings");
}

/**
 * @param {Tournament} tournament
 * @param {number} round
 * @param {((pairing: Pairing) => Node) | null} ruling The organiser's button for a game.
 */
export function pairingsTable(tournament, round, ruling) {
  const [entrants, sides] = [byNumber(tournament), sidesOf(tournament)];
  /** @param {Pairing} pairing */
  function row(pairing) {
    const [first, second] = sides.map((side) => entrants.get(pairing.seats[side]));
    const isOwn = [first, second].some((entrant) => login() && entrant?.account === login()?.name);
    return h(
      "tr",
      { class: isOwn && "own" },
      h("th", { scope: "row" }, isBye(pairing) ? "–" : String(pairing.board)),
      h("td", {}, ...ratedPlayer(first)),
      h(
        "td",
        {},
        resultLabel(tournament, pairing),
        !isBye(pairing) && pairing.counts && ruling?.(pairing),
      ),
      h("td", {}, ...ratedPlayer(second)),
    );
  }
  return pairingsFrame(tournament, round, pairingsOf(tournament, round).map(row));
}

/** @type {(title: string, items: Child[][]) => Child} */
const listing = (title, items) =>
  items.length > 0 &&
  h(
    "section",
    { class: "card stack listing", "aria-label": title },
    h("h2", {}, title),
    h("ul", {}, ...items.map((item) => h("li", {}, ...item))),
  );

/** @param {Tournament} tournament Who changed which result, the latest first. */
export function correctionsList(tournament) {
  const entrants = byNumber(tournament);
  const boards = new Map(tournament.pairings.map((each) => [`${each.round}/${each.board}`, each]));
  const items = tournament.corrections.toReversed().map(({ round, board, from, to, by, at }) => {
    const seats = boards.get(`${round}/${board}`)?.seats ?? {};
    const [first, second] = sidesOf(tournament).map((side) => entrants.get(seats[side]));
    return [
      `Round ${round}, board ${board}`,
      ...(first ? [", ", player(first), " against ", player(second)] : []),
      ": ",
      h(
        "strong",
        {},
        from ? `from ${scoreLine(from)} to ${scoreLine(to)}` : `set to ${scoreLine(to)}`,
      ),
      h(
        "small",
        { class: "muted" },
        `By ${by ? accountName(by) : "the server's admin"}, ${localTime(at)}`,
      ),
    ];
  });
  return listing("Corrections", items);
}

/** @type {(tournament: Tournament, takeBack: ((bye: Tournament["byes"][0]) => Node) | null) => Child} */
export function byesList({ byes, standings }, takeBack) {
  const items = byes.map((bye) => [
    `Round ${bye.round}: `,
    player(standings.find(({ name }) => name === bye.name)),
    `, for ${pointsPhrase(bye.points)} `,
    takeBack?.(bye),
  ]);
  return listing("Requested byes", items);
}

/** @type {(tournament: Tournament, readmit: (account: string) => Node) => Child} Those removed before the start. */
export function removedList({ removed, standings }, readmit) {
  const absent = removed.filter((name) => !standings.some(({ account }) => account === name));
  return listing(
    "Removed",
    absent.map((account) => [`${accountName(account)} `, readmit(account)]),
  );
}
