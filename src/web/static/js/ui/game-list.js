/** @import { ListedGame } from "../types.js" */
import { tokensOf } from "../storage.js";
import { h } from "./dom.js";
import { thumbnail } from "./thumbnail.js";
import { dateName, gameName, playerName, resultName, sidesOf, titled } from "./words.js";

/** @param {ListedGame} game */
function badge({ id, outcome, turn }) {
  if (outcome) return h("span", { class: "badge" }, resultName(outcome));
  const held = tokensOf(id);
  if (turn ? held[turn] : Object.keys(held).length === 0) {
    return h("span", { class: "badge urgent" }, turn ? "Your move" : "Join");
  }
  return h("span", { class: "badge" }, turn ? `${titled(turn)} to move` : "Waiting");
}

/**
 * One game in a list, as a link to it.
 * @param {ListedGame} game
 */
export function gameItem(game) {
  const [first, second] = sidesOf(game).map((side) => h("bdi", {}, playerName(game, side)));
  const facts = [gameName(game), game.outcome && game.played_on && dateName(game.played_on)];
  const link = h(
    "a",
    { class: "game-item", href: `#/games/${game.id}` },
    thumbnail(game.kind, game.board),
    h("strong", {}, first, h("span", { class: "muted" }, " v "), second),
    h("small", { class: "muted" }, facts.filter(Boolean).join(" · ")),
    badge(game),
  );
  return h("li", {}, link);
}

/**
 * What stands in for a list with nothing in it.
 * @param {string} title
 * @param {string} advice
 * @param {Node} [remedy]
 */
export const emptyList = (title, advice, remedy) =>
  h("li", { class: "empty" }, h("strong", {}, title), h("p", { class: "muted" }, advice), remedy);
