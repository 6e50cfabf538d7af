/** @import { Game, News } from "../types.js" */
import { followNews } from "../api/events.js";
import { challengeItem } from "../challenges/item.js";
import { login } from "../storage.js";
import { fill, find, h } from "../ui/dom.js";
import { playerName, sidesOf } from "../ui/words.js";

const MOST_SHOWN = 3;

/**
 * Shows, above any screen, what the account is wanted for. Screens hear its news as an `own-news` event.
 * @param {AbortSignal} signal
 */
export function watch(signal) {
  /** @type {Map<string, Node>} By the id of the challenge or game. */
  const items = new Map();

  function draw() {
    for (const id of items.keys()) if (location.hash.includes(id)) items.delete(id);
    const shown = [...items.values()].slice(-MOST_SHOWN);
    fill(find("#inbox"), shown.length > 0 && h("ul", { class: "stack" }, ...shown));
  }

  /** @type {(game: Game, words: (opponent: string) => string) => void} */
  function point(game, words) {
    const other = sidesOf(game).find((side) => game.seats[side].account !== login()?.name) ?? "";
    const dismiss = h(
      "button",
      { class: "quiet", onclick: () => items.delete(game.id) && draw() },
      "Later",
    );
    const go = h("a", { class: "button primary", href: `#/games/${game.id}` }, "Go to the game");
    items.set(
      game.id,
      h(
        "li",
        { class: "challenge" },
        h("strong", {}, words(playerName(game, other))),
        h("div", { class: "row" }, go, dismiss),
      ),
    );
  }

  /** @param {News} news */
  function onData({ type, game, challenge }) {
    if (challenge?.status === "open" && challenge.to === login()?.name) {
      items.set(challenge.id, challengeItem(challenge));
    } else if (type !== "your_turn") {
      items.delete((challenge ?? game)?.id ?? "");
    }
    if (game && type === "game_started")
      point(game, (other) => `Your game against ${other} has started`);
    // The finished game's own screen shows the offer.
    if (game && type === "rematch_offered" && !location.hash.startsWith("#/games/")) {
      point(game, (other) => `${other} offers a rematch`);
    }
    draw();
    dispatchEvent(new Event("own-news"));
  }

  function onOpen() {
    items.clear();
    draw();
    dispatchEvent(new Event("own-news"));
  }

  addEventListener("hashchange", draw, { signal });
  followNews("/me/events", { bearer: login()?.token, onOpen, onData }, signal);
}
