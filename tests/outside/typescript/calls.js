// Typed clients, and a record of the operations that succeeded.
/** @import { Client } from "openapi-fetch" */
/** @import { components, paths } from "./node_modules/plyboard.js" */
import assert from "node:assert/strict";
import { setTimeout } from "node:timers/promises";
import createClient from "openapi-fetch";

/** @typedef {components["schemas"]} Schemas */

export const [baseUrl, adminKey] = process.argv.slice(2);
export const WAIT_MS = 45_000;

/** @type {Set<string>} */
export const succeeded = new Set();

/** @param {string | null} [token] */
export function caller(token) {
  /** @type {Client<paths>} */
  const client = createClient({ baseUrl, headers: { Authorization: token && `Bearer ${token}` } });
  client.use({
    onResponse({ request, response, schemaPath }) {
      if (response.ok) succeeded.add(`${request.method} ${schemaPath}`);
    },
  });
  return client;
}

export const [anyone, admin] = [caller(), caller(adminKey)];

/**
 * The typed answer. It fails unless the status is 2xx.
 * @template T
 * @param {Promise<{data?: T, error?: unknown, response: Response}>} call
 */
export async function ok(call) {
  const { data, error, response } = await call;
  assert(response.ok, `${response.url}: ${JSON.stringify(error)}`);
  return /** @type {NonNullable<T>} */ (data);
}

/**
 * @template T
 * @param {() => Promise<T | undefined>} probe
 */
export async function eventually(probe) {
  const signal = AbortSignal.timeout(WAIT_MS);
  for (;;) {
    const found = await probe();
    if (found) return found;
    await setTimeout(20, null, { signal });
  }
}

/** @param {string} id */
export const byId = (id) => ({ params: { path: { id } } });

/** @param {string} name */
export async function signUp(name) {
  return caller((await ok(anyone.POST("/v1/accounts", { body: { name } }))).token);
}

/**
 * `at` names the game in a call, and `seats` has a client for each side, the first mover first.
 * @param {Schemas["CreateRequest"]} body
 */
export async function newGame(body) {
  const game = await ok(anyone.POST("/v1/games", { body }));
  return { game, at: byId(game.id), seats: Object.values(game.tokens).map(caller) };
}

/**
 * Reads a stream up to its first event of this type, and hangs up.
 * @param {ReadableStream<Uint8Array<ArrayBuffer>>} stream
 * @param {string} type
 * @returns {Promise<Schemas["News"]>}
 */
export async function firstNews(stream, type) {
  const signal = AbortSignal.timeout(WAIT_MS);
  let text = "";
  for await (const chunk of stream.pipeThrough(new TextDecoderStream(), { signal })) {
    text += chunk;
    const events = [...text.matchAll(/^data: (.*)\n/gm)].map(([, data]) => JSON.parse(data));
    const found = events.find((event) => event.type === type);
    if (found) return found;
  }
  assert.fail(`The stream ended without ${type}: ${text}`);
}
