/** @import { Game, ImportReport, Kind, ListedGame, Move, NewGame, Review, View } from "../types.js" */
import { addRecentGame, keepTokens, recall } from "../storage.js";
import { json, send, unreachable } from "./http.js";

const keyed = () => ({ bearer: recall("key", "") });

/** @returns {Promise<Kind[]>} */
export const getKinds = async () => (await json("/kinds")).kinds;

/**
 * Creates a game, keeps its seats in this browser and goes to it.
 * @param {NewGame} body
 */
export async function startGame(body) {
  const { id, tokens } = await json("/games", { body, ...keyed() });
  keepTokens(id, tokens);
  addRecentGame("played", id);
  location.hash = `/games/${id}`;
}

/** @type {(id: string) => Promise<Game>} */
export const getGame = (id) => json(`/games/${id}`);

/** @type {(id: string) => Promise<Move[]>} */
export const getMoves = async (id) => (await json(`/games/${id}/moves`)).moves;

/** @type {(id: string, ply: number) => Promise<View>} */
export const getView = (id, ply) => json(`/games/${id}/positions/${ply}`);

/** @type {(id: string) => Promise<Review>} */
export const getReview = (id) => json(`/games/${id}/review`);

/** @type {(id: string, force: boolean) => Promise<Review>} */
export const startReview = (id, force) =>
  json(`/games/${id}/review?force=${force}`, { body: {}, ...keyed() });

/** @type {(query: Record<string, string>) => Promise<{games: ListedGame[], next_cursor: string | null}>} */
export const listGames = (query) => json(`/games?${new URLSearchParams(query)}`, keyed());

/** @type {(body: Blob, unlisted: boolean, signal: AbortSignal) => Promise<ImportReport>} */
export const importGames = (body, unlisted, signal) =>
  json(`/import?unlisted=${unlisted}`, { body, signal, ...keyed() });

/** @type {(query: Record<string, string>, signal: AbortSignal) => Promise<Blob>} */
export async function exportGames(query, signal) {
  const response = await send(`/export?${new URLSearchParams(query)}`, { signal, ...keyed() });
  return response.blob().catch(unreachable);
}
