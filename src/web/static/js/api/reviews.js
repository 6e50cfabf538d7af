/** @import { Insights, MistakeList, Query, Review, ReviewCounts, Verdict } from "../types.js" */
import { hasCode, json, pause, persist } from "./http.js";
import { asAccount, read, search } from "./routes.js";

// A browser allows six connections to a host, so a hidden tab holds none, and asks this often.
const SLOW_POLL_MS = 5000;

/** @type {(id: string, wait_ms?: number) => Promise<Review>} */
export const getReview = (id, wait_ms = 0) =>
  json(`/games/${id}/review${wait_ms ? `?wait_ms=${wait_ms}` : ""}`, asAccount());

/** @type {(id: string) => Promise<Review>} Also for one that failed, or that has no explanations. */
export const startReview = (id) => json(`/games/${id}/review`, { body: {}, ...asAccount() });

/** @type {(id: string, ply: number, move: string) => Promise<Verdict>} */
export const tryMove = (id, ply, move) =>
  json(`/games/${id}/moves/${ply}/try`, { body: { move }, ...asAccount() });

/** @type {(query: Query, wait_ms?: number) => Promise<ReviewCounts>} */
export const countReviews = (query, wait_ms = 0) =>
  search("reviews", { ...query, ...(wait_ms && { wait_ms: String(wait_ms) }) }).then(read);

/** @type {(query: Query) => Promise<ReviewCounts>} */
export const startReviews = (query) => search("reviews", query, { method: "POST" }).then(read);

/** @param {Query} query */
export const cancelReviews = (query) => search("reviews", query, { method: "DELETE" });

/** @type {(query: Query) => Promise<MistakeList>} */
export const listMistakes = (query) => search("mistakes", query).then(read);

/** @type {(query: Query) => Promise<Insights>} */
export const getInsights = (query) => search("insights", query).then(read);

/**
 * The next word on work in the background. It outlasts a lost connection and the rate limit.
 * @template T
 * @param {(wait_ms: number) => Promise<T>} ask The server answers once the work is done, or with how far it has come.
 * @param {number} wait_ms
 * @param {AbortSignal} signal
 * @param {() => void} onFailure
 * @returns {Promise<T>}
 */
export async function progressOf(ask, wait_ms, signal, onFailure) {
  if (document.hidden) await pause(SLOW_POLL_MS, signal);
  try {
    return await persist(() => ask(document.hidden ? 0 : wait_ms), signal, onFailure);
  } catch (error) {
    if (!hasCode(error, "rate_limited") || signal.aborted) throw error;
    await pause(SLOW_POLL_MS, signal);
    return progressOf(ask, wait_ms, signal, onFailure);
  }
}
