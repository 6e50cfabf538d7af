// Calls every operation through the types that openapi-typescript generates:
//
//     node main.js URL ADMIN_KEY
//
// `.ci/run client` generates them, and starts a fresh server that may send webhooks to 127.0.0.1.
// The answers are typed by the document alone, so a field that needed a cast would not compile.
import assert from "node:assert/strict";
import * as accounts from "./accounts.js";
import * as archive from "./archive.js";
import { baseUrl, succeeded } from "./calls.js";
import * as games from "./games.js";
import * as lobby from "./lobby.js";
import * as tournaments from "./tournaments.js";

for (const topic of [games, archive, accounts, lobby, tournaments])
  for (const check of Object.values(topic)) await check();

const { paths } = await (await fetch(`${baseUrl}/openapi.json`)).json();
const operations = Object.entries(paths).flatMap(([path, methods]) =>
  Object.keys(methods).map((method) => `${method.toUpperCase()} ${path}`),
);
const missed = operations.filter((operation) => !succeeded.has(operation));
assert(missed.length === 0, `The TypeScript client never called: ${missed.join(", ")}`);
console.log(`The TypeScript client called all ${operations.length} operations.`);
