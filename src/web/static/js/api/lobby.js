/** @import { Account, Challenge, Game, Rating } from "../types.js" */
import { login, ownBearer } from "../storage.js";
import { json, secret } from "./http.js";
import { keyed } from "./routes.js";

export const signed = () => ({ bearer: login()?.token });

/** @param {object} body Makes a challenge, and goes to wait for its answer. */
export async function challenge(body) {
  const { id, status } = await json("/challenges", { body, idempotencyKey: secret(), ...signed() });
  location.hash = `/${status === "accepted" ? "games" : "challenges"}/${id}`;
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
 */
export const awaited = (path, signal) =>
  json(`${path}?wait_ms=55000`, { signal: AbortSignal.any([signal, AbortSignal.timeout(65_000)]) });

/** @type {(name: string) => Promise<Account>} */
export const getAccount = (name) => json(`/accounts/${name}`);

/** @type {(kind: string, cursor: string | null) => Promise<{accounts: (Account & Rating)[], next_cursor: string | null}>} */
export const getLeaders = (kind, cursor) =>
  json(`/ratings/${kind}${cursor ? `?cursor=${cursor}` : ""}`, keyed());

/** @type {(name: string, kind: string, skipped: number) => Promise<(Rating & {at: string})[]>} */
export const getHistory = async (name, kind, skipped) =>
  (await json(`/accounts/${name}/ratings/${kind}?cursor=${skipped}`, keyed())).history;
