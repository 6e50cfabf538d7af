// Where the visitor is on a screen, kept with the history entry for Back and for a reload.

import { sessionNumber } from "./session.js";

// Browsers refuse more than about ten changes to the history a second.
const GAP_MS = 150;
let lastWrite = -Infinity;
/** @type {(() => void) | null} */
let unwritten = null;

/** @returns {{session?: number, scrollY?: number, shown?: number, unfolded?: string[], study?: unknown, practice?: unknown}} */
export const keptPlace = () => history.state ?? {};

/** @param {ReturnType<typeof keptPlace>} facts */
export function keepPlace(facts) {
  history.replaceState({ ...keptPlace(), ...facts }, "");
}

/**
 * Marks the history entry as this session's. One from before a sign-out is wiped first, because its
 * address may be an unlisted game's, and its state may hold an analysis.
 * @param {string} fallback The address that such an entry gets.
 */
export function claimPlace(fallback) {
  const [made, session] = [keptPlace().session, sessionNumber()];
  if (made === undefined) keepPlace({ session });
  else if (made < session) history.replaceState({ session }, "", fallback);
}

/**
 * @param {string} path
 * @param {Record<string, string | number | null | undefined>} query Empty values are left out.
 */
export function addressOf(path, query) {
  const filled = Object.entries(query).filter(([, value]) => value != null && value !== "");
  const text = String(new URLSearchParams(filled.map(([name, value]) => [name, String(value)])));
  return `#${path}${text && "?"}${text.replaceAll("%2C", ",").replaceAll("%2F", "/")}`;
}

/**
 * Rewrites the address without adding a step to the history.
 * @param {string} address
 * @param {AbortSignal} signal
 * @param {() => ReturnType<typeof keptPlace>} [facts]
 */
export function keepAddress(address, signal, facts) {
  const wait = lastWrite + GAP_MS - performance.now();
  const here = location.hash;
  if (wait > 0 && !unwritten) setTimeout(writeAddress, wait);
  unwritten = () => {
    if (signal.aborted || location.hash !== here) return;
    history.replaceState({ ...keptPlace(), ...facts?.() }, "", address);
  };
  if (wait <= 0) writeAddress();
}

export function writeAddress() {
  if (unwritten) lastWrite = performance.now();
  unwritten?.();
  unwritten = null;
}
