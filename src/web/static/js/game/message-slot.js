/** @import { LiveGame } from "./live-game.js" */
import { login } from "../storage.js";
import { h } from "../ui/dom.js";

/**
 * The place of the messages, whose code is loaded only once there is someone to write to.
 * @param {LiveGame} live
 * @param {AbortSignal} signal
 */
export function messageSlot(live, signal) {
  const element = h("div", { hidden: true });
  let isLoading = false;
  function show() {
    const { game, held } = live;
    const isAbsent = Object.values(game.seats).some(
      (seat) => seat.open || seat.reserved || seat.bot,
    );
    const mayRead = held.length === 1 || (held.length === 0 && login()?.admin);
    if (isLoading || isAbsent || !mayRead) return;
    isLoading = true;
    import("./messages.js").then(
      ({ showMessages }) => showMessages(element, live, signal),
      () => (isLoading = false),
    );
  }
  return { element, show };
}
