// Plays a game through generated types: node client.js URL. `.ci/run client` generates them.
/** @import { components, paths } from "./node_modules/plyboard.js" */
import assert from "node:assert/strict";
import createClient from "openapi-fetch";

/** @type {import("openapi-fetch").Client<paths>} */
const api = createClient({ baseUrl: process.argv[2] });

const slip = await api.POST("/v1/games", {
  // @ts-expect-error No kind is called so.
  body: { kind: "chesss" },
});
assert.equal(slip.response.status, 400);

const { data: created } = await api.POST("/v1/games", { body: { kind: "ultimate" } });
assert(created);
const path = { id: created.id };

/** @type {components["schemas"]["Game"] | undefined} */
let game = created;
// @ts-expect-error No status is called so.
assert(game.status !== "finsihed");
while (game?.turn) {
  /** @type {Record<string, string>} */
  const headers = { Authorization: `Bearer ${created.tokens[game.turn]}` };
  /** @type {components["schemas"]["MoveRequest"]} */
  const body = { move: game.legal_moves[0] };
  game = (await api.POST("/v1/games/{id}/moves", { params: { path }, headers, body })).data;
}
assert(game?.status === "finished");

// These answers are typed by the document alone, so a field that needed a cast would not compile.
const { data: read } = await api.GET("/v1/games/{id}", { params: { path } });
const { data: record } = await api.GET("/v1/games/{id}/moves", { params: { path } });
const { data: list } = await api.GET("/v1/games");
assert.equal(read?.last_move?.notation, record?.moves[game.ply - 1].notation);
assert.equal(list?.games[0].ply, game.ply);
const gif = await api.GET("/v1/games/{id}/game.gif", {
  params: { path, query: { size: 64 } },
  parseAs: "blob",
});
assert.equal(await gif.data?.slice(0, 6).text(), "GIF89a");

const stream = await api.GET("/v1/games/{id}/events", { params: { path }, parseAs: "text" });
/** @type {components["schemas"]["Event"]} */
const event = JSON.parse(stream.data?.split("data: ")[1] ?? "");
assert.deepEqual([event.type, event.game.outcome], ["moved", game.outcome]);
console.log(`ultimate: ${game.outcome?.reason} after ${game.ply} plies`);

const { data: account } = await api.POST("/v1/accounts", { body: { name: "Organiser" } });
const headers = { Authorization: `Bearer ${account?.token}` };
const terms = /** @type {const} */ ({ kind: "chess", clock: { per_move_ms: 60_000 } });
const seek = await api.POST("/v1/challenges", { headers, body: terms });
assert.equal(seek.data?.status, "open");
const { data: tournament } = await api.POST("/v1/tournaments", {
  headers,
  body: { name: "Night", format: "swiss", rounds: 1, ...terms },
});
const params = { path: { id: tournament?.id ?? "" } };
for (const body of [{}, { bot: 1 }])
  await api.POST("/v1/tournaments/{id}/join", { params, headers, body });
const started = await api.POST("/v1/tournaments/{id}/start", { params, headers });
assert.deepEqual(started.data?.pairings[0].seats, { white: 1, black: 2 });
