/** @import { LiveGame } from "../game/live-game.js" */
import { serverNow } from "../api/http.js";
import { LOW_MS } from "../ui/clock-face.js";
import { playSound } from "../ui/sound.js";

const TICK_MS = 200;

/**
 * Sounds what happens in a game from now on.
 * @param {LiveGame} live
 * @param {AbortSignal} signal
 * @returns {() => void} To call after each change.
 */
export function gameSounds(live, signal) {
  let before = live.game;

  /** @param {string} side */
  function timeLeft(side) {
    const { clock, turn } = live.game;
    const isRunning = turn === side && clock?.deadline && live.played.length >= 2;
    if (isRunning) return Date.parse(clock.deadline ?? "") - serverNow();
    return clock?.remaining_ms[side] ?? Infinity;
  }

  const warned = new Set(Object.keys(before.seats).filter((side) => timeLeft(side) <= LOW_MS));
  function warnOfLowTime() {
    const side = live.held.find((each) => each === live.game.turn);
    if (!side || !live.game.clock) return;
    const left = timeLeft(side);
    // An increment that lifts the clock just over the line brings no second warning.
    if (left > 2 * LOW_MS) warned.delete(side);
    if (left > LOW_MS || warned.has(side)) return;
    warned.add(side);
    playSound("low");
  }
  const timer = setInterval(warnOfLowTime, TICK_MS);
  signal.addEventListener("abort", () => clearInterval(timer));

  return () => {
    const { game } = live;
    if (game.ply > before.ply)
      playSound(game.last_move?.notation.includes("x") ? "capture" : "move");
    if (game.outcome && !before.outcome) playSound("end");
    before = game;
  };
}
