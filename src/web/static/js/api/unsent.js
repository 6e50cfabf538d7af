// Requests that must not be lost. Each is stored before it is sent, and repeated under one key until
// it is answered: also after a reload, and whichever screen is open. Signing out gives them up.

/** @import { Game } from "../types.js" */
import { untilSignOut } from "../session.js";
import { addRecentGame, keepTokens, recall, remember } from "../storage.js";
import { json, persist, sentenceOf } from "./http.js";

/**
 * @typedef {object} Unsent
 * @property {string} key
 * @property {string} path
 * @property {object} body
 * @property {string} [bearer]
 * @property {string} about A game's id, or what a new game was made from.
 * @property {{action: string, move?: string}} intent
 */

/** @type {Map<string, {answer: Promise<Game>, onFailure?: () => void}>} */
const underWay = new Map();

/** @returns {Unsent[]} */
const stored = () => recall("unsent", []);

export const hasUnsent = () => stored().length > 0;

/** @param {string} about */
export const unsentFor = (about) => stored().find((request) => request.about === about);

/** @param {Unsent} request */
async function carryOut({ key, path, body, bearer, intent }) {
  const call = () => json(path, { body, bearer, idempotencyKey: key });
  const signal = untilSignOut();
  try {
    const game = await persist(call, signal, () => underWay.get(key)?.onFailure?.());
    // A seat is this browser's only once the server has said so.
    if (Object.keys(game.tokens ?? {}).length > 0) {
      keepTokens(game.id, game.tokens);
      addRecentGame(game.id);
    }
    return game;
  } catch (error) {
    if (intent.move && !signal.aborted)
      remember("refused", { path, sentence: `Your move was not played. ${sentenceOf(error)}` });
    throw error;
  } finally {
    underWay.delete(key);
    if (!signal.aborted)
      remember(
        "unsent",
        stored().filter((request) => request.key !== key),
      );
  }
}

/**
 * @param {Unsent} request
 * @param {() => void} [onFailure] Called after each try that gets no answer.
 * @returns {Promise<Game>}
 */
export function deliver(request, onFailure) {
  remember("unsent", [...stored().filter(({ key }) => key !== request.key), request]);
  const answer = underWay.get(request.key)?.answer ?? carryOut(request);
  underWay.set(request.key, { answer, onFailure });
  return answer;
}

/** Sends what an earlier visit left unanswered. */
export function resumeDeliveries() {
  for (const request of stored()) deliver(request).catch(() => {});
}

/** @param {string} id Gives, once, why the last move in that game was refused. */
export function takeRefusal(id) {
  const { path, sentence } = recall("refused", { path: "", sentence: "" });
  if (!path.includes(id)) return "";
  remember("refused", null);
  return sentence;
}
