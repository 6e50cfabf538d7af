/** @import { Challenge, ListedGame, News } from "../types.js" */
/** @import { Unread } from "./unread.js" */
import { followNews } from "../api/events.js";
import { challengeButtons, challengeName, termsName } from "../challenges/item.js";
import { login } from "../storage.js";
import { fill, find, h, icon, ignoreEarlyTaps, setTitleAlert, write } from "../ui/dom.js";
import { isOwnTurn } from "../ui/game-list.js";
import { closeNotification, notify } from "../ui/notify.js";
import { notifyButton } from "../ui/notify-button.js";
import { playSound } from "../ui/sound.js";
import { refreshLogin } from "./access.js";
import {
  deadlineOf,
  headlineOf,
  isFresh,
  isLive,
  occasionOf,
  ownSide,
  rung,
  seen,
  timeLeftOf,
} from "./game-notice.js";
import { ownGames } from "./own-games.js";
import { findUnread, markRead, unreadGames } from "./unread.js";

const TICK_MS = 250;

/** @param {string} [address] Gives the id of the game or challenge on that screen. */
const subjectOf = (address = location.hash) => address.match(/#\/(?:games|challenges)\/(\w+)/)?.[1];

/** @param {string} id */
const goButton = (id) =>
  h("a", { class: "button primary", href: `#/games/${id}`, "aria-label": "Go to the game" }, "Go");

/**
 * Whether the visitor is on a screen where one waits for this game. That is its tournament's, or
 * one that says so in `data-awaits`.
 * @param {ListedGame} game
 */
function isAwaited({ tournament }) {
  if (document.hidden || find("main").inert || document.querySelector("dialog")) return false;
  const awaited = document.querySelector("[data-awaits]")?.getAttribute("data-awaits");
  if (awaited) return awaited === (tournament ?? "any");
  return location.hash.replace(/[/.,;!)]*(\?.*)?$/, "") === `#/tournaments/${tournament}`;
}

/**
 * Shows, over any screen, what the account is wanted for. Screens hear its news as an `own-news` event.
 * @param {AbortSignal} signal
 */
export function watch(signal) {
  const account = login()?.name ?? "";
  /** @type {Map<string, Challenge>} The open ones to the account, and its own to anyone. */
  const challenges = new Map();
  /** @type {Map<string, number>} What was put off with Later; for a game, at which ply. */
  const putOff = new Map();
  /** @type {Set<string>} The games whose start was heard as it happened. */
  const started = new Set();
  /** @type {Set<string>} The games that have a notification up. */
  const notified = new Set();
  const [timeLeft, others] = [h("span", { role: "timer" }), h("small")];
  let shown = { key: "", isGame: false };
  const games = ownGames(account, () => shown.isGame, draw, signal);

  /** @param {ListedGame} game */
  const hasJustStarted = (game) => isFresh(game) || started.has(game.id);

  /** @param {ListedGame} game */
  const isNew = (game) =>
    game.status === "active" &&
    (hasJustStarted(game) || Boolean(game.tournament)) &&
    !seen.has(game);

  /** @param {ListedGame} game */
  function isWanted(game) {
    const ply = putOff.get(game.id);
    if (game.id === subjectOf()) return false;
    if (game.status === "waiting") {
      // The finished game's own screen shows the offer.
      const isOnScreen = document.querySelector(`main [data-rematch="${game.id}"]`);
      return game.seats[ownSide(game)].reserved && ply === undefined && !isOnScreen;
    }
    if (ply !== undefined) return isLive(game) && isOwnTurn(game) && game.ply > ply;
    return isNew(game) || isLive(game);
  }

  /** @param {ListedGame[]} arrived */
  function ring(arrived) {
    for (const game of arrived.filter((each) => !rung.has(each))) {
      rung.add(game);
      playSound("start");
      if (!document.hidden && document.hasFocus()) continue;
      const body = [timeLeftOf(game), occasionOf(game)].filter(Boolean).join(" · ");
      notify(headlineOf(game, true), { body, tag: game.id, address: `#/games/${game.id}` });
      notified.add(game.id);
    }
    for (const id of notified) {
      if (!arrived.some((game) => game.id === id) && notified.delete(id)) closeNotification(id);
    }
  }

  /** @param {() => void} onLater */
  function laterButton(onLater) {
    function onclick() {
      onLater();
      draw();
    }
    const name = h("span", { class: "unseen" }, "Later");
    return h("button", { class: "quiet", title: "Later", onclick }, name, others, icon("x"));
  }

  /** @param {Unread} unread */
  const messageNotice = ({ id, writer }) =>
    h(
      "li",
      {},
      h("div", { class: "call" }, h("strong", {}, "A message from ", h("bdi", {}, writer))),
      goButton(id),
      laterButton(() => markRead(id)),
    );

  /** @param {ListedGame | Challenge | Unread} subject */
  function noticeOf(subject) {
    if ("writer" in subject) return messageNotice(subject);
    const isGame = "seats" in subject;
    const href = `#/challenges/${subject.id}`;
    const [buttons, refusal] = isGame
      ? [goButton(subject.id)]
      : challengeButtons(subject, { cancel: "Stop" });
    const words = isGame
      ? [
          h("strong", {}, headlineOf(subject, isNew(subject) && hasJustStarted(subject))),
          h("small", {}, timeLeft, occasionOf(subject)),
        ]
      : [h("strong", {}, challengeName(subject)), h("small", {}, termsName(subject))];
    function later() {
      putOff.set(subject.id, isGame ? subject.ply : 0);
      if (isGame && subject.status === "active" && !isLive(subject)) seen.add(subject);
    }
    return h(
      "li",
      {},
      h(
        "div",
        { class: "call" },
        isGame ? h("div", {}, ...words) : h("a", { href }, ...words),
        refusal,
      ),
      buttons,
      laterButton(later),
    );
  }

  function draw() {
    if (signal.aborted) return;
    const unfinished = games.unfinished();
    const opened = unfinished.find(({ id }) => id === subjectOf());
    ring(unfinished.filter((game) => isNew(game) && hasJustStarted(game)));
    if (opened?.status === "active" && !document.hidden) seen.add(opened);
    if (!document.hidden) markRead(subjectOf());
    const wanted = unfinished
      .filter(isWanted)
      .sort((one, other) => (deadlineOf(one) ?? Infinity) - (deadlineOf(other) ?? Infinity) || 0);
    const awaited = wanted.find((game) => isNew(game) && hasJustStarted(game) && isAwaited(game));
    if (awaited) return void (location.hash = `/games/${awaited.id}`);

    const urgent = wanted.filter((game) => isNew(game) || isOwnTurn(game));
    // A projector shows the wall to a whole room, so only a game may interrupt it.
    const isWall = Boolean(document.querySelector(".wall"));
    const asked = isWall
      ? []
      : [...challenges.values()].filter(({ id }) => id !== subjectOf() && !putOff.has(id));
    const [first, ...rest] = [
      ...urgent,
      ...asked.filter(({ to }) => to),
      ...(isWall ? [] : unreadGames()),
      ...wanted.filter((game) => !urgent.includes(game)),
      ...asked.filter(({ to }) => !to),
    ];
    const game = first && "seats" in first ? first : null;
    const pressing = urgent.at(0) ?? (opened && isNew(opened) ? opened : null);
    setTitleAlert(
      pressing ? `● ${headlineOf(pressing, isNew(pressing) && hasJustStarted(pressing))}` : "",
    );
    write(timeLeft, game && timeLeftOf(game) ? `${timeLeftOf(game)} · ` : "");
    write(others, rest.length > 0 ? `+${rest.length}` : "");
    const key = first ? `${first.id} ${game && headlineOf(game, isNew(game))}` : "";
    if (key === shown.key) return;
    shown = { key, isGame: Boolean(game) };
    ignoreEarlyTaps(fill(find("#inbox"), first && h("ul", {}, noticeOf(first))));
  }

  /** @param {News} news */
  function onData({ type, game, challenge }) {
    if (type === "message") findUnread(signal);
    if (challenge?.status === "open" && (challenge.to ?? challenge.from) === account) {
      challenges.set(challenge.id, challenge);
    } else if (challenge) challenges.delete(challenge.id);
    if (game && type === "game_started") started.add(game.id);
    if (game) games.hear(game);
    draw();
    dispatchEvent(new Event("own-news"));
  }

  function onOpen() {
    refreshLogin().catch(() => {});
    // A new stream begins with the open challenges.
    challenges.clear();
    games.outdate();
    findUnread(signal);
    dispatchEvent(new Event("own-news"));
  }

  /** @param {HashChangeEvent} event */
  function onNavigation({ oldURL }) {
    const left = subjectOf(oldURL);
    if (left && left !== subjectOf() && oldURL.includes("#/games/")) games.forget(left);
    draw();
  }

  const allow = notifyButton({ class: "link" });
  find("footer").prepend(allow);
  const timer = setInterval(draw, TICK_MS);
  signal.addEventListener("abort", () => {
    clearInterval(timer);
    allow.remove();
    setTitleAlert("");
    ring([]);
  });
  addEventListener("hashchange", onNavigation, { signal });
  followNews("/me/events", { bearer: login()?.token, onOpen, onData }, signal);
}
