/** @import { NewGame } from "../types.js" */
/** @import { LiveGame } from "./live-game.js" */
import { startGame } from "../api/routes.js";
import { withKey } from "../ui/api-key.js";
import { ask, buttons } from "../ui/dialog.js";
import { h, notice } from "../ui/dom.js";
import { attempt } from "../ui/fields.js";
import { opponentOf, sidesOf, titled } from "../ui/words.js";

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
  if (await ask("Resign?", warning, buttons("Keep playing", confirm))) live.act(side, "resign");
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
 * @param {LiveGame} live
 * @returns {NewGame}
 */
function sameAgain({ game, held }) {
  const { kind, options, clock, unlisted, start_position } = game;
  const seats = sidesOf(game).map((side) => {
    const { name, bot } = game.seats[side];
    return [side, held.includes(side) ? { name } : bot ? { bot } : { open: true }];
  });
  const { initial_ms, increment_ms, per_move_ms } = clock ?? {};
  return {
    kind,
    options,
    position: options.chess960 ? null : start_position,
    seats: Object.fromEntries(seats),
    clock: clock && (per_move_ms ? { per_move_ms } : { initial_ms, increment_ms }),
    unlisted,
  };
}

/** @param {LiveGame} live */
function afterTheGame(live) {
  const refusal = notice();
  const again = h("button", {}, "Play again");
  again.addEventListener("click", () =>
    attempt(again, refusal, () => withKey(() => startGame(sameAgain(live)))),
  );
  return [again, h("a", { class: "button", href: "#/" }, "New game"), refusal];
}

/**
 * The buttons that this browser's seats can use now.
 * @param {LiveGame} live
 * @returns {HTMLElement[]}
 */
export function actions(live) {
  const { game, held, played } = live;
  if (held.length === 0) return [];
  if (game.outcome) return afterTheGame(live);
  /** @type {(label: string, onclick: () => unknown, disabled?: boolean) => HTMLElement} */
  const button = (label, onclick, disabled) => h("button", { onclick, disabled }, label);
  const abort = button("Abort", () => live.act(actor(live), "abort"));
  if (!game.turn) return [abort];
  const hasOffer = game.offer !== null;
  const hasMoved = played.some(({ side }) => held.includes(side));
  return [
    button("Take back", () => takeBack(live), hasOffer || !hasMoved),
    game.details.claimable_draw && held.includes(game.turn)
      ? h(
          "button",
          { class: "primary", onclick: () => live.act(actor(live), "draw/claim") },
          "Claim draw",
        )
      : button("Offer draw", () => live.act(actor(live), "draw/offer"), hasOffer),
    played.length < 2 ? abort : button("Resign", () => resign(live)),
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
        onclick: () => live.act(side, `${type}/${answer}`),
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
