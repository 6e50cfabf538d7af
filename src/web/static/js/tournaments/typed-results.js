// Results typed for games over the board. Each is kept in this browser from its first key until the
// server has it. They are sent one at a time, so a later entry for a board never arrives first.

/** @import { Tournament } from "../types.js" */
import { backoffMs, hasCode, isTransient, pause, sentenceOf } from "../api/http.js";
import { setResult } from "../api/tournaments.js";
import { untilSignOut } from "../session.js";
import { recall, remember } from "../storage.js";
import { readResult } from "./result-text.js";

/** @typedef {{id: string, round: number, board: number}} Board */
/** @typedef {Board & {text: string, isEntered: boolean, refusal?: string}} Typed */

/** Sends `progress` after each try, with the tournament as its detail if the server answered with it. */
export const sender = new EventTarget();
let isSending = false;
let failures = 0;

/** @returns {Typed[]} */
const stored = () => recall("results", []);

/** @type {(one: Board, other: Board) => boolean} */
const isSameBoard = (one, other) =>
  one.id === other.id && one.round === other.round && one.board === other.board;

/** @param {string} id */
export const typedIn = (id) => stored().filter((typed) => typed.id === id);

/** @param {Board} board */
export const typedFor = (board) => stored().find((typed) => isSameBoard(typed, board));

/** @type {(board: Board, typed: Omit<Typed, keyof Board> | null) => void} Null forgets it. */
export function keepTyped({ id, round, board }, typed) {
  const others = stored().filter((other) => !isSameBoard(other, { id, round, board }));
  remember("results", typed ? [...others, { id, round, board, ...typed }] : others);
  if (typed?.isEntered) sendResults();
}

export const isCutOff = () => failures > 0;

/**
 * @param {Typed} typed
 * @param {AbortSignal} signal
 * @returns {Promise<Tournament | null>}
 */
async function sendOne(typed, signal) {
  const isUnchanged = () => !signal.aborted && typedFor(typed)?.text === typed.text;
  try {
    const tournament = await setResult(typed.id, typed, readResult(typed.text) ?? null);
    failures = 0;
    if (isUnchanged()) keepTyped(typed, null);
    return tournament;
  } catch (error) {
    failures = isTransient(error) || hasCode(error, "rate_limited") ? failures + 1 : 0;
    if (!failures && isUnchanged()) {
      const refused = { text: typed.text, isEntered: false, refusal: sentenceOf(error) };
      keepTyped(typed, hasCode(error, "not_found") ? null : refused);
    }
    return null;
  }
}

/** Goes on whichever screen is open, until all are answered. */
export async function sendResults() {
  if (isSending) return;
  isSending = true;
  for (let typed; (typed = stored().find(({ isEntered }) => isEntered));) {
    const signal = untilSignOut();
    const detail = await sendOne(typed, signal);
    sender.dispatchEvent(new CustomEvent("progress", { detail }));
    if (failures) await pause(backoffMs(failures), signal);
  }
  [isSending, failures] = [false, 0];
}

/** @param {string} id Waits for what is on its way, unless the server cannot be reached. */
export async function unsavedAfterSending(id) {
  while (typedIn(id).some(({ isEntered }) => isEntered)) {
    sendResults();
    await new Promise((resolve) => sender.addEventListener("progress", resolve, { once: true }));
    if (isCutOff()) break;
  }
  return typedIn(id);
}
