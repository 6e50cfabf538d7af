/** @import { Tournament } from "../types.js" */
import { ownBearer } from "../storage.js";
import { json } from "./http.js";
import { keyed } from "./routes.js";

/** @type {(id: string) => Promise<Tournament>} */
export const getTournament = (id) => json(`/tournaments/${id}`);

/** @type {(cursor: string | null) => Promise<{tournaments: Tournament[], next_cursor: string | null}>} */
export const getTournaments = (cursor) =>
  json(`/tournaments${cursor ? `?cursor=${cursor}` : ""}`, keyed());

/** @type {(account: string) => Promise<{tournaments: Tournament[]}>} Those that it organises or has entered. */
export const getTournamentsOf = (account) =>
  json(`/tournaments?account=${account}&limit=100`, { bearer: ownBearer() });

/** @type {(body: object, idempotencyKey: string) => Promise<Tournament>} */
export const createTournament = (body, idempotencyKey) =>
  json("/tournaments", { body, idempotencyKey, bearer: ownBearer() });

/** @type {(id: string, verb: string, body?: object, idempotencyKey?: string) => Promise<Tournament>} */
export const direct = (id, verb, body = {}, idempotencyKey) =>
  json(`/tournaments/${id}/${verb}`, { body, idempotencyKey, bearer: ownBearer() });

/** @type {(game: string, body: object) => Promise<unknown>} */
export const adjudicate = (game, body) =>
  json(`/games/${game}/adjudicate`, { body, bearer: ownBearer() });

/** @type {(id: string, method: string, path: string, body?: object) => Promise<Tournament>} */
export const amend = (id, method, path, body) =>
  json(`/tournaments/${id}${path}`, { method, body, bearer: ownBearer() });

/** @type {(id: string, place: {round: number, board: number}, result: string | null) => Promise<Tournament>} */
export const setResult = (id, { round, board }, result) =>
  amend(id, "PUT", `/rounds/${round}/boards/${board}`, { result });

/** @type {(game: string, body: {side: string, add_ms: number}, bearer: string | undefined, idempotencyKey: string) => Promise<unknown>} */
export const giveTime = (game, body, bearer, idempotencyKey) =>
  json(`/games/${game}/clock`, { body, bearer, idempotencyKey });
