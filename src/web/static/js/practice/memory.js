// Which mistakes this browser has practised: `due` until one is solved without help, then `done`.

/** @import { Mistake } from "../types.js" */
import { recall, remember } from "../storage.js";

const MOST_KEPT = 5000;

/** @param {{game: string, ply: number}} mistake */
export const keyOf = ({ game, ply }) => `${game}:${ply}`;

/** @returns {Map<string, string>} By `keyOf`, the latest last. */
export const practised = () => new Map(recall("practice", []));

/** @type {(mistakes: {game: string, ply: number}[], state: "due" | "done") => void} */
export function note(mistakes, state) {
  const all = practised();
  for (const key of mistakes.map(keyOf)) {
    all.delete(key);
    all.set(key, state);
  }
  remember("practice", [...all].slice(-MOST_KEPT));
}

/** @param {Mistake[]} mistakes They count as new again. */
export function forget(mistakes) {
  const all = practised();
  for (const key of mistakes.map(keyOf)) all.delete(key);
  remember("practice", [...all]);
}
