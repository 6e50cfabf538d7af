/** @import { ListedGame } from "../types.js" */
import { addressOf } from "../place.js";
import { tokenFor } from "../storage.js";
import { h } from "./dom.js";
import { thumbnail } from "./thumbnail.js";
import { dateName, gameName, known, playerName, resultName, sidesOf, titled } from "./words.js";

/** @param {ListedGame} game */
export const isOwnTurn = (game) => Boolean(game.turn && tokenFor(game, game.turn));

/** @param {ListedGame} game */
function badge(game) {
  const { outcome, turn, seats } = game;
  if (outcome) return h("span", { class: "badge" }, resultName(outcome));
  const held = sidesOf(game).filter((side) => tokenFor(game, side));
  const call =
    (isOwnTurn(game) && "Your move") ||
    (held.some((side) => seats[side].reserved) && "Rematch offered") ||
    (held.length === 0 && hasOpenSeat(game) && "Join");
  return h(
    "span",
    { class: call ? "badge urgent" : "badge" },
    call || (turn ? `${titled(turn)} to move` : "Waiting"),
  );
}

/** @param {ListedGame} game */
export const hasOpenSeat = ({ seats }) => Object.values(seats).some(({ open }) => open);

/**
 * One game in a list, as a link to it.
 * @param {ListedGame} game
 */
export function gameItem(game) {
  const [first, second] = sidesOf(game).map((side) => h("bdi", {}, playerName(game, side)));
  const { Event, StudyName, ChapterName } = game.tags;
  const occasion = known(ChapterName)
    ? [StudyName, ChapterName].filter(known).join(": ")
    : known(Event);
  const isNamed = Object.values(game.seats).some(({ name, bot, open }) => name || bot || open);
  // With its display name, an account needs a line of its own.
  const hasAccount = Object.values(game.seats).some(({ account }) => account);
  const facts = [
    game.outcome && dateName(game),
    game.opening && game.outcome ? `${game.opening.eco} ${game.opening.name}` : gameName(game),
  ];
  /** @param {string} text */
  const line = (text) => text && h("small", { class: "muted", title: text }, h("bdi", {}, text));
  const link = h(
    "a",
    { class: "game-item", href: addressOf(`/games/${game.id}`, { ply: game.matched_ply }) },
    thumbnail(game.kind, game.board),
    h(
      "div",
      {},
      isNamed || !occasion
        ? h(
            "strong",
            { class: hasAccount && "accounts" },
            first,
            h("span", { class: "muted" }, " v "),
            second,
          )
        : h("strong", {}, h("bdi", { title: occasion }, known(ChapterName) || occasion)),
      line(isNamed ? occasion : known(StudyName)),
      line(facts.filter(Boolean).join(" · ")),
      badge(game),
    ),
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
