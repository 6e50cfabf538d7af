// What this browser remembers. Where storage is blocked or full, it lasts until the tab closes.

/** @type {Map<string, string>} */
const unsaved = new Map();
const PREFIX = "plyboard.";
const FINISHED_GAMES_KEPT = 100;

/**
 * @template T
 * @param {string} name
 * @param {T} fallback
 * @returns {T}
 */
export function recall(name, fallback) {
  try {
    const text = unsaved.get(name) ?? localStorage.getItem(PREFIX + name);
    return JSON.parse(text ?? "null") ?? fallback;
  } catch {
    return fallback;
  }
}

/**
 * @param {string} name
 * @param {unknown} value
 */
export function remember(name, value) {
  const text = JSON.stringify(value);
  try {
    localStorage.setItem(PREFIX + name, text);
    unsaved.delete(name);
  } catch {
    unsaved.set(name, text);
  }
}

function savedNames() {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
    return keys.map((key) => key.slice(PREFIX.length));
  } catch {
    return [];
  }
}

/** @param {(name: string) => boolean} isUnwanted */
export function forgetAll(isUnwanted) {
  for (const name of savedNames().filter(isUnwanted)) localStorage.removeItem(PREFIX + name);
  for (const name of [...unsaved.keys()].filter(isUnwanted)) unsaved.delete(name);
}

export const hasUnsaved = () => unsaved.size > 0;

export const forgetUnsaved = () => unsaved.clear();

/** @returns {string[]} The ids of the games played here, newest first. */
export const recentGames = () => recall("played", []);

/** @param {string} id */
export function addRecentGame(id) {
  remember("played", [...new Set([id, ...recentGames()])]);
}

/** @param {string[]} ended Those of the recent games that are over or gone, newest first. */
export function trimRecentGames(ended) {
  const old = new Set(ended.slice(FINISHED_GAMES_KEPT));
  if (old.size > 0)
    remember(
      "played",
      recentGames().filter((id) => !old.has(id)),
    );
}

/**
 * @param {string} id
 * @returns {Record<string, string | undefined>} Seat tokens by side.
 */
export const tokensOf = (id) => recall(`seats.${id}`, {});

/**
 * @param {string} id
 * @param {Record<string, string | undefined>} tokens By side; `undefined` forgets a seat.
 */
export function keepTokens(id, tokens) {
  remember(`seats.${id}`, { ...tokensOf(id), ...tokens });
}

/** The ids of the games in which this browser has a guest's seat. */
export const seatedGames = () =>
  [...new Set([...savedNames(), ...unsaved.keys()])]
    .flatMap((name) => name.match(/^seats\.(.+)/)?.[1] ?? [])
    .filter((id) => Object.keys(tokensOf(id)).length > 0);

/** @typedef {import("./types.js").Import & {token: string}} KeptImport A guest's. */

/** @returns {KeptImport[]} Newest first. */
export const keptImports = () => recall("imports", []);

/** @param {string | null | undefined} id */
export const keptImport = (id) => keptImports().find((kept) => kept.id === id);

/** @param {KeptImport} kept */
export const keepImport = (kept) => remember("imports", [kept, ...keptImports()]);

/** @param {string} id */
export const forgetImport = (id) =>
  remember(
    "imports",
    keptImports().filter((kept) => kept.id !== id),
  );

/** @returns {import("./types.js").Slip[]} The passwords that an admin has yet to hand out. */
export const keptSlips = () => recall("slips", []);

/** @typedef {{name: string, token: string, admin?: boolean}} Login */

/** @returns {Login | null} The account that is signed in. */
export const login = () => recall("login", null);

/** @param {Login} next */
export function setLogin(next) {
  remember("login", next);
  dispatchEvent(new Event("login"));
}

/** For a call that the server's key guards, and that an account makes as itself. */
export const ownBearer = () => login()?.token ?? recall("key", "");

/**
 * @param {{id: string, seats: Record<string, import("./types.js").Seat>}} game
 * @param {string} side
 * @returns {string | undefined} The token with which this browser plays that side, if it does.
 */
export function tokenFor({ id, seats }, side) {
  const { account, open } = seats[side];
  if (account) return account === login()?.name ? login()?.token : undefined;
  return open ? undefined : tokensOf(id)[side];
}
