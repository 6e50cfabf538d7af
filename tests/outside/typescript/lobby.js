// Challenges, ratings, rematches, news and webhooks.
/** @import { AddressInfo } from "node:net" */
/** @import { Schemas } from "./calls.js" */
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { anyone, byId, eventually, firstNews, ok, signUp, WAIT_MS } from "./calls.js";

export async function aChallengeLeadsToARatedGameAndARematch() {
  const [ada, bob] = [await signUp("Ada"), await signUp("Bob")];
  const { next_cursor: cursor } = await ok(bob.GET("/v1/me/news"));
  const challenge = await ok(
    ada.POST("/v1/challenges", {
      body: {
        kind: "chess",
        to: "Bob",
        side: "white",
        rated: true,
        clock: { per_move_ms: 60_000 },
      },
    }),
  );
  const query = { cursor, wait_ms: WAIT_MS };
  const [news] = (await ok(bob.GET("/v1/me/news", { params: { query } }))).events;
  assert.deepEqual([news.type, news.challenge], ["challenge", challenge]);
  const stream = await ok(bob.GET("/v1/me/events", { parseAs: "stream" }));
  assert.deepEqual(await firstNews(stream, "challenge"), news);
  const { id } = await ok(bob.POST("/v1/challenges/{id}/accept", byId(challenge.id)));
  assert.equal((await ok(ada.GET("/v1/challenges/{id}", byId(challenge.id)))).status, "accepted");

  // A game is rated only once both sides have moved.
  const at = byId(id);
  await ok(ada.POST("/v1/games/{id}/moves", { ...at, body: { move: "e4" } }));
  await ok(bob.POST("/v1/games/{id}/moves", { ...at, body: { move: "e5" } }));
  assert.equal((await ok(ada.POST("/v1/games/{id}/resign", at))).outcome?.winner, "black");
  const path = /** @type {const} */ ({ name: "Bob", kind: "chess" });
  const read = () => ok(anyone.GET("/v1/accounts/{name}/ratings/{kind}", { params: { path } }));
  const rated = await eventually(async () => (await read()).history.at(0));
  assert.deepEqual([rated.game, Math.round(rated.change)], [id, 162]);
  const { accounts } = await ok(anyone.GET("/v1/ratings/{kind}", { params: { path } }));
  assert.equal(accounts[0].name, "Bob");

  const { rematch } = await ok(ada.POST("/v1/games/{id}/rematch", at));
  assert.deepEqual([rematch.of, rematch.status], [id, "offered"]);
  assert.deepEqual((await ok(bob.GET("/v1/games/{id}/rematch", at))).rematch, rematch);
}

export async function challengesAreCancelledAndDeclined() {
  const [cy, di] = [await signUp("Cy"), await signUp("Di")];
  const stream = await ok(anyone.GET("/v1/events", { parseAs: "stream" }));
  const seek = await ok(cy.POST("/v1/challenges", { body: { kind: "ultimate" } }));
  assert.deepEqual((await firstNews(stream, "challenge")).challenge, seek);
  assert.deepEqual((await ok(di.GET("/v1/challenges"))).challenges, [seek]);
  const cancelled = await ok(cy.POST("/v1/challenges/{id}/cancel", byId(seek.id)));
  assert.equal(cancelled.status, "cancelled");
  const direct = await ok(cy.POST("/v1/challenges", { body: { kind: "ultimate", to: "Di" } }));
  const declined = await ok(
    di.POST("/v1/challenges/{id}/decline", { ...byId(direct.id), body: { reason: "Later" } }),
  );
  assert.deepEqual([declined.status, declined.reason], ["declined", "Later"]);
}

export async function aWebhookDeliversTypedNews() {
  const [hooked, rival] = [await signUp("Hooked"), await signUp("Rival")];
  const receiver = createServer().listen(0, "127.0.0.1");
  await once(receiver, "listening");
  const url = `http://127.0.0.1:${/** @type {AddressInfo} */ (receiver.address()).port}/`;
  const delivery = once(receiver, "request", { signal: AbortSignal.timeout(WAIT_MS) });
  const made = await ok(hooked.POST("/v1/webhooks", { body: { url, types: ["challenge"] } }));
  assert.match(made.secret, /^whsec_/);
  const challenge = await ok(
    rival.POST("/v1/challenges", { body: { kind: "chess", to: "Hooked" } }),
  );
  const [request, response] = await delivery;
  const news = /** @type {Schemas["News"]} */ (await json(request));
  response.writeHead(204, { Connection: "close" }).end();
  receiver.close();
  assert.deepEqual(news.challenge, challenge);

  const at = byId(made.id);
  const listed = async () => (await ok(hooked.GET("/v1/webhooks"))).webhooks.map(({ url }) => url);
  const changed = await ok(hooked.PATCH("/v1/webhooks/{id}", { ...at, body: { enabled: false } }));
  assert.equal(changed.enabled, false);
  assert.deepEqual((await ok(hooked.GET("/v1/webhooks/{id}", at))).types, ["challenge"]);
  assert.deepEqual(await listed(), [url]);
  await ok(hooked.DELETE("/v1/webhooks/{id}", at));
  assert.deepEqual(await listed(), []);
}
