import { hasCode, pause, sentenceOf } from "../api/http.js";
import { listGames } from "../api/routes.js";
import { recentGames } from "../storage.js";
import { askForKey } from "../ui/api-key.js";
import { h, redraw } from "../ui/dom.js";
import { emptyList, gameItem } from "../ui/game-list.js";

const REFRESH_MS = 10_000;
const OWN_GAMES_SHOWN = 4;

/** This browser's games, those under way first. */
async function ownGames() {
  const ids = recentGames();
  if (ids.length === 0) return [];
  const { games } = await listGames({ ids: ids.join(), limit: String(ids.length) });
  const unfinished = games.filter((game) => !game.outcome);
  return [...unfinished, ...games.filter((game) => game.outcome)].slice(
    0,
    Math.max(OWN_GAMES_SHOWN, unfinished.length),
  );
}

/**
 * The open seats and this browser's own games, kept fresh.
 * @param {AbortSignal} signal
 */
export function lobby(signal) {
  const seats = h("ul", { class: "games", "aria-label": "Open seats" });
  const own = h("ul", { class: "games", "aria-label": "Your games" });
  const ownSection = h("section", { hidden: true }, h("h2", {}, "Your games"), own);
  let isLockedOut = false;

  /** @param {unknown} error */
  function explain(error) {
    isLockedOut = hasCode(error, "unauthorized");
    const unlock = async () => (await askForKey()) && refresh();
    const advice = isLockedOut ? "Invitation links work without one." : sentenceOf(error);
    redraw(seats, advice, () => [
      isLockedOut
        ? emptyList(
            "This server needs a key",
            advice,
            h("button", { onclick: unlock }, "Enter key"),
          )
        : emptyList("The list did not load", advice),
    ]);
  }

  async function refresh() {
    try {
      const waiting = await listGames({ status: "waiting", limit: "20" });
      isLockedOut = false;
      const others = waiting.games.filter((game) => !recentGames().includes(game.id));
      redraw(seats, others, () =>
        others.length > 0
          ? others.map(gameItem)
          : [
              emptyList(
                "Nobody is waiting",
                "Start a listed game against a friend, and anyone can join it here.",
              ),
            ],
      );
      const games = await ownGames();
      ownSection.hidden = games.length === 0;
      redraw(own, games, () => games.map(gameItem));
    } catch (error) {
      explain(error);
    }
  }

  async function keepFresh() {
    while (!signal.aborted) {
      if (!document.hidden && !isLockedOut) await refresh();
      await pause(REFRESH_MS, signal);
    }
  }

  keepFresh();
  return h(
    "div",
    { class: "lobby" },
    h("section", {}, h("h2", {}, "Open seats"), seats),
    ownSection,
  );
}
