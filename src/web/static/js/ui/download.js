import { send, sentenceOf, unreachable } from "../api/http.js";
import { ownBearer } from "../storage.js";
import { ask, buttons } from "./dialog.js";
import { h, notice } from "./dom.js";

/**
 * @param {Blob} blob
 * @param {string} name
 */
export function save(blob, name) {
  const href = URL.createObjectURL(blob);
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/**
 * Follows a link to a file of the API's. The browser would send no token, which a members-only server needs.
 * @param {HTMLAnchorElement} link
 */
export async function download({ pathname, search, download: name }) {
  try {
    const response = await send(pathname.slice("/v1".length) + search, { bearer: ownBearer() });
    save(await response.blob().catch(unreachable), name);
  } catch (error) {
    ask("The download failed", notice(sentenceOf(error)), buttons("Close"));
  }
}
