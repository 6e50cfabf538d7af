/** @import { LiveGame } from "./live-game.js" */

const LOOK_AT_RESULT_MS = 5000;

/**
 * When an entrant's game ends, takes them back to its tournament shortly, unless they do something
 * else first. The timer ends with this game's screen, so it can never act on the next one.
 * @param {LiveGame} live
 * @param {HTMLElement} screen From there the entrant is also taken to their next game.
 * @param {AbortSignal} signal
 */
export function returnToTournament(live, screen, signal) {
  const { id, tournament, outcome } = live.game;
  if (!tournament || outcome || live.held.length === 0) return;

  function onEnd() {
    screen.dataset.awaits = tournament ?? "";
    const timer = setTimeout(() => {
      // The address changes a moment before the screen is told of it.
      if (location.hash.includes(id)) location.hash = `/tournaments/${tournament}`;
    }, LOOK_AT_RESULT_MS);
    const stay = () => clearTimeout(timer);
    for (const type of ["pointerdown", "keydown"]) addEventListener(type, stay, { signal });
    signal.addEventListener("abort", stay);
  }
  live.untilOver.addEventListener("abort", onEnd, { signal });
}
