/** @import { Game, News } from "../types.js" */
import { followNews } from "../api/events.js";
import { challengeItem } from "../challenges/item.js";
import { login } from "../storage.js";
import { fill, find, h } from "../ui/dom.js";
import { playerName, sidesOf } from "../ui/words.js";
import { refreshLogin } from "./access.js";

const MOST_SHOWN = 3;
const LOOK_AT_RESULT_MS = 5000;

/**
 * Goes back to a game's tournament shortly, unless the visitor does something else first.
 * @param {Game} game
 */
function leaveSoon({ tournament }) {
  const stay = new AbortController();
  const timer = setTimeout(() => (location.hash = `/tournaments/${tournament}`), LOOK_AT_RESULT_MS);
  stay.signal.addEventListener("abort", () => clearTimeout(timer));
  for (const type of ["pointerdown", "keydown", "hashchange"]) {
    addEventListener(type, () => stay.abort(), { signal: stay.signal });
  }
}

/**
 * Shows, above any screen, what the account is wanted for. Screens hear its news as an `own-news` event.
 * @param {AbortSignal} signal
 */
export function watch(signal) {
  /** @type {Map<string, Node>} By the id of the challenge or game. */
  const items = new Map();

  /** @type {Game | null} The last tournament game that ended. */
  let played = null;

  /** @param {Game} game Whether the visitor is where one waits for it. */
  const isAwaited = ({ tournament }) =>
    location.hash.split("?")[0] === `#/tournaments/${tournament}` ||
    (played?.tournament === tournament && location.hash.includes(played.id));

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
    if (game?.tournament && type === "game_finished" && location.hash.includes(game.id)) {
      leaveSoon((played = game));
    }
    if (game && type === "game_started" && isAwaited(game)) location.hash = `/games/${game.id}`;
    else if (game && type === "game_started")
      point(game, (other) => `Your game against ${other} has started`);
    // The finished game's own screen shows the offer.
    if (game && type === "rematch_offered" && !location.hash.startsWith("#/games/")) {
      point(game, (other) => `${other} offers a rematch`);
    }
    draw();
    dispatchEvent(new Event("own-news"));
  }

  function onOpen() {
    refreshLogin().catch(() => {});
    items.clear();
    draw();
    dispatchEvent(new Event("own-news"));
  }

  addEventListener("hashchange", draw, { signal });
  followNews("/me/events", { bearer: login()?.token, onOpen, onData }, signal);
}
