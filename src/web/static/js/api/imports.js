// An account's imports are listed by the server. A guest's are kept here, with their tokens.

/** @import { Import, ImportReport, Query } from "../types.js" */
import { untilSignOut } from "../session.js";
import { forgetImport, keepImport, keptImport, keptImports, login, ownBearer } from "../storage.js";
import {
  backoffMs,
  hasCode,
  isTransient,
  json,
  pause,
  problemOf,
  secret,
  send,
  unreachable,
} from "./http.js";

const LONGEST_NAME = 200;
const TRIES = 3;

/** @param {string} id */
const bearerOf = (id) => keptImport(id)?.token ?? ownBearer();

/** @param {string} label */
const nameOf = (label) => [...label.replace(/\p{Cc}+/gu, " ")].slice(0, LONGEST_NAME).join("");

/**
 * Makes a call again under the same key if its answer is lost.
 * @template T
 * @param {(idempotencyKey: string) => Promise<T>} call
 */
async function repeated(call) {
  const [key, signal] = [secret(), untilSignOut()];
  for (let tries = 1; ; tries++) {
    try {
      return await call(key);
    } catch (error) {
      if (!isTransient(error) || tries === TRIES) throw error;
      await pause(backoffMs(tries), signal);
      if (signal.aborted) throw error;
    }
  }
}

/**
 * Opens an empty import, so that its games can be found and undone whatever becomes of their upload.
 * @param {string} label What to call it.
 * @returns {Promise<string>} Its id.
 */
export async function startImport(label) {
  const [body, bearer, isGuest] = [{ name: nameOf(label) }, ownBearer(), !login()];
  const { id, token } = await repeated((idempotencyKey) =>
    json("/imports", { body, bearer, idempotencyKey }),
  );
  if (isGuest) keepImport({ id, token, label });
  return id;
}

/**
 * @param {Blob} body
 * @param {Query} query
 * @param {string} idempotencyKey
 * @param {(fraction: number) => void} [onSent]
 * @returns {Promise<ImportReport>}
 */
async function upload(body, query, idempotencyKey, onSent) {
  const [bearer, signal] = [bearerOf(query.import), untilSignOut()];
  // Unlike `fetch`, this tells how much has been sent.
  const request = new XMLHttpRequest();
  request.open("POST", `/v1/import?${new URLSearchParams(query)}`);
  request.responseType = "json";
  request.setRequestHeader("Authorization", `Bearer ${bearer}`);
  if (ownBearer()) request.setRequestHeader("Member-Token", ownBearer());
  request.setRequestHeader("Idempotency-Key", idempotencyKey);
  request.upload.addEventListener("progress", ({ loaded, total }) => onSent?.(loaded / total));
  const abort = () => request.abort();
  signal.addEventListener("abort", abort);
  await new Promise((resolve) => {
    request.addEventListener("loadend", resolve);
    request.send(body);
  });
  signal.removeEventListener("abort", abort);
  if (request.status === 0) unreachable();
  if (request.status !== 200 || !request.response)
    throw problemOf(request.status, request.response, bearer);
  return request.response;
}

/**
 * @param {string} id
 * @returns {Promise<number>} How many games the import has now.
 */
export const countGames = async (id) =>
  (await json(`/imports/${id}`, { bearer: bearerOf(id) })).games;

/**
 * Keeps an import that came to nothing from cluttering the list.
 * @param {string} id
 */
async function discardIfEmpty(id) {
  if ((await countGames(id)) === 0) await undoImport(id);
}

/**
 * Sends a new import its games.
 * @param {string} id From `startImport`.
 * @param {Blob} body
 * @param {Query} query
 * @param {(fraction: number) => void} [onSent]
 */
export async function fillImport(id, body, query, onSent) {
  try {
    const report = await repeated((key) => upload(body, { ...query, import: id }, key, onSent));
    // One with only duplicates stays: it keeps those games from their first importer's undo.
    if (report.imported.length === 0) await discardIfEmpty(id).catch(() => {});
    return report;
  } catch (error) {
    // Without an answer, the server may still be storing games.
    if (!isTransient(error)) await discardIfEmpty(id).catch(() => {});
    throw error;
  }
}

/**
 * @param {string | null} cursor
 * @returns {Promise<Import[]>} Newest first.
 */
export async function accountImports(cursor = null) {
  const bearer = login()?.token;
  if (!bearer) return [];
  const query = new URLSearchParams({ limit: "100", ...(cursor && { cursor }) });
  const { imports, next_cursor } = await json(`/imports?${query}`, { bearer });
  /** @type {Import[]} */
  const page = [];
  for (const { id, name, created_at, games, account } of imports) {
    // The account's token does all that a kept one did, and only the label is worth saving.
    const label = name ?? keptImport(id)?.label;
    if (label && !name) {
      await send(`/imports/${id}`, { method: "PATCH", body: { name: nameOf(label) }, bearer });
    }
    if (keptImport(id)) forgetImport(id);
    page.push({
      id,
      games,
      account,
      label: label || `games of ${new Date(created_at).toLocaleString()}`,
    });
  }
  return next_cursor ? [...page, ...(await accountImports(next_cursor))] : page;
}

/** @returns {Promise<Import[]>} The account's, as far as they load, and then this browser's. */
export const knownImports = async () => [
  ...(await accountImports().catch(() => [])),
  ...keptImports(),
];

/**
 * @param {string} id
 * @returns {Promise<number>} How many games stay, because someone else has imported them too.
 */
export async function undoImport(id) {
  let kept = 0;
  try {
    // A large import takes longer than the usual time limit.
    const call = { method: "DELETE", bearer: bearerOf(id), signal: untilSignOut() };
    const response = await send(`/imports/${id}`, call);
    if (response.status === 200) ({ kept } = await response.json().catch(unreachable));
  } catch (error) {
    if (!hasCode(error, "not_found")) throw error;
  }
  forgetImport(id);
  return kept;
}
