/** @import { Step } from "../moves/tree.js" */
/** @import { Explorer, GameList } from "../types.js" */
/** @import { Study } from "./study.js" */
import { explore, listGames } from "../api/routes.js";
import { startAt } from "../moves/views.js";
import { addressOf } from "../place.js";
import { h } from "../ui/dom.js";
import { gameItem } from "../ui/game-list.js";
import { resultBar } from "../ui/result-bar.js";
import { counted } from "../ui/words.js";
import { optionsAsQuery } from "./address.js";
import { lookup } from "./lookup.js";

const GAMES_SHOWN = "4";
// The moves are sent only to name the opening, and an address has room for only so many.
const LONGEST_LINE = 200;

/**
 * What was played in the archive from the position shown, and the games that reached it.
 * @param {Study} study
 * @param {(moves: string[]) => void} play
 * @param {AbortSignal} signal
 */
export function explorerPanel(study, play, signal) {
  const { kind } = study.start;
  const findings = h("div", { class: "lookup stack" });

  function ask() {
    const { current } = study;
    const way = study.wayTo(current);
    const isShort = way.moves.length <= LONGEST_LINE;
    const { options, position } = isShort ? way.start : startAt(way.start, current.position);
    const moves = isShort && way.moves.join();
    return Promise.all([
      explore({ kind, ...optionsAsQuery(options), position, ...(moves && { moves }) }),
      listGames({ kind, position: current.position, sort: "-played_on", limit: GAMES_SHOWN }),
    ]);
  }

  /** @param {Explorer["moves"][number]} explored */
  const row = (explored) =>
    h(
      "tr",
      {},
      h(
        "th",
        { scope: "row" },
        h("button", { class: "link", onclick: () => play([explored.move]) }, explored.notation),
      ),
      h("td", {}, explored.games.toLocaleString("en")),
      h("td", {}, resultBar(explored)),
    );

  /** @type {(answers: [Explorer, GameList], step: Step) => import("../ui/dom.js").Child[]} */
  function draw([{ opening, moves, indexing }, { games, next_cursor }], { position }) {
    const heads = ["Move", "Games", "Results"].map((name) => h("th", { scope: "col" }, name));
    return [
      opening && h("p", {}, h("strong", {}, opening.eco), ` ${opening.name}`),
      indexing > 0 &&
        h("p", { class: "notice warning" }, `${counted(indexing, "game")} cannot be searched yet.`),
      moves.length > 0 &&
        h("table", { class: "figures explored" }, h("tr", {}, ...heads), ...moves.map(row)),
      games.length > 0
        ? h("ul", { class: "games", "aria-label": "Games that reached it" }, ...games.map(gameItem))
        : h("p", { class: "muted" }, "No game in the archive reached this position."),
      next_cursor &&
        h(
          "a",
          { href: addressOf("/archive", { kind, position, sort: "-played_on" }) },
          "All games that reached it",
        ),
    ];
  }

  const show = lookup(findings, ask, draw, signal);
  return {
    element: h("section", { class: "card stack explorer" }, h("h2", {}, "Explorer"), findings),
    show: () => show(study.current),
  };
}
