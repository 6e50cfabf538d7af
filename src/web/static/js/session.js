// One person's use of this browser, in all its tabs. It lasts until they sign out.

import { forgetAll, forgetUnsaved, recall, remember } from "./storage.js";

const SETTINGS = /^(theme|engine|sound|confirm)$/;
const SETTINGS_AND_GUEST_TOKENS = /^(theme|engine|sound|confirm|played|imports|seats\..*)$/;

/** A number that grows with each sign-out. */
export const sessionNumber = () => recall("session", 0);

let current = { number: sessionNumber(), requests: new AbortController() };

/** Whatever acts for this person stops on this signal, so that no late answer reaches the next. */
export const untilSignOut = () => current.requests.signal;

/**
 * Takes up a sign-out, which may have been another tab's. Screens hear of it as a `sign-out` event.
 * @returns {boolean} Whether there was one.
 */
function noticeSignOut() {
  if (sessionNumber() <= current.number) return false;
  current.requests.abort();
  current = { number: sessionNumber(), requests: new AbortController() };
  dispatchEvent(new Event("sign-out"));
  return true;
}

/** The same for another tab's sign-out, which could not clear what only this tab holds. */
export function followOtherTabs() {
  if (sessionNumber() > current.number) forgetUnsaved();
  return noticeSignOut();
}

/** @param {RegExp} spared The names of what stays in storage. */
function end(spared) {
  // The time still gives a larger number after the site's data has been cleared.
  const next = Math.max(Date.now(), sessionNumber() + 1);
  forgetAll((name) => !spared.test(name));
  remember("session", next);
  noticeSignOut();
}

/** Forgets all but the device's settings. */
export const endSession = () => end(SETTINGS);

/** For a token that was revoked elsewhere. Nobody was warned, so what a guest cannot get back stays. */
export const endRevokedSession = () => end(SETTINGS_AND_GUEST_TOKENS);
