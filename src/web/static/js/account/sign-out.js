// Leaving this browser to the next person. None of it waits for the network to work.

/** @import { Child } from "../ui/dom.js" */
import { hasCode, json, send } from "../api/http.js";
import { gamesById } from "../api/routes.js";
import { hasUnsent } from "../api/unsent.js";
import { endSession } from "../session.js";
import { keptImports, keptSlips, login, recall, seatedGames } from "../storage.js";
import { formDialog } from "../ui/dialog.js";
import { fill, find, h } from "../ui/dom.js";
import { counted } from "../ui/words.js";
import { revokeItself } from "./access.js";

const LOOKUP_MS = 3000;

/** @returns {Promise<string[]>} Sentences on the games that only this browser can play or find. */
async function gameLosses() {
  const ids = seatedGames();
  const games = await gamesById(ids, AbortSignal.timeout(LOOKUP_MS)).catch(() => null);
  if (!games) return [`Your seat as a guest in ${counted(ids.length, "game")}, finished or not.`];
  const unfinished = games.filter(({ outcome }) => !outcome).length;
  const unlisted = games.filter(({ outcome, unlisted }) => outcome && unlisted).length;
  return [
    unfinished > 0 && `Your seat as a guest in ${counted(unfinished, "unfinished game")}.`,
    unlisted > 0 && `The link to ${counted(unlisted, "unlisted game")} that you played as a guest.`,
  ].filter((sentence) => sentence !== false);
}

/** @returns {Promise<Child[]>} What signing in again would not bring back; empty if nothing. */
export async function lossWarning() {
  const [imports, slips] = [keptImports().length, keptSlips().length];
  const losses = [
    ...(await gameLosses()),
    imports > 0 && `The right to edit or undo ${counted(imports, "import")} made as a guest.`,
    slips > 0 && `The passwords on ${counted(slips, "slip")}, under “Class list”.`,
    recall("results", []).length > 0 && "A result that you typed, and that is not saved yet.",
    hasUnsent() && "A move or a request that has not reached the server yet.",
  ].filter(Boolean);
  if (losses.length === 0) return [];
  return [
    h("p", { class: "notice warning" }, "Only this browser has these, and you will lose them:"),
    h("ul", { class: "losses" }, ...losses.map((loss) => h("li", {}, loss))),
  ];
}

/**
 * Cancels the account's requests for an opponent, which would start a game that nobody plays.
 * @param {{name: string, token: string}} account
 */
async function stopPairing({ name, token: bearer }) {
  for (const { id, from, to } of (await json("/challenges", { bearer })).challenges) {
    if (from !== name || to) continue;
    await send(`/challenges/${id}/cancel`, { body: {}, bearer }).catch((error) => {
      if (!hasCode(error, "challenge_closed")) throw error;
    });
  }
}

/**
 * @param {Promise<void>} request
 * @returns {Promise<boolean>} A token that the server no longer knows has nothing left to do.
 */
const succeeds = (request) =>
  request.then(
    () => true,
    (error) => hasCode(error, "unauthorized"),
  );

/**
 * Shows above any screen, since the answer may come after the visitor has moved on.
 * @param {string[]} sentences
 */
function tell(...sentences) {
  const inbox = find("#inbox");
  const dismiss = h("button", { class: "quiet", onclick: () => fill(inbox) }, "Dismiss");
  const item = h("li", { class: "challenge" }, h("p", {}, sentences.join(" ")), dismiss);
  fill(inbox, h("ul", { class: "stack" }, item));
}

async function signOut() {
  const account = login();
  // First, so that a tab closed during a slow answer leaves nothing behind.
  endSession();
  const forgotten = "This browser has forgotten your games, imports and keys.";
  if (!account) return tell(forgotten);
  tell(forgotten, "Revoking its token…");
  const isUnpaired = await succeeds(stopPairing(account));
  const isRevoked = await succeeds(revokeItself(account.token));
  if (login()) return;
  tell(
    forgotten,
    isRevoked
      ? "You are signed out."
      : "You are signed out here, but the token could not be revoked. Sign in on any device, and revoke it on the account's page.",
    isUnpaired ? "" : "If you were looking for an opponent, that request is open until it expires.",
  );
}

/** Signs out, or clears a guest's traces. It asks first if anything would be lost for good. */
export async function leave() {
  const warning = await lossWarning();
  if (warning.length === 0) return signOut();
  const action = login() ? "Sign out" : "Clear this browser";
  formDialog(`${action}?`, `${action} anyway`, warning, signOut);
}
