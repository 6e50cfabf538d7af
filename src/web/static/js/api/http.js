import { endRevokedSession, untilSignOut } from "../session.js";
import { login, ownBearer } from "../storage.js";
import { hasDisplayNameLoaded, isDisplayNameFresh, keepDisplayName } from "../ui/names.js";
import { inPageWords } from "./wording.js";

const UNREACHABLE = "The server cannot be reached. Check your connection.";
const PATIENCE_MS = 20_000;
const NAMES_PATIENCE_MS = 2000;
const NAMES_AT_ONCE = 200;
const ACCOUNT_FIELD = /"(?:account|from|to|organiser|creator|importer|by)":"([\w-]{2,30})"/g;
let serverAheadMs = 0;

/** A request that was refused or never answered. Its message is a sentence fit to show. */
export class Problem extends Error {
  /**
   * @param {number} status 0 when there was no answer.
   * @param {string} code
   * @param {string} detail
   */
  constructor(status, code, detail) {
    super(detail);
    this.status = status;
    this.code = code;
  }
}

/**
 * @param {unknown} error
 * @param {string} code
 */
export const hasCode = (error, code) => error instanceof Problem && error.code === code;

/** @param {unknown} error */
export const sentenceOf = (error) => (error instanceof Problem ? error.message : unexpected(error));

/** @param {unknown} error */
function unexpected(error) {
  reportError(error);
  return "Something went wrong. Reload the page to try again.";
}

/** The server's time, which clocks are drawn from: this device's own may be minutes out. */
export const serverNow = () => Date.now() + serverAheadMs;

/** @returns {never} */
export function unreachable() {
  throw new Problem(0, "unreachable", UNREACHABLE);
}

/**
 * @typedef {object} Call
 * @property {object} [body] Makes it a POST. It goes as JSON.
 * @property {string} [method] In place of that.
 * @property {string} [bearer]
 * @property {string} [member] What admits the call to a members-only server, where the bearer is a seat's or absent.
 * @property {string} [idempotencyKey]
 * @property {AbortSignal} [signal] Replaces the usual time limit.
 */

/**
 * @param {string} path Below `/v1`.
 * @param {Call} call
 */
async function request(path, call) {
  const { body, method, bearer, member = ownBearer(), idempotencyKey, signal } = call;
  const response = await fetch(`/v1${path}`, {
    method: method ?? (body ? "POST" : "GET"),
    body: JSON.stringify(body),
    headers: {
      ...(bearer && { Authorization: `Bearer ${bearer}` }),
      ...(member && { "Member-Token": member }),
      ...(idempotencyKey && { "Idempotency-Key": idempotencyKey }),
    },
    cache: "no-store",
    signal: AbortSignal.any([signal ?? AbortSignal.timeout(PATIENCE_MS), untilSignOut()]),
  }).catch(unreachable);
  const serverTime = Date.parse(response.headers.get("Server-Time") ?? "");
  if (serverTime) serverAheadMs = serverTime - Date.now();
  if (!response.ok)
    throw problemOf(response.status, await response.json().catch(() => null), bearer);
  return response;
}

/** @type {typeof request} */
export async function send(path, call) {
  const response = await request(path, call);
  if (response.headers.get("Content-Type")?.startsWith("application/json"))
    await learnDisplayNames(await response.clone().text().catch(unreachable));
  return response;
}

/** @param {string[]} accounts */
async function fetchDisplayNames(accounts) {
  const signal = AbortSignal.timeout(NAMES_PATIENCE_MS);
  for (let at = 0; at < accounts.length; at += NAMES_AT_ONCE) {
    const some = accounts.slice(at, at + NAMES_AT_ONCE);
    const response = await request(`/display-names?accounts=${some}`, { signal });
    const found = new Map(Object.entries((await response.json()).display_names));
    for (const account of some) keepDisplayName(account, found.get(account) ?? null);
  }
}

/**
 * Loads the display names of the accounts in an answer or an event, so that any screen can show
 * them. It waits only for those not seen before, and a failure leaves the accounts' names alone.
 * @param {string} text JSON.
 */
export async function learnDisplayNames(text) {
  const named = new Set(Array.from(text.matchAll(ACCOUNT_FIELD), ([, account]) => account));
  const wanted = [...named].filter((account) => !isDisplayNameFresh(account));
  const loading = fetchDisplayNames(wanted).catch(() => {});
  if (!wanted.every(hasDisplayNameLoaded)) await loading;
}

/**
 * @param {number} status
 * @param {{code?: string, detail?: string} | null} answer A proxy's may lack either.
 * @param {string | undefined} bearer What the request was sent with.
 */
export function problemOf(status, answer, bearer) {
  if (status === 401 && bearer && bearer === login()?.token) {
    endRevokedSession();
    return new Problem(status, "signed_out", "You have been signed out. Sign in again.");
  }
  const code = answer?.code ?? "unknown";
  if (code === "suspended" && bearer && bearer === login()?.token)
    dispatchEvent(new Event("suspended"));
  const detail = answer?.detail ?? `The server answered with status ${status}.`;
  return new Problem(status, code, inPageWords(code, detail));
}

/**
 * @param {string} path
 * @param {Call} [call]
 */
export async function json(path, call = {}) {
  return (await send(path, call)).json().catch(unreachable);
}

/**
 * Waits, but not past a sign that the network or the visitor is back, or has left.
 * @param {number} ms
 * @param {AbortSignal} signal
 * @returns {Promise<void>}
 */
export function pause(ms, signal) {
  return new Promise((resolve) => {
    const over = new AbortController();
    const wake = () => {
      over.abort();
      clearTimeout(timer);
      resolve();
    };
    const timer = setTimeout(wake, ms);
    addEventListener("online", wake, { signal: over.signal });
    document.addEventListener("visibilitychange", wake, { signal: over.signal });
    signal.addEventListener("abort", wake, { signal: over.signal });
  });
}

/** @param {unknown} error */
export const isTransient = (error) =>
  error instanceof Problem && (error.status === 0 || error.status >= 500);

/**
 * Spread out, so that a restarted server is not met by every browser at once.
 * @param {number} failures
 */
export const backoffMs = (failures) => Math.min(250 * 2 ** failures, 1000) * (0.5 + Math.random());

/**
 * Repeats a call that is safe to repeat until the server takes or refuses it.
 * @template T
 * @param {() => Promise<T>} call
 * @param {AbortSignal} signal
 * @param {() => void} [onFailure]
 */
export async function persist(call, signal, onFailure) {
  for (let failures = 0; ; failures++) {
    try {
      return await call();
    } catch (error) {
      if (!isTransient(error)) throw error;
      onFailure?.();
      await pause(backoffMs(failures), signal);
      if (signal.aborted) throw error;
    }
  }
}

/** 160 random bits. `crypto.randomUUID` is missing on plain HTTP, as on a home network. */
export function secret() {
  const bytes = crypto.getRandomValues(new Uint8Array(20));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
