/** @import { Rematch } from "../types.js" */
/** @import { LiveGame } from "./live-game.js" */
import { backoffMs, json, pause, persist, secret } from "../api/http.js";
import { awaited } from "../api/lobby.js";
import { deliver } from "../api/unsent.js";
import { addRecentGame, keepTokens, tokenFor, tokensOf } from "../storage.js";
import { fill, h, ignoreEarlyTaps, notice, redraw, write } from "../ui/dom.js";
import { actionButton } from "../ui/fields.js";
import { opponentOf, playerName } from "../ui/words.js";
import { joinRequest } from "./live-game.js";
import { isCalledOff } from "./narration.js";

/**
 * The button that asks for a rematch, the open offer of one, and what became of the last.
 * @param {LiveGame} live A finished game, or an offer that was called off.
 * @param {() => void} onChange
 * @param {AbortSignal} signal
 */
export function rematchPanel(live, onChange, signal) {
  const refusal = notice();
  const offer = h("div", { class: "offer", role: "status" });
  const tokens = () => live.held.map((side) => tokenFor(live.game, side));
  /** @type {Rematch | null} */
  let latest = null;
  let isListening = false;

  /** @type {(next: Rematch, side: string) => string} Sides change after a game, but not between its offers. */
  const sideIn = (next, side) => (next.rematch.of === live.game.id ? opponentOf(next, side) : side);

  /** @param {Rematch} next */
  const isOwn = (next) => next.rematch.by === sideIn(next, live.held[0]);

  const opponent = () => playerName(live.game, opponentOf(live.game, live.held[0]));

  /** @param {Rematch} next A guest's tokens act there too. */
  function carrySeats(next) {
    const held = Object.entries(tokensOf(live.game.id));
    if (held.length === 0) return;
    keepTokens(
      next.id,
      Object.fromEntries(held.map(([side, token]) => [sideIn(next, side), token])),
    );
    addRecentGame(next.id);
  }

  /** @param {Rematch} next */
  function goTo(next) {
    carrySeats(next);
    if (!signal.aborted) location.hash = `/games/${next.id}`;
  }

  /** @type {(label: string, work: () => Promise<unknown>, isPrimary?: boolean) => HTMLButtonElement} */
  const button = (label, work, isPrimary) =>
    actionButton(label, refusal, work, { class: isPrimary && "primary" });

  /** Offers a rematch, or agrees to one that is on offer. */
  async function playAgain() {
    let next;
    for (const bearer of tokens()) {
      const call = { body: {}, bearer, idempotencyKey: secret() };
      next = await persist(() => json(`/games/${live.game.id}/rematch`, call), signal);
    }
    goTo(next);
  }

  /** @param {Rematch} next */
  function banner(next) {
    const callOff = () => json(`/games/${next.id}/abort`, { body: {}, bearer: tokens()[0] });
    if (isOwn(next))
      return [h("strong", {}, "You offered a rematch."), button("Withdraw", callOff)];
    // Joining, unlike asking, makes no new offer if this one has just been withdrawn.
    const accept = () =>
      deliver(joinRequest(next, sideIn(next, live.held[0]), "")).then(() => goTo(next));
    return [
      h("strong", {}, h("bdi", {}, opponent()), " offers a rematch."),
      h("div", { class: "row" }, button("Accept", accept, true), button("Decline", callOff)),
    ];
  }

  /** @param {Rematch} next */
  function adopt(next) {
    const { status, revision } = next.rematch;
    const wasOwnOffer = latest?.rematch.status === "offered" && isOwn(latest);
    latest = next;
    if (status === "accepted" && wasOwnOffer) goTo(next);
    if (status === "offered") carrySeats(next);
    offer.dataset.rematch = next.id;
    fill(refusal);
    redraw(offer, revision, () => (status === "offered" ? banner(next) : []));
    ignoreEarlyTaps(offer);
    onChange();
  }

  async function listen() {
    for (let failures = 0; !signal.aborted && latest?.rematch.status !== "accepted";) {
      const after = latest?.rematch.revision ?? 0;
      /** @type {Rematch | null} */
      const next = document.hidden
        ? null
        : await awaited(`/games/${live.game.id}/rematch`, signal, { after }).catch(() => null);
      if (next && next.rematch.revision > after) adopt(next);
      else await pause(backoffMs(failures++), signal);
    }
  }

  /** What became of the last offer, if it was called off. */
  function note() {
    if (!latest || live.held.length !== 1) return "";
    const [asker, asked] = isOwn(latest) ? ["You", opponent()] : [opponent(), "You"];
    const notes = {
      declined: `${asked} declined the rematch.`,
      withdrawn: `${asker} withdrew the offer of a rematch.`,
      expired: "The offer of a rematch has expired.",
    };
    return new Map(Object.entries(notes)).get(latest.rematch.status) ?? "";
  }

  const again = button("Play again", playAgain);

  function show() {
    const { game, held } = live;
    write(again, isCalledOff(game) ? "Offer again" : "Play again");
    const other = held.length === 1 && game.seats[opponentOf(game, held[0])];
    if (isListening || !game.outcome || game.tournament || !other || other.bot || other.open)
      return;
    isListening = true;
    listen();
  }

  return { again, offer, refusal, note, show };
}
