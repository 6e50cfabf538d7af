/** @import { LiveGame } from "./live-game.js" */
import { ask, buttons, during } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { hasOpenSeat } from "../ui/game-list.js";
import { opponentOf, titled } from "../ui/words.js";

/**
 * The seat that a button acts for. With both on one device, it is the side to move.
 * @param {LiveGame} live
 */
const actor = ({ game, held }) => held.find((side) => side === game.turn) ?? held[0];

/** @param {LiveGame} live */
async function resign(live) {
  const side = actor(live);
  const warning = h("p", {}, `${titled(opponentOf(live.game, side))} will win the game.`);
  const confirm = h("button", { class: "danger", value: "resign" }, "Resign");
  const question = () => ask("Resign?", warning, buttons("Keep playing", confirm));
  if (await during(live.untilOver, question)) live.act(side, "resign");
}

/** @param {LiveGame} live */
async function takeBack(live) {
  if (live.held.length === 1) return live.act(live.held[0], "takeback/offer");
  // On one device there is nobody to ask.
  const accepter = actor(live);
  const isOffered = await live.act(opponentOf(live.game, accepter), "takeback/offer");
  return isOffered && live.act(accepter, "takeback/accept");
}

/**
 * The second click of a double click may land on a button that has just taken the first one's place.
 * @param {() => unknown} act
 */
const onSingleClick = (act) => (/** @type {Event} */ event) => {
  const isEcho = event instanceof UIEvent && event.detail > 1;
  return isEcho || act();
};

let lastAnswerAt = -Infinity;
// A double tap is not always reported as one.
const DOUBLE_TAP_MS = 500;

/**
 * The buttons that this browser's seats can use now.
 * @param {LiveGame} live
 * @param {HTMLElement} again The one for a rematch.
 * @returns {HTMLElement[]}
 */
export function actions(live, again) {
  const { game, held, played } = live;
  if (game.tournament && (game.outcome || held.length === 0)) {
    const href = `#/tournaments/${game.tournament}`;
    return [
      h("a", { class: held.length ? "button primary" : "button", href }, "To the tournament"),
    ];
  }
  if (held.length === 0) return [];
  const home = h("a", { class: "button", href: "#/" }, "New game");
  if (game.outcome) return hasOpenSeat(game) ? [home] : [again, home];
  /** @type {(label: string, act: () => unknown, more?: import("../ui/dom.js").Attributes) => HTMLElement} */
  const button = (label, act, more) => h("button", { onclick: onSingleClick(act), ...more }, label);
  const abort = () =>
    performance.now() - lastAnswerAt > DOUBLE_TAP_MS && live.act(actor(live), "abort");
  const reserved = held.find((side) => game.seats[side].reserved);
  if (reserved) {
    return [
      button("Accept the rematch", () => live.join(reserved, ""), { class: "primary" }),
      button("Decline", abort),
    ];
  }
  if (!game.turn) return [button(hasOpenSeat(game) ? "Abort" : "Withdraw the offer", abort)];
  const hasOffer = game.offer !== null;
  const hasMoved = played.some(({ side }) => held.includes(side));
  const isEarly = played.length < 2;
  return [
    ...(game.rated || game.tournament
      ? []
      : [button("Take back", () => takeBack(live), { disabled: hasOffer || !hasMoved })]),
    game.details.claimable_draw && held.includes(game.turn)
      ? button("Claim draw", () => live.act(actor(live), "draw/claim"), { class: "primary" })
      : button("Offer draw", () => live.act(actor(live), "draw/offer"), {
          disabled: hasOffer || (game.rated && isEarly),
        }),
    isEarly && !game.tournament ? button("Abort", abort) : button("Resign", () => resign(live)),
  ];
}

/** @param {LiveGame} live */
export function offerBanner(live) {
  const { game, held } = live;
  if (!game.offer) return [];
  const { type, by } = game.offer;
  const asked = opponentOf(game, by);
  /** @type {(label: string, side: string, answer: string) => Node} */
  const button = (label, side, answer) =>
    h(
      "button",
      {
        class: answer === "accept" && "primary",
        onclick: onSingleClick(() => {
          lastAnswerAt = performance.now();
          live.act(side, `${type}/${answer}`);
        }),
      },
      label,
    );
  if (held.includes(by) && !held.includes(asked)) {
    const sentence = type === "draw" ? "You offered a draw." : "You asked to take back.";
    return [h("strong", {}, sentence), button("Withdraw", by, "decline")];
  }
  return [
    h("strong", {}, `${titled(by)} ${type === "draw" ? "offers a draw" : "asks to take back"}.`),
    held.includes(asked) &&
      h(
        "div",
        { class: "row" },
        button("Accept", asked, "accept"),
        button("Decline", asked, "decline"),
      ),
  ];
}
