/** @import { LiveGame } from "./live-game.js" */
import { intentName } from "../api/unsent.js";
import { announce, h, ignoreEarlyTaps, notice, redraw, write } from "../ui/dom.js";
import { hasOpenSeat } from "../ui/game-list.js";
import { gameName } from "../ui/words.js";
import { actions, offerBanner } from "./actions.js";
import { invitation } from "./invitation.js";
import { headline, isCalledOff, news, spokenMove, subline } from "./narration.js";
import { rematchPanel } from "./rematch.js";

/** @param {LiveGame} live */
function connectionNote({ isConnected, isDeleted, unanswered }) {
  if (isConnected || isDeleted) return "";
  const names = [...new Set(unanswered.map(intentName))];
  if (names.length === 0) return "Connection lost. Reconnecting…";
  return names.length === 1
    ? `Connection lost. Your ${names[0]} is not sent yet. It is kept, and goes as soon as it can.`
    : `Connection lost. Your ${names.join(" and ")} are not sent yet. They are kept, and go as soon as they can.`;
}

/** @param {Element} control */
const stateOf = (control) => [control.textContent, control.hasAttribute("disabled")];

/**
 * Where the game stands and what can be done about it, shown and said aloud.
 * @param {LiveGame} live
 * @param {() => void} catchUp Shows the present position.
 * @param {AbortSignal} signal
 */
export function statusPanel(live, catchUp, signal) {
  const title = h("h1", { tabindex: -1 });
  const rematch = rematchPanel(live, onRematch, signal);
  const detail = h("p", { class: "muted" });
  const connection = h("p", { class: "notice warning", role: "status" });
  const refusal = notice();
  const offer = h("div", { class: "offer", role: "status" });
  const back = h("button", { onclick: catchUp }, "Back to the game");
  const lookingBack = h(
    "div",
    { class: "offer looking-back" },
    h("strong", {}, "An earlier position"),
    back,
  );
  const controls = h("div", { class: "stack" });
  const kind = h("p", { class: "eyebrow" });
  const alerts = h(
    "div",
    { class: "alerts" },
    lookingBack,
    connection,
    refusal,
    rematch.refusal,
    offer,
    rematch.offer,
  );
  const element = h(
    "section",
    { class: "card stack status" },
    h("div", { class: "heading" }, h("header", {}, kind, title, detail), alerts),
    controls,
  );
  let before = live.game;
  let latestNews = "";

  function writeDetail() {
    const state = !isCalledOff(live.game) && subline(live.game);
    write(detail, [latestNews, state, rematch.note()].filter(Boolean).join(" "));
  }

  function onRematch() {
    writeDetail();
    if (rematch.note()) announce(rematch.note());
  }

  function tell() {
    const { game } = live;
    latestNews = news(before, live);
    const move = game.ply > before.ply && game.last_move && spokenMove(game, game.last_move);
    const hasMovedOn = game.ply !== before.ply || game.status !== before.status;
    const sentences = [move, latestNews, hasMovedOn && `${headline(live)}. ${subline(game)}`];
    announce(sentences.filter(Boolean).join(" ").trim());
    // An invitation that stood above the board is about to go, and the board takes its place.
    const isAbove = getComputedStyle(element).order === "-1";
    if (game.status !== before.status)
      ignoreEarlyTaps((isAbove && element.closest(".game")) || controls);
    before = game;
  }

  /** @param {boolean} isLookingBack Whether the board is behind a game that is still going on. */
  function show(isLookingBack) {
    lookingBack.hidden = !isLookingBack;
    const { game, held, isDeleted } = live;
    const hadFocus = element.contains(document.activeElement);
    if (game !== before) tell();
    write(
      kind,
      [game.tournament && `Round ${game.tags.Round}`, gameName(game), game.opening?.name]
        .filter(Boolean)
        .join(" · "),
    );
    write(title, headline(live));
    writeDetail();
    rematch.show();
    write(connection, connectionNote(live));
    write(refusal, live.refusal);
    redraw(offer, [game.offer, held], () => offerBanner(live));

    const available = actions(live, rematch.again);
    const isWaiting = game.status === "waiting" && !isDeleted;
    redraw(controls, [isWaiting && game.seats, held, available.map(stateOf)], () => [
      isWaiting && hasOpenSeat(game) && invitation(live),
      available.length > 0 && h("div", { class: "row actions" }, ...available),
    ]);
    // The button that had the focus may have gone with what it did.
    if (hadFocus && document.activeElement === document.body) title.focus({ preventScroll: true });
  }

  return { element, show };
}
