// Tournaments, online and over the board.
/** @import { Schemas } from "./calls.js" */
import assert from "node:assert/strict";
import { admin, anyone, byId, firstNews, ok, signUp } from "./calls.js";

const OPENING = "rnbqkbnr/pppp1ppp/8/4p3/4P3/8/PPPP1PPP/RNBQKBNR w KQkq - 0 2";

export async function aMatchIsAdjudicatedCancelledAndDeleted() {
  const host = await signUp("Host");
  /** @type {Schemas["TournamentRequest"]} */
  const plan = {
    name: "Match",
    format: "round_robin",
    kind: "chess",
    cycles: 2,
    manual_rounds: true,
    positions: [OPENING],
    clock: { per_move_ms: 60_000 },
  };
  const { id } = await ok(host.POST("/v1/tournaments", { body: plan }));
  const at = byId(id);
  const book = await ok(anyone.GET("/v1/tournaments/{id}/positions", at));
  assert.deepEqual(book.positions, [OPENING]);
  const stream = await ok(anyone.GET("/v1/tournaments/{id}/events", { ...at, parseAs: "stream" }));
  await ok(host.POST("/v1/tournaments/{id}/join", at));
  assert.equal((await firstNews(stream, "tournament")).tournament?.id, id);
  await ok(host.POST("/v1/tournaments/{id}/join", { ...at, body: { bot: 1 } }));
  const [{ game, seats }] = (await ok(host.POST("/v1/tournaments/{id}/start", at))).pairings;
  assert(game);
  assert.deepEqual(seats, { white: 1, black: 2 });
  const { outcome } = await ok(
    host.POST("/v1/games/{id}/adjudicate", {
      ...byId(game),
      body: { result: "win", winner: "white" },
    }),
  );
  assert.equal(outcome?.reason, "adjudication");
  const [best] = (await ok(anyone.GET("/v1/tournaments/{id}", at))).standings;
  assert.deepEqual([best.number, best.points, best.tiebreaks.wins], [1, 1, 1]);

  assert.equal((await ok(host.POST("/v1/tournaments/{id}/cancel", at))).status, "cancelled");
  assert.equal((await ok(anyone.GET("/v1/tournaments"))).tournaments[0].id, id);
  await ok(admin.DELETE("/v1/tournaments/{id}", at));
  assert.equal((await anyone.GET("/v1/tournaments/{id}", at)).error?.status, 404);
}

export async function anArbiterRunsANightOverTheBoard() {
  const arbiter = await signUp("Arbiter");
  /** @type {Schemas["TournamentRequest"]} */
  const plan = {
    name: "Nihgt",
    format: "swiss",
    kind: "chess",
    rounds: 3,
    over_the_board: true,
    manual_rounds: true,
  };
  const { id } = await ok(arbiter.POST("/v1/tournaments", { body: plan }));
  const at = byId(id);
  let night = await ok(arbiter.PATCH("/v1/tournaments/{id}", { ...at, body: { name: "Night" } }));
  assert.equal(night.name, "Night");
  for (const name of ["Al", "Bea", "Col", "Dot", "Edd"])
    await ok(arbiter.POST("/v1/tournaments/{id}/join", { ...at, body: { name } }));
  const spelling = { entrant: "Edd", name: "Ed" };
  night = await ok(arbiter.PATCH("/v1/tournaments/{id}/entrants", { ...at, body: spelling }));
  assert(night.standings.some(({ name }) => name === "Ed"));
  const query = { name: "Ed", round: 2 };
  const bye = { ...query, points: 0.5 };
  night = await ok(arbiter.POST("/v1/tournaments/{id}/byes", { ...at, body: bye }));
  assert.deepEqual(night.byes, [{ ...bye, number: null }]);
  night = await ok(
    arbiter.DELETE("/v1/tournaments/{id}/byes", { params: { path: { id }, query } }),
  );
  assert.deepEqual(night.byes, []);
  night = await ok(arbiter.POST("/v1/tournaments/{id}/withdraw", { ...at, body: { name: "Ed" } }));
  assert.equal(night.standings.length, 4);

  /** @type {(board: number, result: Schemas["BoardResult"]) => Promise<Schemas["Tournament"]>} */
  const setResult = (board, result) =>
    ok(
      arbiter.PUT("/v1/tournaments/{id}/rounds/{round}/boards/{board}", {
        params: { path: { id, round: 1, board } },
        body: { result },
      }),
    );
  await ok(arbiter.POST("/v1/tournaments/{id}/start", at));
  await setResult(1, "0-1");
  await setResult(2, "1/2-1/2");
  const correction = (await setResult(1, "1-0")).corrections.at(-1);
  assert.deepEqual([correction?.from, correction?.to], ["0-1", "1-0"]);
  assert.equal((await ok(arbiter.POST("/v1/tournaments/{id}/next-round", at))).round, 2);
  night = await ok(arbiter.POST("/v1/tournaments/{id}/finish", at));
  assert.equal(night.status, "finished");
  const points = night.standings.map(({ points }) => points);
  assert.deepEqual(points, [1, 0.5, 0.5, 0]);
  const report = await ok(anyone.GET("/v1/tournaments/{id}/trf", { ...at, parseAs: "text" }));
  assert.match(report, /012 Night/);
}
