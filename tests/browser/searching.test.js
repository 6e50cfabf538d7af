import assert from "node:assert/strict";
import { test } from "node:test";
import { download, seesGames } from "./support/archive.js";
import { PHONE, stage } from "./support/browser.js";
import { ANNOTATED, record } from "./support/games.js";

const shared = stage();
const fillers = Array.from({ length: 60 }, (_, n) =>
  record(`Filler ${n}`, "Other", "2001.01.01", "1. a3"),
);
let stocked;
const stock = () =>
  (stocked ??= shared.server.call(
    "/import",
    [
      ANNOTATED,
      record("Tal, Mikhail", "Réti, Richard", "1928.03.??", "1. e4 c5 2. c3", "1/2-1/2"),
      record("Réti, Richard", "Tal, Mikhail", "1910.01.01", "1. Nf3 d5 2. c4", "0-1"),
      `[StudyName "Endings"]\n[ChapterName "The square"]\n\n1. h3 *\n\n`,
      ...fillers,
    ].join("\n"),
  ));

async function archive(query = "", options) {
  await stock();
  return shared.visit(`/#/archive${query}`, options);
}

const rows = (page) => page.locator(".game-item").allInnerTexts();

test("a name is suggested, and its games are counted, scored, narrowed and sorted", async () => {
  const reader = await archive();
  const { page } = reader;
  await reader.sees("64 games");
  await page.getByLabel("Search").fill("ret");
  await page.getByRole("option", { name: "Réti, Richard 3 games" }).waitFor();
  for (const key of ["ArrowDown", "Enter"]) await page.keyboard.press(key);
  await reader.sees("3 games of “Réti, Richard”");
  await page.getByRole("row", { name: "White 1 0 1 50%" }).waitFor();

  await page.getByLabel("Order").selectOption("Earliest played");
  await page.locator(".game-item").first().getByText("1910").waitFor();
  const dates = (await rows(page)).map((row) => row.match(/^.*19\d\d/m)[0]);
  assert.deepEqual(dates, ["1 Jan 1910", "1924", "Mar 1928"]);
  assert.match((await rows(page))[1], /New York/);

  await page.getByLabel("Against").fill("tal");
  await seesGames(reader, 2);
  await page.getByText("By opening").click();
  await reader.press("Sicilian Defense");
  await seesGames(reader, 1);
  await page.getByLabel("Their result").selectOption("Won");
  await reader.sees("No game matches");
});

test("a picked name or opening means exactly that one, until it is typed over", async () => {
  const games = [
    record("Li, Chao", "A", "2010.01.01", "1. d4 Nf6"),
    record("Li, Chao", "B", "2010.01.01", "1. d4 Nf6 2. c4 g6 3. Nc3 Bg7 4. e4 d6"),
    record("Chao, Li", "C", "2010.01.01", "1. d4 Nf6"),
  ];
  await stock();
  const { import: added } = await shared.server.call("/import", games.join(""));
  const reader = await archive();
  const { page } = reader;
  await page.getByLabel("Search").fill("chao");
  await page.getByRole("option", { name: "Li, Chao 2 games" }).click();
  await reader.sees("2 games of “Li, Chao”");
  await page.getByText("By opening").click();
  await page.getByRole("button", { name: "Indian Defense", exact: true }).click();
  await reader.sees("1 game of “Li, Chao” in the opening “Indian Defense”");
  await page.reload();
  await reader.sees("1 game of “Li, Chao” in the opening “Indian Defense”");
  await page.getByLabel("Search").fill("li chao");
  await reader.sees("2 games of “li chao” in the opening “Indian Defense”");
  const headers = { Authorization: `Bearer ${added.token}` };
  await fetch(new URL(`/v1/imports/${added.id}`, page.url()), { method: "DELETE", headers });
});

test("the box takes an opening, a code, an event or a position", async () => {
  const reader = await archive();
  const position = "rnbqkbnr/pp1ppppp/8/2p5/4P3/8/PPPP1PPP/RNBQKBNR w KQkq -";
  for (const [typed, count] of [
    ["sicilian", "2 games in the opening “sicilian”"],
    ["b22", "1 game in the opening “b22”"],
    ["york new", "1 game at “york new”"],
    ["blanc", "1 game with “blanc” in a name"],
    [position, "2 games reaching the position"],
  ]) {
    await reader.page.getByLabel("Search").fill(typed);
    await reader.sees(count);
  }
  await reader.page.locator(".game-item").first().click();
  await reader.seesSquare("c5, black pawn, last move");
});

test("a download takes the search as typed, and a refusal names the field", async () => {
  const reader = await archive("?min_rating=2000&max_rating=1000");
  reader.expectFailedRequests(/400/);
  await reader.sees("“Lowest rating” is 2000, which is above “Highest rating”, 1000.");
  await reader.open("/#/archive");
  await seesGames(reader, 24);
  await reader.page.clock.install();
  await reader.page.clock.pauseAt(Date.now() + 1000);
  await reader.page.getByLabel("Search").fill("capablanca");
  const pgn = await download(reader, reader.page.getByRole("button", { name: "Download as PGN" }));
  assert.deepEqual(pgn.match(/\[Black .*/g), ['[Black "Capablanca, José Raúl"]']);
});

test("Back returns to the same place in the same list", async () => {
  const reader = await archive("", PHONE);
  const { page } = reader;
  await reader.press("Show more");
  await seesGames(reader, 48);
  await reader.press("Show more");
  const chapter = page.getByRole("link", { name: /The square/ });
  await chapter.scrollIntoViewIfNeeded();
  const { y } = await chapter.boundingBox();
  await chapter.tap();
  await page.getByRole("grid").waitFor();
  await page.goBack();
  await seesGames(reader, 64);
  assert.equal((await chapter.boundingBox()).y, y);
  await reader.fitsTheScreen();
});

test("an import reports every game, reaches unlisted ones, and is undone", async () => {
  const reader = await archive("", PHONE);
  const { page } = reader;
  const hidden = Array.from({ length: 230 }, (_, n) =>
    record(`Hidden ${n}`, "B", "2002.02.02", "1. b3"),
  );
  const odd =
    record("Doubted", "B", "1999.13.45", "1. c3") + record("Refused", "B", "2002.02.02", "1. c5");
  await reader.press("Import");
  await page.getByLabel("Keep them unlisted").check();
  await page.getByLabel("A PGN or NDJSON file").setInputFiles({
    name: "club.pgn",
    mimeType: "text/plain",
    buffer: Buffer.from(hidden.join("") + hidden[0] + odd),
  });
  await page.getByRole("button", { name: "Import games" }).dblclick();
  await reader.sees("231 games imported, 1 already here, 1 with a warning, 1 rejected.");
  await reader.press("Show more");
  await page.getByRole("link", { name: "Hidden 229 – B" }).click();
  await reader.seesHeadline("White wins");
  await page.goBack();
  await page.getByLabel("Warned").check();
  assert.match(
    await page.locator(".entries").innerText(),
    /^232\s+Doubted – B\s+New\s+The date .*\.$/,
  );
  await reader.fitsTheScreen();

  await page.getByRole("link", { name: "Show this import" }).click();
  await reader.sees("231 games");
  await page.getByRole("link", { name: "from club.pgn" }).click();
  await reader.press("Undo club.pgn");
  await reader.press("Delete the games");
  await page.getByText("Imported in this browser").waitFor({ state: "hidden" });
  await page.getByLabel("Or paste PGN").fill(hidden[0]);
  await reader.press("Import games");
  await reader.sees("1 game imported.");
});
