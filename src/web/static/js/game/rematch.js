/** @import { Game } from "../types.js" */
/** @import { LiveGame } from "./live-game.js" */
import { backoffMs, json, pause, persist } from "../api/http.js";
import { awaited } from "../api/lobby.js";
import { addRecentGame, keepTokens, tokenFor, tokensOf } from "../storage.js";
import { fill, h, notice } from "../ui/dom.js";
import { actionButton } from "../ui/fields.js";
import { opponentOf, playerName } from "../ui/words.js";

/**
 * Asks for a game's rematch, or agrees to it, and goes there.
 * @param {string} id
 * @param {(string | undefined)[]} tokens Of the seats that this browser holds.
 * @param {AbortSignal} signal
 * @returns {Promise<Game>}
 */
async function agree(id, tokens, signal) {
  let next;
  for (const bearer of tokens)
    next = await persist(() => json(`/games/${id}/rematch`, { body: {}, bearer }), signal);
  return next;
}

/**
 * The button that asks for a rematch, and the other player's offer of one.
 * @param {LiveGame} live
 * @param {AbortSignal} signal
 */
export function rematchPanel(live, signal) {
  const refusal = notice();
  const offer = h("div", { class: "offer", role: "status" });
  const tokens = () => live.held.map((side) => tokenFor(live.game, side));
  let isListening = false;

  /** @param {Game} next A guest's tokens act there too, on the other sides. */
  function carrySeats(next) {
    const held = Object.entries(tokensOf(live.game.id));
    keepTokens(
      next.id,
      Object.fromEntries(held.map(([side, token]) => [opponentOf(next, side), token])),
    );
    if (held.length > 0) addRecentGame(next.id);
  }

  /** @type {(label: string, work: () => Promise<unknown>, isPrimary?: boolean) => HTMLButtonElement} */
  const button = (label, work, isPrimary) =>
    actionButton(label, refusal, work, { class: isPrimary && "primary" });

  async function playAgain() {
    const next = await agree(live.game.id, tokens(), signal);
    carrySeats(next);
    if (next.outcome?.reason === "aborted")
      fill(offer, h("strong", {}, "The rematch was called off."));
    else location.hash = `/games/${next.id}`;
  }

  /** @param {Game} next */
  function showOffer(next) {
    const side = opponentOf(next, live.held[0]);
    if (next.outcome || !next.seats[side].reserved) return;
    carrySeats(next);
    const decline = () =>
      json(`/games/${next.id}/abort`, { body: {}, bearer: tokens()[0] }).finally(() => fill(offer));
    fill(
      offer,
      h("strong", {}, h("bdi", {}, playerName(live.game, side)), " offers a rematch."),
      h("div", { class: "row" }, button("Accept", playAgain, true), button("Decline", decline)),
    );
  }

  async function listen() {
    for (let tries = 0; !signal.aborted; tries++) {
      const next = document.hidden
        ? null
        : await awaited(`/games/${live.game.id}/rematch`, signal).catch(() => null);
      if (next) return showOffer(next);
      await pause(backoffMs(tries), signal);
    }
  }

  function show() {
    const { game, held } = live;
    const other = held.length === 1 && game.seats[opponentOf(game, held[0])];
    if (isListening || !game.outcome || game.tournament || !other || other.bot || other.open)
      return;
    isListening = true;
    listen();
  }

  const again = button("Play again", playAgain);
  return { again, offer, refusal, show };
}
