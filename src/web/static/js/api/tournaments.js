/** @import { Tournament } from "../types.js" */
import { ownBearer } from "../storage.js";
import { json } from "./http.js";
import { keyed } from "./routes.js";

/** @type {(id: string) => Promise<Tournament>} */
export const getTournament = (id) => json(`/tournaments/${id}`);

/** @type {(cursor: string | null) => Promise<{tournaments: Tournament[], next_cursor: string | null}>} */
export const getTournaments = (cursor) =>
  json(`/tournaments${cursor ? `?cursor=${cursor}` : ""}`, keyed());

/** @type {(body: object, idempotencyKey: string) => Promise<Tournament>} */
export const createTournament = (body, idempotencyKey) =>
  json("/tournaments", { body, idempotencyKey, bearer: ownBearer() });

/** @type {(id: string, verb: string, body?: object, idempotencyKey?: string) => Promise<Tournament>} */
export const direct = (id, verb, body = {}, idempotencyKey) =>
  json(`/tournaments/${id}/${verb}`, { body, idempotencyKey, bearer: ownBearer() });

/** @type {(game: string, body: object) => Promise<unknown>} */
export const adjudicate = (game, body) =>
  json(`/games/${game}/adjudicate`, { body, bearer: ownBearer() });
