/** @import { ListedGame } from "../types.js" */
import { pause } from "../api/http.js";
import { allGames } from "../api/routes.js";

const OFTEN_MS = 5000;
// The account's stream brings changes at once, so this only makes up for one that cannot be opened.
const SELDOM_MS = 60_000;
// However much happens, the list is read this seldom, which keeps inside the server's rate limit.
const REST_MS = 1000;

/**
 * Follows the account's games in play, and the rematches that it is offered. The server's list is
 * the truth, so nothing depends on having heard an event.
 * @param {string} account
 * @param {() => boolean} isShown Whether a notice is up, whose clock must be kept right.
 * @param {() => void} onChange
 * @param {AbortSignal} signal
 */
export function ownGames(account, isShown, onChange, signal) {
  /** @type {Map<string, ListedGame>} */
  let games = new Map();
  /** @type {ListedGame[]} From events since the list was asked for, which may be newer than it. */
  let heard = [];
  let outdated = new AbortController();
  // A hidden tab has no stream and polls. Tabs share what they read, so that many cost as one.
  const tabs = new BroadcastChannel(`games of ${account}`);
  let sharedAt = -Infinity;

  /** @param {ListedGame} game */
  function keep(game) {
    if (game.version >= (games.get(game.id)?.version ?? 0)) games.set(game.id, game);
  }

  /** @param {ListedGame[]} list */
  function adopt(list) {
    games = new Map(list.map((game) => [game.id, game]));
    for (const game of heard.splice(0)) keep(game);
    onChange();
  }

  async function read() {
    heard = [];
    // In this order, a game that starts between the two reads is in at least one of them.
    const waiting = document.hidden ? [] : await allGames({ account, status: "waiting" });
    const list = [...waiting, ...(await allGames({ account, status: "active" }))];
    if (signal.aborted) return;
    adopt(list);
    tabs.postMessage(list);
  }

  async function follow() {
    while (!signal.aborted) {
      const { signal: changed } = (outdated = new AbortController());
      const isShared = document.hidden && performance.now() - sharedAt < OFTEN_MS;
      const hasFailed =
        !isShared &&
        (await read().then(
          () => false,
          () => true,
        ));
      await pause(REST_MS, signal);
      const wait = hasFailed || document.hidden || isShown() ? OFTEN_MS - REST_MS : SELDOM_MS;
      if (!changed.aborted) await pause(wait, AbortSignal.any([signal, changed]));
    }
  }

  const outdate = () => outdated.abort();
  tabs.addEventListener("message", ({ data }) => {
    sharedAt = performance.now();
    if (document.hidden) adopt(data);
  });
  document.addEventListener("visibilitychange", outdate, { signal });
  signal.addEventListener("abort", () => tabs.close());
  follow();

  return {
    unfinished: () => [...games.values()].filter(({ outcome }) => !outcome),
    outdate,
    /** @param {ListedGame} game From an event. */
    hear(game) {
      heard.push(game);
      keep(game);
    },
    /** @param {string} id Of a game that this tab has played in, which no event tells of. */
    forget(id) {
      games.delete(id);
      outdate();
    },
  };
}
