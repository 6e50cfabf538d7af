// Requests that must not be lost. Each is stored before it is sent, and repeated under one key until
// it is answered: also after a reload, and whichever screen is open. Signing out gives them up.

/** @import { Game } from "../types.js" */
import { untilSignOut } from "../session.js";
import { addRecentGame, keepTokens, recall, remember } from "../storage.js";
import { hasCode, json, persist, sentenceOf, unreachable } from "./http.js";

/** @typedef {{action: string, move?: string}} Intent */

/**
 * @typedef {object} Unsent
 * @property {string} key
 * @property {string} path
 * @property {object} body
 * @property {string} [bearer]
 * @property {string} about A game's id, or what a new game was made from.
 * @property {Intent} intent
 * @property {ReturnType<typeof guardFor>} [guard] The state of the game that it is meant for.
 */

/** @type {Record<string, string>} */
const ACTION_NAMES = {
  moves: "move",
  resign: "resignation",
  "draw/offer": "draw offer",
  "draw/claim": "draw claim",
};

/** @param {Intent} intent Gives the words that follow "your". */
export const intentName = ({ action }) =>
  ACTION_NAMES[action] ?? (/accept|decline/.test(action) ? "answer" : "request");

/** @param {Game} game */
export const guardFor = ({ version, ply, position, offer }) => ({
  version,
  state: JSON.stringify([ply, position, offer]),
});

/** @type {Map<string, {answer: Promise<Game>, onFailure?: () => void}>} */
const underWay = new Map();

/** @returns {Unsent[]} */
const stored = () => recall("unsent", []);

export const hasUnsent = () => stored().length > 0;

/** @param {string} about Gives its requests, in the order that they were made. */
export const unsentFor = (about) => stored().filter((request) => request.about === about);

/**
 * @param {Unsent} request
 * @returns {Promise<Game>}
 */
async function sendOnce(request) {
  const { key, path, body, bearer, about, guard } = request;
  const query = guard ? `?expected_version=${guard.version}` : "";
  try {
    return await json(path + query, { body, bearer, idempotencyKey: key });
  } catch (error) {
    if (!guard || !hasCode(error, "stale_version")) throw error;
    // A change to the clocks makes a new version too, and is no reason to give up.
    const now = guardFor(await json(`/games/${about}`));
    if (now.state !== guard.state || now.version === guard.version) throw error;
    return sendOnce({ ...request, guard: now });
  }
}

/**
 * @param {Unsent} request
 * @param {Promise<Game> | undefined} earlier The answer to the request that it waits behind.
 */
async function carryOut(request, earlier) {
  const { key, path, about, intent } = request;
  const signal = untilSignOut();
  /** @type {(Game & {tokens?: Record<string, string>}) | undefined} */
  let game;
  try {
    await earlier?.catch(() => {});
    if (signal.aborted) unreachable();
    const latest = stored().find((each) => each.key === key) ?? request;
    game = await persist(
      () => sendOnce(latest),
      signal,
      () => underWay.get(key)?.onFailure?.(),
    );
    // A seat is this browser's only once the server has said so.
    if (Object.keys(game.tokens ?? {}).length > 0) {
      keepTokens(game.id, game.tokens ?? {});
      addRecentGame(game.id);
    }
    return game;
  } catch (error) {
    if (intent.action !== "create" && !signal.aborted) {
      const sentence = `Your ${intentName(intent)} was not ${intent.move ? "played" : "accepted"}.`;
      remember("refused", { path, sentence: `${sentence} ${sentenceOf(error)}` });
    }
    throw error;
  } finally {
    underWay.delete(key);
    // Whatever waited behind this request was meant for the game as this one leaves it.
    const guard = game && guardFor(game);
    const rest = stored()
      .filter((each) => each.key !== key)
      .map((each) =>
        guard && each.about === about && each.guard && each.guard.version < guard.version
          ? { ...each, guard }
          : each,
      );
    if (!signal.aborted) remember("unsent", rest);
  }
}

/**
 * Sends a request, after any earlier ones about the same game.
 * @param {Unsent} request
 * @param {() => void} [onFailure] Called after each try that gets no answer.
 * @returns {Promise<Game>}
 */
export function deliver(request, onFailure) {
  const { key, about } = request;
  if (!stored().some((each) => each.key === key)) remember("unsent", [...stored(), request]);
  const queue = unsentFor(about);
  const before = queue[queue.findIndex((each) => each.key === key) - 1];
  const answer =
    underWay.get(key)?.answer ??
    carryOut(request, before && (underWay.get(before.key)?.answer ?? deliver(before)));
  underWay.set(key, { answer, onFailure });
  return answer;
}

/** Sends what an earlier visit left unanswered. */
export function resumeDeliveries() {
  for (const request of stored()) deliver(request).catch(() => {});
}

/** @param {string} id Gives, once, why the last request in that game was refused. */
export function takeRefusal(id) {
  const { path, sentence } = recall("refused", { path: "", sentence: "" });
  if (!path.includes(id)) return "";
  remember("refused", null);
  return sentence;
}
