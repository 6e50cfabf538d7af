import assert from "node:assert/strict";
import { test } from "node:test";
import { stage } from "./support/browser.js";
import { download, seesGames, upload } from "./support/archive.js";
import { SCHOLARS_MATE } from "./support/games.js";

const shared = stage();

test("a PGN file is imported, stepped through, reviewed and downloaded", async () => {
  const reader = await shared.visit("/#/archive");
  const { page } = reader;
  await reader.sees("The archive is empty");
  await upload(reader, Buffer.from(`${SCHOLARS_MATE}\n[Event "Broken"]\n\n1. e5 *\n`));
  await reader.sees("1 game imported, 1 rejected.");
  await reader.sees(/move 1, line \d+\)$/);
  await page.getByRole("link", { name: "Attacker – Defender" }).click();
  await reader.seesHeadline("White wins");
  await reader.sees("Aiming at f7.");

  await page.keyboard.press("Home");
  await reader.seesSquare("e2, white pawn");
  await page.keyboard.press("ArrowRight");
  await reader.seesSquare("e4, white pawn, last move");

  await reader.press("Review this game");
  await page.getByRole("img", { name: "White's win percent after each move" }).waitFor();
  await reader.press("Blunder: Nf6");
  const { moves, accuracy } = await shared.server.call(`/games/${reader.gameId}/review`);
  await reader.sees("3… Nf6 is a blunder.");
  await reader.sees(moves[5].explanation);
  await page.locator(".arrow").waitFor();
  const shown = await page.locator(".accuracy").allTextContents();
  assert.deepEqual(shown, [`${Math.round(accuracy.white)}%`, `${Math.round(accuracy.black)}%`]);

  const other = await shared.visit(page.url());
  await other.sees("Nf6 is a blunder.");
  await reader.press("Nf6, blunder");
  await page.getByText("Details, share and download").click();
  assert.match(await download(reader, page.getByRole("link", { name: "PGN" })), /Qxf7#/);
});

test("a review in a grid game shows its progress, then marks the better square", async () => {
  const { id, tokens } = await shared.server.call("/games", {
    kind: "tic_tac_toe",
    moves: ["a1", "b2", "a2", "c1"],
  });
  await shared.server.call(`/games/${id}/moves`, { move: "a3" }, tokens.x);
  const reader = await shared.visit(`/#/games/${id}`);
  // Holding the first poll keeps the progress bar up, however quick the review is.
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await reader.page.route("**/review?wait_ms=*", (route) => released.then(() => route.continue()));
  await reader.press("Review this game");
  await reader.page.getByRole("progressbar").waitFor();
  release();
  await reader.press("Blunder: c1");
  await reader.seesSquare("a3, empty, better move");
});

test("the archive pages, filters and downloads, and its address keeps the search", async () => {
  const record = (round) =>
    `[White "Pager ${round}"]\n[Result "${round <= 3 ? "0-1" : "1/2-1/2"}"]\n\n1. d4 ${round <= 3 ? "0-1" : "1/2-1/2"}\n`;
  await shared.server.call(
    "/import",
    Array.from({ length: 30 }, (_, index) => record(index + 1)).join("\n"),
  );
  const reader = await shared.visit("/#/archive");
  const { page } = reader;
  await page.getByLabel("Search").fill(" pager ");
  await page.waitForURL(/q=pager$/);
  await page.keyboard.press("Enter");
  await reader.sees("30 games of “pager”");
  await reader.press("Show more");
  await seesGames(reader, 30);

  await page.getByText("More filters").click();
  await page.getByLabel(/^Result/).selectOption("Black wins");
  await seesGames(reader, 3);
  await page.reload();
  await seesGames(reader, 3);
  const pgn = await download(reader, page.getByRole("button", { name: "Download as PGN" }));
  assert.deepEqual(pgn.match(/Pager \d+/g), ["Pager 1", "Pager 2", "Pager 3"]);

  await page.getByRole("combobox", { name: "Game" }).selectOption("Ultimate");
  await reader.sees("No game matches");
  await reader.press("Download as PGN");
  await reader.sees("Only chess games have PGN. Download these as NDJSON.");
});

test("markup in names, tags and comments stays text on every screen", async () => {
  const markup = "<img src=x onerror=alert(1)><b id=injected>&amp;";
  const visitor = await shared.visit();
  const showsItAsText = async (selector) => {
    await visitor.page.locator(selector).getByText(markup).first().waitFor();
    assert.equal(await visitor.page.locator("#injected, img[src=x]").count(), 0);
  };
  await visitor.start({ opponent: "friend", fields: { "Your name": markup } });
  await showsItAsText(".player");
  await visitor.open("/#/");
  await showsItAsText(".lobby");

  await visitor.open("/#/archive");
  await upload(
    visitor,
    Buffer.from(`[Event "${markup}"]\n[Black "${markup}"]\n\n1. e4 {${markup}} *`),
  );
  await showsItAsText(".entries");
  await visitor.page.getByRole("link", { name: "Show this import" }).click();
  await showsItAsText(".archive .games");
  await visitor.page.getByLabel("Search").fill("injected");
  await showsItAsText("[role=listbox]");
  await visitor.page.keyboard.press("Escape");
  await visitor.page.locator(".game-item").click();
  await showsItAsText(".moves");
  await visitor.page.getByText("Details, share and download").click();
  await showsItAsText("dl");
});

test("an unknown game, a bad position and an unreachable server each get one message", async () => {
  const visitor = await shared.visit(null);
  visitor.expectFailedRequests(/404|422|net::ERR_/);
  await visitor.open("/#/games/7gq2m4xw9kd3t6vb");
  await visitor.seesHeadline("No such game");
  await visitor.open("/#/nowhere");
  await visitor.seesHeadline("No such page");

  await visitor.open("/#/");
  await visitor.fillNewGame({ fields: { "Starting position": "8/8/8/8/8/8/8/8 w - -" } });
  await visitor.press("Start game");
  await visitor.page.getByRole("alert").getByText(/king/).waitFor();

  await visitor.page.context().setOffline(true);
  await visitor.press("Start game");
  await visitor.page.getByRole("alert").getByText("The server cannot be reached").waitFor();
  await visitor.open("/#/archive");
  await visitor.sees("The server cannot be reached");
  assert.equal(await visitor.page.getByRole("alert").count(), 1);
});
