/** @import { LiveGame } from "./live-game.js" */
import { announce, h, notice, redraw, write } from "../ui/dom.js";
import { hasOpenSeat } from "../ui/game-list.js";
import { gameName } from "../ui/words.js";
import { actions, offerBanner } from "./actions.js";
import { invitation } from "./invitation.js";
import { headline, news, spokenMove, subline } from "./narration.js";
import { rematchPanel } from "./rematch.js";

const OFFLINE = "Connection lost. Reconnecting…";
const UNSENT =
  "Connection lost. Your move is not sent yet. It is kept, and goes as soon as it can.";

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
  const rematch = rematchPanel(live, signal);
  const detail = h("p", { class: "muted" });
  const connection = h("p", { class: "notice warning", role: "status" });
  const refusal = notice();
  const offer = h("div", { class: "offer", role: "status" });
  const back = h("button", { onclick: catchUp }, "Back to the game");
  const lookingBack = h("div", { class: "offer" }, h("strong", {}, "An earlier position"), back);
  const controls = h("div", { class: "stack" });
  const kind = h("p", { class: "eyebrow" });
  const heading = h("header", {}, kind, title, detail);
  const element = h(
    "section",
    { class: "card stack status" },
    heading,
    h(
      "div",
      { class: "stack alerts" },
      connection,
      refusal,
      rematch.refusal,
      lookingBack,
      offer,
      rematch.offer,
    ),
    controls,
  );
  let before = live.game;
  let latestNews = "";

  function tell() {
    const { game } = live;
    latestNews = news(before, live);
    const move = game.ply > before.ply && game.last_move && spokenMove(game, game.last_move);
    const hasMovedOn = game.ply !== before.ply || game.status !== before.status;
    const sentences = [move, latestNews, hasMovedOn && `${headline(live)}. ${subline(game)}`];
    announce(sentences.filter(Boolean).join(" ").trim());
    before = game;
  }

  /** @param {boolean} isLookingBack Whether the board is behind a game that is still going on. */
  function show(isLookingBack) {
    lookingBack.hidden = !isLookingBack;
    const { game, held, isConnected, isDeleted } = live;
    const hadFocus = element.contains(document.activeElement);
    if (game !== before) tell();
    write(
      kind,
      [game.tournament && `Round ${game.tags.Round}`, gameName(game), game.opening?.name]
        .filter(Boolean)
        .join(" · "),
    );
    write(title, headline(live));
    write(detail, `${latestNews} ${subline(game)}`.trim());
    write(connection, isConnected || isDeleted ? "" : live.pending?.move ? UNSENT : OFFLINE);
    write(refusal, live.refusal);
    redraw(offer, [game.offer, held], () => offerBanner(live));

    const available = actions(live, rematch.again);
    const isWaiting = game.status === "waiting" && !isDeleted;
    redraw(controls, [isWaiting && game.seats, held, available.map(stateOf)], () => [
      isWaiting && hasOpenSeat(game) && invitation(live),
      available.length > 0 && h("div", { class: "row actions" }, ...available),
    ]);
    rematch.show();
    // The button that had the focus may have gone with what it did.
    if (hadFocus && document.activeElement === document.body) title.focus({ preventScroll: true });
  }

  return { element, show };
}
