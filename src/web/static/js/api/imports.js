/** @import { ImportReport, Query } from "../types.js" */
import { forgetImport, keepImport, keptImport, ownBearer } from "../storage.js";
import { hasCode, problemOf, send, unreachable } from "./http.js";

/**
 * Imports games, and keeps the import's token so that this browser can edit them.
 * @param {Blob} body
 * @param {string} label What to call the import.
 * @param {Query} query
 * @param {(fraction: number) => void} [onSent]
 * @returns {Promise<ImportReport>}
 */
export async function importGames(body, label, query, onSent) {
  // Unlike `fetch`, this tells how much has been sent.
  const request = new XMLHttpRequest();
  request.open("POST", `/v1/import?${new URLSearchParams(query)}`);
  request.responseType = "json";
  const key = ownBearer();
  if (key) request.setRequestHeader("Authorization", `Bearer ${key}`);
  request.upload.addEventListener("progress", ({ loaded, total }) => onSent?.(loaded / total));
  await new Promise((resolve) => {
    request.addEventListener("loadend", resolve);
    request.send(body);
  });
  if (request.status === 0) unreachable();
  if (request.status !== 200 || !request.response)
    throw problemOf(request.status, request.response, key);
  /** @type {ImportReport} */
  const report = request.response;
  const games = report.imported.filter(({ duplicate }) => !duplicate).length;
  if (games > 0) keepImport({ ...report.import, label, games });
  return report;
}

/**
 * @param {string} id
 * @param {AbortSignal} signal
 */
export async function undoImport(id, signal) {
  try {
    await send(`/imports/${id}`, { method: "DELETE", bearer: keptImport(id)?.token, signal });
  } catch (error) {
    if (!hasCode(error, "not_found")) throw error;
  }
  forgetImport(id);
}
