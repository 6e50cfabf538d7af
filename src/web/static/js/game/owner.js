import { hasCode, json, Problem } from "../api/http.js";
import { keptImport, login, recall } from "../storage.js";

const NOT_THE_OWNER = "Only whoever imported this game, or the admin, can change it.";
const CHANGED_MEANWHILE =
  "The game was changed elsewhere since you opened it. Cancel to see how, or save again to keep your version.";

/**
 * The token with which this browser may change an imported game, if it has one.
 * @param {import("../types.js").Related | null} related
 */
export function ownerToken(related) {
  const isOwner = login()?.admin || related?.importer === login()?.name;
  const asAccount = isOwner ? login()?.token : undefined;
  const key = related?.editable ? recall("key", "") : undefined;
  return related?.import && (asAccount ?? keptImport(related.import)?.token ?? key);
}

/**
 * Changes a game, unless someone else has changed it first.
 * @param {{id: string, version: number}} game
 * @param {string} path Below the game.
 * @param {import("../api/http.js").Call} call
 * @param {() => Promise<unknown>} catchUp Loads the other's version, so that a second try succeeds.
 */
export async function edit({ id, version }, path, call, catchUp) {
  try {
    await json(`/games/${id}${path}?expected_version=${version}`, call);
  } catch (error) {
    if (hasCode(error, "forbidden")) throw new Problem(403, "forbidden", NOT_THE_OWNER);
    if (!hasCode(error, "stale_version")) throw error;
    await catchUp();
    throw new Problem(409, "stale_version", CHANGED_MEANWHILE);
  }
}
