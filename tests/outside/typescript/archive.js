// Imports, searches, corrections, analysis and reviews.
/** @import { Schemas } from "./calls.js" */
import assert from "node:assert/strict";
import { admin, anyone, byId, caller, ok, signUp, WAIT_MS } from "./calls.js";

/** @param {string} white */
const foolsMate = (white) => ({
  body: `[White "${white}"] [Black "Greco"] 1. f3 e5 2. g4 Qh4# 0-1`,
  bodySerializer: String,
  headers: { "Content-Type": "text/plain" },
});

export async function anImportIsOpenedFilledRenamedAndUndone() {
  const owner = await signUp("Keeper");
  const opened = await ok(owner.POST("/v1/imports"));
  assert.deepEqual([opened.account, opened.name, opened.games], ["Keeper", null, 0]);
  const [at, params] = [byId(opened.id), { query: { import: opened.id } }];
  const { imported } = await ok(owner.POST("/v1/import", { params, ...foolsMate("Undone") }));
  const renamed = await ok(owner.PATCH("/v1/imports/{id}", { ...at, body: { name: "Club" } }));
  assert.deepEqual([renamed.name, renamed.games], ["Club", 1]);
  assert.deepEqual(await ok(owner.GET("/v1/imports/{id}", at)), renamed);
  assert.deepEqual((await ok(owner.GET("/v1/imports"))).imports, [renamed]);
  const game = byId(imported[0].id);
  assert.equal((await ok(owner.GET("/v1/games/{id}/related", game))).import, opened.id);
  await ok(owner.DELETE("/v1/imports/{id}", at));
  assert.equal((await anyone.GET("/v1/games/{id}", game)).error?.status, 404);
}

export async function aGameIsCorrectedFoundExportedAndDeleted() {
  const report = await ok(anyone.POST("/v1/import", foolsMate("Polerino")));
  const [{ id }] = report.imported;
  const [at, owner] = [byId(id), caller(report.import.token)];
  const correction = { names: { white: "Polerio" } };
  const { seats } = await ok(owner.PATCH("/v1/games/{id}", { ...at, body: correction }));
  assert.equal(seats.white.name, "Polerio");
  const move = { params: { path: { id, ply: 3 } } };
  const note = { nags: [4], variations: ["e4"] };
  await ok(owner.PUT("/v1/games/{id}/moves/{ply}/annotation", { ...move, body: note }));
  const { variations } = await ok(anyone.GET("/v1/games/{id}/moves/{ply}/variations", move));
  assert.equal(variations[0].moves[0].notation, "e4");

  assert.match(await ok(anyone.GET("/v1/games/{id}/pgn", { ...at, parseAs: "text" })), /Qh4# 0-1/);
  const params = /** @type {const} */ ({ query: { kind: "chess", player: "Polerio" } });
  /** @type {Schemas["ExportedGame"]} */
  const exported = JSON.parse(await ok(anyone.GET("/v1/export", { params, parseAs: "text" })));
  assert.deepEqual(exported.moves[2].nags, [4]);
  const { names } = await ok(anyone.GET("/v1/names", { params: { query: { q: "Poler" } } }));
  assert.equal(names[0].name, "Polerio");
  assert.equal((await ok(anyone.GET("/v1/stats", { params }))).wins.black, 1);
  assert.equal((await ok(anyone.GET("/v1/explorer", { params }))).moves[0].notation, "f3");
  await ok(admin.DELETE("/v1/games/{id}", at));
  assert.deepEqual((await ok(anyone.GET("/v1/games", { params }))).games, []);
}

export async function aPositionIsViewedAndAnalysed() {
  /** @type {Schemas["PositionRequest"]} */
  const body = { kind: "tic_tac_toe", moves: ["a1", "b1", "a2", "b2"] };
  assert.equal((await ok(anyone.POST("/v1/positions", { body }))).turn, "x");
  const best = await ok(anyone.POST("/v1/analysis", { body }));
  assert.deepEqual([best.best_move, best.proven?.winner], ["a3", "x"]);
}

export async function reviewsFindAPlayersMistakes() {
  const [{ id }] = (await ok(anyone.POST("/v1/import", foolsMate("Fool")))).imported;
  const query = { player: "Fool" };
  const waiting = { query: { ...query, wait_ms: WAIT_MS } };
  assert.equal((await ok(anyone.POST("/v1/reviews", { params: waiting }))).done, 1);
  await ok(anyone.DELETE("/v1/reviews", { params: { query } }));
  const counts = await ok(anyone.GET("/v1/reviews", { params: { query } }));
  assert.deepEqual([counts.games, counts.done, counts.queued], [1, 1, 0]);
  const review = await ok(anyone.GET("/v1/games/{id}/review", byId(id)));
  assert.deepEqual([review.status, review.moves[2].label], ["done", "blunder"]);
  assert.deepEqual(await ok(anyone.POST("/v1/games/{id}/review", byId(id))), review);

  const { mistakes } = await ok(
    anyone.GET("/v1/mistakes", { params: { query: { ...query, theme: ["mate"] } } }),
  );
  const [{ game, notation, ply, best_move }] = mistakes;
  assert.deepEqual([game, notation], [id, "g4"]);
  const better = { params: { path: { id, ply } }, body: { move: best_move } };
  assert((await ok(anyone.POST("/v1/games/{id}/moves/{ply}/try", better))).good);
  const insights = await ok(anyone.GET("/v1/insights", { params: { query } }));
  assert.deepEqual([insights.reviewed, insights.moves], [1, 2]);
  assert(insights.themes.some(({ name }) => name === "mate"));
}
