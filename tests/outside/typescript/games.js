// Playing, offers, messages and pictures.
/** @import { Schemas } from "./calls.js" */
import assert from "node:assert/strict";
import { admin, anyone, caller, newGame, ok } from "./calls.js";

export async function aGameIsPlayedToItsEnd() {
  const { game: created, at, seats } = await newGame({ kind: "ultimate" });
  /** @type {Schemas["Game"]} */
  let game = created;
  // @ts-expect-error No status is called so.
  assert(game.status !== "finsihed");
  while (game.turn) {
    const body = { move: game.legal_moves[0] };
    game = await ok(seats[game.ply % 2].POST("/v1/games/{id}/moves", { ...at, body }));
  }
  assert.equal(game.status, "finished");

  const { last_move } = await ok(anyone.GET("/v1/games/{id}", at));
  const { moves } = await ok(anyone.GET("/v1/games/{id}/moves", at));
  assert.equal(last_move?.notation, moves[game.ply - 1].notation);
  assert.equal((await ok(anyone.GET("/v1/games"))).games[0].ply, game.ply);
  const params = { path: { id: game.id, ply: 1 } };
  const view = await ok(anyone.GET("/v1/games/{id}/positions/{ply}", { params }));
  assert.equal(view.position, moves[0].position);

  const stream = await ok(anyone.GET("/v1/games/{id}/events", { ...at, parseAs: "text" }));
  /** @type {Schemas["Event"]} */
  const event = JSON.parse(stream.split("data: ")[1]);
  assert.deepEqual([event.type, event.game.outcome], ["moved", game.outcome]);
  console.log(`ultimate: ${game.outcome?.reason} after ${game.ply} plies`);
}

export async function theServerDescribesItself() {
  assert.equal((await ok(anyone.GET("/healthz"))).status, "ok");
  assert.equal((await ok(anyone.GET("/readyz"))).status, "ok");
  assert.match(await ok(admin.GET("/metrics", { parseAs: "text" })), /# EOF\n$/);
  assert((await ok(anyone.GET("/v1/kinds"))).kinds.some(({ kind }) => kind === "chess"));
  // @ts-expect-error No kind is called so.
  const { error } = await anyone.POST("/v1/games", { body: { kind: "chesss" } });
  assert.equal(error?.status, 400);
  const params = { path: { code: error.code } };
  assert.equal((await ok(anyone.GET("/problems/{code}", { params }))).title, error.title);
}

export async function aGuestJoinsGivesTimeAndAborts() {
  const { at } = await newGame({
    kind: "chess",
    seats: { black: { open: true } },
    clock: { initial_ms: 600_000, increment_ms: 0, first_move_ms: 600_000 },
  });
  const black = caller((await ok(anyone.POST("/v1/games/{id}/join", at))).tokens.black);
  const { clock } = await ok(
    black.POST("/v1/games/{id}/clock", { ...at, body: { side: "white", add_ms: 60_000 } }),
  );
  assert(clock && clock.remaining_ms.white > clock.remaining_ms.black);
  assert.equal((await ok(black.POST("/v1/games/{id}/abort", at))).outcome?.reason, "aborted");
}

export async function offersAreDeclinedAndAccepted() {
  const { at, seats } = await newGame({ kind: "tic_tac_toe" });
  const [x, o] = seats;
  await ok(x.POST("/v1/games/{id}/moves", { ...at, body: { move: "b2" } }));
  assert.equal((await ok(x.POST("/v1/games/{id}/takeback/offer", at))).offer?.type, "takeback");
  assert.equal((await ok(o.POST("/v1/games/{id}/takeback/decline", at))).offer, null);
  await ok(o.POST("/v1/games/{id}/moves", { ...at, body: { move: "a1" } }));
  await ok(o.POST("/v1/games/{id}/takeback/offer", at));
  assert.equal((await ok(x.POST("/v1/games/{id}/takeback/accept", at))).ply, 1);
  assert.equal((await ok(x.POST("/v1/games/{id}/draw/offer", at))).offer?.by, "x");
  assert.equal((await ok(o.POST("/v1/games/{id}/draw/decline", at))).offer, null);
  await ok(o.POST("/v1/games/{id}/draw/offer", at));
  assert.equal((await ok(x.POST("/v1/games/{id}/draw/accept", at))).outcome?.reason, "agreement");
}

export async function aRepetitionIsClaimed() {
  const shuffle = ["Nf3", "Nf6", "Ng1", "Ng8"];
  const { at, seats } = await newGame({ kind: "chess", moves: [...shuffle, ...shuffle] });
  const { outcome } = await ok(seats[0].POST("/v1/games/{id}/draw/claim", at));
  assert.equal(outcome?.reason, "threefold_repetition");
}

export async function aMessageIsSentMutedAndRemoved() {
  const { game, at, seats } = await newGame({ kind: "ultimate" });
  const [x, o] = seats;
  const read = () => ok(o.GET("/v1/games/{id}/messages", at));
  const sent = await ok(x.POST("/v1/games/{id}/messages", { ...at, body: { text: "Good luck" } }));
  assert.deepEqual([sent.number, sent.side, sent.text], [1, "x", "Good luck"]);
  await ok(o.PUT("/v1/games/{id}/mute", at));
  assert.equal((await read()).muted, true);
  await ok(o.DELETE("/v1/games/{id}/mute", at));
  assert.deepEqual((await read()).messages, [sent]);
  const params = { path: { id: game.id, number: sent.number } };
  await ok(x.DELETE("/v1/games/{id}/messages/{number}", { params }));
  assert.deepEqual((await read()).removed, [sent.number]);
}

export async function aGameIsDrawnInEachFormat() {
  const { at } = await newGame({ kind: "tic_tac_toe", moves: ["b2"] });
  assert.match(await ok(anyone.GET("/v1/games/{id}/board.txt", { ...at, parseAs: "text" })), /x/i);
  const svg = await ok(anyone.GET("/v1/games/{id}/board.svg", { ...at, parseAs: "text" }));
  assert.match(svg, /<svg/);
  const params = { ...at.params, query: { size: 64 } };
  const png = await ok(anyone.GET("/v1/games/{id}/board.png", { params, parseAs: "blob" }));
  assert.equal(await png.slice(1, 4).text(), "PNG");
  const gif = await ok(anyone.GET("/v1/games/{id}/game.gif", { params, parseAs: "blob" }));
  assert.equal(await gif.slice(0, 6).text(), "GIF89a");
}
