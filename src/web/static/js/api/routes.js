/** @import { Analysis, Explorer, Game, GameList, Kind, ListedGame, Move, NewGame, Query, Related, Start, Stats, Variation, View } from "../types.js" */
import { keptImport, login, ownBearer, recall } from "../storage.js";
import { isTransient, json, Problem, secret, send, unreachable } from "./http.js";
import { deliver, unsentFor } from "./unsent.js";

const LARGEST_PAGE = 200;
const NOT_STARTED = "The server cannot be reached, so no game was started. Check your connection.";
const UNANSWERED =
  "The server cannot be reached just now. The page keeps asking, and the game will appear under “Your games” when it starts.";

// The key may be the admin's, so it comes before any token but an admin's.
export const keyed = () => ({ bearer: (!login()?.admin && recall("key", "")) || ownBearer() });

// The engine and the explorer must know who asks, to refuse help with that account's game in play.
export const asAccount = () => ({ bearer: ownBearer() });

/** @returns {Promise<Kind[]>} */
export const getKinds = async () => (await json("/kinds")).kinds;

/**
 * Creates a game and goes to it. A request that has left may have been carried out, so it is
 * repeated until it is answered. None leaves while the server is known to be out of reach.
 * @param {NewGame} body Each guest's seat has its token.
 * @param {string} about The same for a second try at the same game.
 */
export async function startGame(body, about) {
  const [earlier] = unsentFor(about);
  if (!earlier && (await getKinds().then(() => false, isTransient)))
    throw new Problem(0, "unreachable", NOT_STARTED);
  const request = earlier ?? {
    key: secret(),
    path: "/games",
    body,
    bearer: ownBearer(),
    about,
    intent: { action: "create" },
  };
  let failures = 0;
  /** @type {Game} */
  const game = await new Promise((resolve, reject) => {
    const onFailure = () => ++failures > 1 && reject(new Problem(0, "unreachable", UNANSWERED));
    deliver(request, onFailure).then(resolve, reject);
  });
  location.hash = `/games/${game.id}`;
}

/** @type {(id: string) => Promise<Game>} */
export const getGame = (id) => json(`/games/${id}`);

/** @type {(id: string) => Promise<Move[]>} */
export const getMoves = async (id) => (await json(`/games/${id}/moves`)).moves;

/** @type {(id: string, ply: number) => Promise<View>} */
export const getView = (id, ply) => json(`/games/${id}/positions/${ply}`);

/** @type {(id: string) => Promise<Related>} Its `editable` is about the key, which may be the admin's. */
export const getRelated = (id) => json(`/games/${id}/related`, { bearer: recall("key", "") });

/** @type {(id: string, ply: number) => Promise<Variation[]>} */
export const getVariations = async (id, ply) =>
  (await json(`/games/${id}/moves/${ply}/variations`)).variations;

/** @type {(start: Start, moves: string[]) => Promise<View>} */
export const viewAfter = (start, moves) => json("/positions", { body: { ...start, moves } });

/** @type {(start: Start, moves: string[], time_ms: number, lines: number) => Promise<Analysis>} */
export const analyse = (start, moves, time_ms, lines) =>
  json("/analysis", { body: { ...start, moves, time_ms, lines }, ...asAccount() });

/**
 * A search of an import or an account goes with its owner's token, to find unlisted games too.
 * @type {(route: string, query: Query, call?: import("./http.js").Call) => Promise<Response>}
 */
export const search = (route, query, call) =>
  send(`/${route}?${new URLSearchParams(query)}`, {
    bearer:
      keptImport(query.import)?.token ??
      (query.account || query.import || query.position || query.review ? asAccount() : keyed())
        .bearer,
    ...call,
  });

/** @param {Response} response */
export const read = (response) => response.json().catch(unreachable);

/** @type {(query: Query) => Promise<GameList>} */
export const listGames = (query) => search("games", query).then(read);

/** @type {(query: Query) => Promise<ListedGame[]>} Every page of them. */
export async function allGames(query) {
  const { games, next_cursor } = await listGames({ ...query, limit: String(LARGEST_PAGE) });
  return next_cursor ? [...games, ...(await allGames({ ...query, cursor: next_cursor }))] : games;
}

/** @type {(ids: string[], signal?: AbortSignal) => Promise<ListedGame[]>} Those that still exist. */
export async function gamesById(ids, signal) {
  if (ids.length === 0) return [];
  const query = { ids: ids.slice(0, LARGEST_PAGE).join(), limit: String(LARGEST_PAGE) };
  const { games } = await search("games", query, { signal }).then(read);
  return [...games, ...(await gamesById(ids.slice(LARGEST_PAGE), signal))];
}

/** @type {(query: Query) => Promise<Stats>} */
export const getStats = (query) => search("stats", query).then(read);

/** @type {(query: Query) => Promise<Explorer>} */
export const explore = (query) => search("explorer", query).then(read);

/** @type {(q: string) => Promise<{names: {name: string, games: number}[]}>} */
export const getNames = (q) => search("names", { q, limit: "6" }).then(read);

/** @type {(query: Query, signal: AbortSignal) => Promise<Blob>} */
export const exportGames = async (query, signal) =>
  (await search("export", query, { signal })).blob().catch(unreachable);
