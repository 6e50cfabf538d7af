/** @import { Account, LogEntry } from "../types.js" */
import { keepDisplayName } from "../ui/names.js";
import { hasCode, json, send } from "./http.js";
import { keyed } from "./routes.js";

/** @type {(query: Record<string, string>, cursor: string | null) => URLSearchParams} */
const paged = (query, cursor) => new URLSearchParams({ ...query, ...(cursor && { cursor }) });

/** @type {(q: string, cursor: string | null, limit: number) => Promise<{accounts: Account[], next_cursor: string | null}>} */
export const listAccounts = (q, cursor, limit) =>
  json(`/accounts?${paged({ ...(q && { q }), limit: String(limit) }, cursor)}`, keyed());

/** @type {(cursor?: string | null) => Promise<Account[]>} */
export async function allAccounts(cursor = null) {
  const { accounts, next_cursor } = await listAccounts("", cursor, 1000);
  return next_cursor ? [...accounts, ...(await allAccounts(next_cursor))] : accounts;
}

/** @type {(name: string, body: object, call?: {bearer?: string}) => Promise<Account>} */
export async function updateAccount(name, body, call = keyed()) {
  const account = await json(`/accounts/${name}`, { method: "PATCH", body, ...call });
  keepDisplayName(account.name, account.display_name);
  return account;
}

/** @type {(name: string, password: string) => Promise<unknown>} */
export const setPassword = (name, password) =>
  send(`/accounts/${name}/password`, { method: "PUT", body: { password }, ...keyed() });

/**
 * A second try after a lost answer finds nothing, which is what was wanted.
 * @type {(path: string, call?: {bearer?: string}) => Promise<unknown>}
 */
export const remove = (path, call = keyed()) =>
  send(path, { method: "DELETE", ...call }).catch((error) => {
    if (!hasCode(error, "not_found")) throw error;
  });

/** @type {(cursor: string | null) => Promise<{entries: LogEntry[], next_cursor: string | null}>} */
export const getLog = (cursor) => json(`/admin/log?${paged({ limit: "50" }, cursor)}`, keyed());
