/** @import { ListedGame, News } from "../types.js" */
import { followNews } from "../api/events.js";
import { hasCode, pause, sentenceOf } from "../api/http.js";
import { getChallenges } from "../api/lobby.js";
import { allGames, gamesById, keyed, listGames } from "../api/routes.js";
import { challengeItem } from "../challenges/item.js";
import { login, recentGames, trimRecentGames } from "../storage.js";
import { askForKey } from "../ui/api-key.js";
import { h, ignoreEarlyTaps, redraw, write } from "../ui/dom.js";
import { emptyList, gameItem, hasOpenSeat, isOwnTurn } from "../ui/game-list.js";

// No stream tells a guest of moves in their games.
const REFRESH_MS = 10_000;
// However much happens, lists are read this seldom, which keeps inside the server's rate limit.
const REST_MS = 1500;
const FIRST_LOAD_MS = 2000;
const FINISHED_SHOWN = 4;

/** Every unfinished game of the account and of this browser, its turns first, and then the latest others. */
async function ownGames() {
  const [ids, account] = [recentGames(), login()?.name];
  const lists = await Promise.all([
    gamesById(ids),
    ...["active", "waiting"].map((status) => (account ? allGames({ account, status }) : [])),
    account
      ? listGames({ account, status: "finished", limit: String(FINISHED_SHOWN) }).then(
          ({ games }) => games,
        )
      : [],
  ]);
  const unfinished = new Set(lists[0].filter(({ outcome }) => !outcome).map(({ id }) => id));
  trimRecentGames(ids.filter((id) => !unfinished.has(id)));
  const games = [...new Map(lists.flat().map((game) => [game.id, game])).values()];
  games.sort(
    (one, other) =>
      Number(isOwnTurn(other)) - Number(isOwnTurn(one)) ||
      other.updated_at.localeCompare(one.updated_at),
  );
  return [
    ...games.filter((game) => !game.outcome),
    ...games.filter((game) => game.outcome).slice(0, FINISHED_SHOWN),
  ];
}

/**
 * The visitor's own games, and the open seats and challenges, kept fresh.
 * @param {Node | null} pairing
 * @param {AbortSignal} signal
 */
export async function lobby(pairing, signal) {
  const seats = h("ul", { class: "games", "aria-label": "Open seats" });
  const own = h("ul", { class: "games", "aria-label": "Your games" });
  const turns = h("span", { class: "badge urgent", hidden: true });
  const ownSection = h("section", { hidden: true }, h("h2", {}, "Your games", turns), own);
  /** @type {ListedGame[]} */
  let shown = [];
  let lastOffered = "";
  let isLockedOut = false;
  let outdated = new AbortController();
  const outdate = () => outdated.abort();

  /** @param {unknown} error */
  function explain(error) {
    isLockedOut = hasCode(error, "unauthorized");
    const unlock = async () => (await askForKey()) && dispatchEvent(new Event("login"));
    const advice = isLockedOut
      ? "Invitation links and accounts work without one."
      : sentenceOf(error);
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
    const waiting = await listGames({ status: "waiting", limit: "20" });
    const [challenges, games] = await Promise.all([getChallenges(), ownGames()]);
    const others = waiting.games.filter(
      // An admin's list has the private invitations too.
      (game) => hasOpenSeat(game) && !game.unlisted && !games.some(({ id }) => id === game.id),
    );
    const offered = [...challenges, ...others].map(({ id }) => id).join();
    if (offered !== lastOffered) ignoreEarlyTaps(seats);
    lastOffered = offered;
    shown = [...others, ...games];
    redraw(seats, [challenges, others], () =>
      challenges.length + others.length > 0
        ? [...challenges.map(challengeItem), ...others.map(gameItem)]
        : [
            emptyList(
              "Nobody is waiting",
              "Start a listed game against a friend, and anyone can join it here.",
            ),
          ],
    );
    ownSection.hidden = games.length === 0;
    redraw(own, games, () => games.map(gameItem));
    const count = games.filter(isOwnTurn).length;
    write(turns, `${count} to play`);
    turns.hidden = count < 2;
    // Once above the form, the list stays there for this visit.
    if (games.some(({ outcome }) => !outcome) && !ownSection.className) {
      ownSection.className = "in-play";
      const home = ownSection.closest("main .home");
      if (home) ignoreEarlyTaps(home);
    }
  }

  /** @param {(value?: unknown) => void} onLoaded */
  async function keepFresh(onLoaded) {
    while (!signal.aborted && !isLockedOut) {
      const { signal: changed } = (outdated = new AbortController());
      if (!document.hidden) await refresh().catch(explain);
      onLoaded();
      await pause(REST_MS, signal);
      if (!changed.aborted) await pause(REFRESH_MS, AbortSignal.any([signal, changed]));
    }
  }

  /** @param {News} news */
  const onData = ({ game }) =>
    (!game || game.status === "waiting" || shown.some(({ id }) => id === game.id)) && outdate();
  const loaded = new Promise(keepFresh);
  followNews("/events", { ...keyed(), onOpen: outdate, onData }, signal);
  addEventListener("own-news", outdate, { signal });
  // The lists come with the form, so that they do not push it down a moment later.
  await Promise.race([loaded, pause(FIRST_LOAD_MS, signal)]);
  return h(
    "div",
    { class: "lobby" },
    ownSection,
    pairing,
    h("section", {}, h("h2", {}, "Open seats"), seats),
  );
}
