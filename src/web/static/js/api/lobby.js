/** @import { Account, Challenge, Game, Rating } from "../types.js" */
import { login, ownBearer } from "../storage.js";
import { isTransient, json, Problem, secret } from "./http.js";
import { keyed } from "./routes.js";

export const signed = () => ({ bearer: login()?.token });

const UNANSWERED =
  "The server cannot be reached. If your challenge arrived, it shows under “Open seats”. Sending it again makes no second one.";

/** The last challenge that got no answer. */
let unanswered = { request: "", key: "" };

/** @param {object} body Makes a challenge, and goes to wait for its answer. */
export async function challenge(body) {
  const request = JSON.stringify([body, login()?.name]);
  const key = unanswered.request === request ? unanswered.key : secret();
  unanswered = { request: "", key: "" };
  try {
    const { id, status } = await json("/challenges", { body, idempotencyKey: key, ...signed() });
    location.hash = `/${status === "accepted" ? "games" : "challenges"}/${id}`;
  } catch (error) {
    if (!isTransient(error)) throw error;
    unanswered = { request, key };
    throw new Problem(0, "unreachable", UNANSWERED);
  }
}

/** @returns {Promise<Challenge[]>} */
export const getChallenges = async () =>
  (await json("/challenges", { bearer: ownBearer() })).challenges;

/** @type {(id: string, verb: string) => Promise<Challenge | Game>} */
export const settle = (id, verb) => json(`/challenges/${id}/${verb}`, { body: {}, ...signed() });

/**
 * A read that the server holds back until there is something to see, or for under a minute.
 * @param {string} path
 * @param {AbortSignal} signal
 * @param {{after?: number, bearer?: string}} [options] `after` is the revision that is known already.
 */
export const awaited = (path, signal, { after, bearer } = {}) =>
  json(`${path}?wait_ms=55000${after === undefined ? "" : `&after=${after}`}`, {
    bearer,
    signal: AbortSignal.any([signal, AbortSignal.timeout(65_000)]),
  });

/** @type {(name: string) => Promise<Account>} */
export const getAccount = (name) => json(`/accounts/${name}`);

/** @type {(kind: string, cursor: string | null) => Promise<{accounts: (Account & Rating)[], next_cursor: string | null}>} */
export const getLeaders = (kind, cursor) =>
  json(`/ratings/${kind}${cursor ? `?cursor=${cursor}` : ""}`, keyed());

/** @type {(name: string, kind: string, skipped: number) => Promise<(Rating & {at: string})[]>} */
export const getHistory = async (name, kind, skipped) =>
  (await json(`/accounts/${name}/ratings/${kind}?cursor=${skipped}`, keyed())).history;
