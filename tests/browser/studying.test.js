import assert from "node:assert/strict";
import { test } from "node:test";
import { ownerOf } from "./support/archive.js";
import { PHONE, stage } from "./support/browser.js";
import { ANNOTATED, exported, record } from "./support/games.js";

const shared = stage();

const treeOf = async ({ page }) =>
  (await page.locator(".tree").innerText()).split(/\s+/).join(" ").trim();

test("variations are moves to step through, and the address keeps the ply", async () => {
  const reader = await ownerOf(shared, ANNOTATED);
  const { page } = reader;
  await reader.press("2. f4");
  await reader.seesSquare("f4, white pawn, last move");
  assert.doesNotMatch(await page.locator(".moves").innerText(), /[$%{(]/);
  await page.keyboard.press("ArrowRight");
  await reader.seesSquare("f4, black pawn, last move");
  for (let step = 0; step < 3; step++) await page.keyboard.press("ArrowLeft");
  await reader.seesSquare("e4, white pawn, last move");
  await page.keyboard.press("ArrowRight");
  await page.waitForURL(/ply=2$/);
  await page.reload();
  await reader.seesSquare("c5, black pawn, last move");

  await reader.press("Review this game");
  await page.getByRole("button", { name: /^g5!\?, \w+$/ }).waitFor();
});

test("on a phone the board, the move and its comment are in view together", async () => {
  const { imported } = await shared.server.call("/import", ANNOTATED);
  const reader = await shared.visit(`/#/games/${imported[0].id}?ply=2`, {
    ...PHONE,
    viewport: { width: 360, height: 640 },
  });
  await reader.press("or 1… e5?!");
  const comment = reader.page.getByRole("region", { name: "Comment" });
  await comment.getByText("is classical").waitFor();
  const [board, card] = [
    await reader.page.getByRole("grid").boundingBox(),
    await comment.boundingBox(),
  ];
  assert(board.y >= 0 && card.y + card.height <= 640, JSON.stringify([board, card]));
  assert.equal(await reader.page.getByRole("button", { name: /Annotate|Edit details/ }).count(), 0);
  await reader.fitsTheScreen();
});

test("the owner annotates and corrects, and another's edit is not lost in silence", async () => {
  const owner = await ownerOf(shared, ANNOTATED.replace("New York", "Vienna").replace("g5", "d6"));
  const { page, gameId } = owner;
  owner.expectFailedRequests(/409|422/);
  await owner.press("e4");
  await owner.press("Annotate");
  await page.getByRole("textbox", { name: "Comment" }).fill("Open it up.");
  await page.getByLabel("The move").selectOption("! Good move");
  await page.getByLabel("Moves to play instead").fill("d5");
  await owner.press("Save");
  await owner.sees(/Variation 1, "d5", does not fit/);
  await page.getByLabel("Moves to play instead").fill("d4 d5");
  await owner.press("Save");
  await owner.press("1. d4");
  const [first] = (await shared.server.call(`/games/${gameId}/moves`)).moves;
  assert.deepEqual([first.comment, first.nags], ["[%eval 0.3] Open it up.", [1]]);

  await owner.press("Edit details");
  const [{ token }] = await page.evaluate(() => JSON.parse(localStorage["plyboard.imports"]));
  await fetch(`${shared.server.url}/v1/games/${gameId}`, {
    method: "PATCH",
    headers: { Authorization: `Bearer ${token}` },
    body: JSON.stringify({ tags: { Site: "Elsewhere" } }),
  });
  await page.getByRole("dialog").getByLabel("Result").selectOption("Draw");
  await owner.press("Save");
  await owner.sees("The game was changed elsewhere");
  await owner.press("Save");
  await owner.seesHeadline("Draw");
  const { tags } = await shared.server.call(`/games/${gameId}`);
  assert.deepEqual([tags.Site, tags.Date], ["Elsewhere", "1924.??.??"]);
});

test("the analysis board branches from a game, with the engine and the explorer", async () => {
  const pgn =
    record("Ada", "Bob", "2020.01.02", "1. d4 d5 2. c4") +
    record("Cy", "Di", "2020.01.03", "1. d4 Nf6", "0-1");
  const { imported } = await shared.server.call("/import", pgn);
  const reader = await shared.visit(`/#/games/${imported[0].id}?ply=1`);
  const { page } = reader;
  await page.getByRole("link", { name: "Analyse" }).click();
  await page
    .getByRole("row", { name: "Nf6 1 White won 0, 0 drawn, Black won 1" })
    .getByRole("button")
    .click();
  await reader.sees("Indian Defense");
  await reader.move("c1g5");
  await reader.sees("No game in the archive reached this position.");
  await page.locator(".arrow").waitFor();
  assert.equal(await page.locator(".engine-line").count(), 3);
  assert.equal(await treeOf(reader), "1. d4 d5 1… Nf6 2. Bg5 2. c4");

  await reader.press("Make main line");
  await page.reload();
  await reader.seesSquare("g5, white bishop, last move");
  assert.equal(await treeOf(reader), "1. d4 Nf6 1… d5 2. c4 2. Bg5");
  await page.locator(".engine-line button").nth(1).click();
  await page.locator(".tree").getByText(/^3\. /).waitFor();
  await page.locator(".tree").getByText("2. Bg5").click();
  await reader.press("Delete from here");
  await page.getByRole("link", { name: /Cy v Di/ }).click();
  await reader.seesHeadline("Black wins");
  await page.goBack();
  await reader.seesHeadline("Analysis");
  assert.equal(await treeOf(reader), "1. d4 Nf6 1… d5 2. c4");
});

test("a game played over the board is typed in and saved, with its branches", async () => {
  const reader = await shared.visit("/#/analysis", PHONE);
  const { page } = reader;
  reader.expectFailedRequests(/422/);
  const type = async (moves) => {
    await page.getByLabel("Type moves").fill(moves);
    await page.keyboard.press("Enter");
  };
  await type("1.f3 e5 2. g4 Qh5 0-1");
  await page.getByRole("alert").getByText(/h5/).waitFor();
  assert.equal(await page.getByLabel("Type moves").inputValue(), "Qh5");
  await type("Qh4#");
  await reader.sees("Black wins. Checkmate.");
  await reader.press("Previous move");
  await type("d5 a3");
  await reader.seesSquare("a3, white pawn, last move");
  await reader.fitsTheScreen();
  await reader.press("Save as a game");
  await page.getByRole("textbox", { name: "White" }).fill("Fool");
  assert.deepEqual(await page.locator("[name=result] :enabled").allTextContents(), ["Black wins"]);
  await page.getByRole("button", { name: "Save", exact: true }).dblclick();
  await reader.seesHeadline("Black wins");
  const { games } = await shared.server.call("/games?player=Fool");
  assert.deepEqual(
    games.map(({ outcome }) => outcome.reason),
    ["checkmate"],
  );
  const { moves } = await shared.server.call(`/games/${games[0].id}/moves`);
  assert.match(moves[3].variations.join(), /d5.*a3/);
});

test("a pasted position of another kind opens its own board, and a bad one is explained", async () => {
  const reader = await shared.visit("/#/analysis");
  reader.expectFailedRequests(/422/);
  await reader.press("New board");
  await reader.page.getByLabel("Position to paste").fill("8/8/8/8/8/8/8/8 w - -");
  await reader.press("Open");
  await reader.page.getByRole("dialog").getByText(/king/).waitFor();
  await reader.page.getByLabel("Position to paste").fill(" xx./oo./... x ");
  await reader.press("Open");
  await reader.seesSquare("c3, empty, legal move, better move");
  await reader.move("c3");
  await reader.sees("X wins. A line was completed.");
});

test("a grid game's variation shows the right board after either side's move", async () => {
  const games = [
    exported("tic_tac_toe", ["a1", { move: "b2", variations: ["c3 a3 b1"] }]),
    exported("tic_tac_toe", ["a1", { move: "b2", variations: ["c3 a3 b1"] }], {
      options: { first: "o" },
    }),
    exported("ultimate", ["e5", { move: "d4", variations: ["f6 h8 e6"] }]),
  ];
  const { imported } = await shared.server.call("/import", games.join(""));
  const reader = await shared.visit(null);
  const lines = [
    ["c3, O", "a3, X", "b1, O"],
    ["c3, X", "a3, O", "b1, X"],
    ["f6, O", "h8, X", "e6, O"],
  ];
  for (const [index, [first, ...rest]] of lines.entries()) {
    await reader.open(`/#/games/${imported[index].id}`);
    await reader.page.locator(`a[href*="${imported[index].id}"]`).first().waitFor();
    await reader.press(`1… ${first.slice(0, 2)}`);
    await reader.seesSquare(`${first}, last move`);
    for (const square of rest) {
      await reader.press("Next move");
      await reader.seesSquare(`${square}, last move`);
    }
  }
});

test("a game that went on past an automatic draw can be analysed to its end", async () => {
  const from = (fen, moves) => `[FEN "${fen}"]\n\n${moves} 1/2-1/2\n\n`;
  const games = [
    [`${"Nf3 Nf6 Ng1 Ng8 ".repeat(5)} e4 (d4 d5) e5 1/2-1/2\n\n`, "e5, black pawn"],
    [from("7k/8/6K1/8/8/8/8/1R6 w - - 149 120", "Rb2 Kg8 Rb3 Kh8"), "h8, black king"],
    [from("7k/8/6K1/6r1/8/8/8/1B6 w - - 0 1", "Kxg5 Kg7 Kf5 Kf7"), "f7, black king"],
  ];
  const reader = await shared.visit(null);
  for (const [pgn, square] of games) {
    const { imported } = await shared.server.call("/import", pgn);
    await reader.open(`/#/games/${imported[0].id}`);
    await reader.page.getByRole("link", { name: "Analyse" }).click();
    await reader.seesHeadline("Analysis");
    await reader.seesSquare(`${square}, last move`);
    await reader.page.locator(".explorer .games").waitFor();
  }
});

test("every symbol is shown, and Back keeps the flip and the place in a variation", async () => {
  const pgn = "1. e4 $11 e5 $8 (1... c5 $12 2. -- d5 $86) 2. Nf3 $20 Nc6 $21 $0 *";
  const { imported } = await shared.server.call("/import", pgn);
  const reader = await shared.visit(`/#/games/${imported[0].id}`);
  const { page } = reader;
  await reader.seesMoves(["e4 =", "e5□", "1… c5 =", "2. --", "d5 $86", "Nf3 +−−", "Nc6 −−+"]);
  const isAsLeft = async () => {
    await reader.seesSquare("d5, black pawn, last move");
    assert.equal(await page.getByRole("gridcell").first().getAttribute("data-square"), "h1");
  };
  await reader.press("Flip the board");
  await reader.press("d5 $86");
  await page.getByRole("link", { name: "Analyse" }).click();
  await reader.seesHeadline("Analysis");
  await isAsLeft();
  await page.reload();
  await isAsLeft();
  await page.goBack();
  await reader.seesHeadline("No result");
  await isAsLeft();
  await reader.press("Previous move");
  await reader.press("Previous move");
  await reader.seesSquare("c5, black pawn, last move");
});

test("an analysis is saved back to its game, or as a copy, with all its names and notes", async () => {
  const owner = await ownerOf(shared, ANNOTATED.replace("New York", "Moscow").replace("g5", "a6"));
  const { page, gameId } = owner;
  const notesOf = async (id) =>
    (await shared.server.call(`/games/${id}/moves`)).moves.map(
      ({ notation, nags, comment, variations }) =>
        [notation, ...nags, comment ?? "", ...variations].join("|"),
    );
  const [first, , third] = await notesOf(gameId);
  const second = "c5|3||{Or else} 1... e5 $6 {is classical} 2. Nf3 (2. f4 exf4) 2... Nc6";
  await page.getByRole("link", { name: "Analyse" }).click();
  await owner.press("Previous move");
  await page.getByLabel("Type moves").fill("2... d6! {Solid.} 3. d4 (3. Bb5+!? =) Bg4?! +=");
  await page.keyboard.press("Enter");
  await page.locator(".tree").getByText("Bg4?! +=").waitFor();
  // The history is written at most every 150 ms.
  await page.waitForFunction(() => JSON.stringify(history.state).includes('"nags":[6,14]'));
  await page.reload();
  await owner.press("Save as a game");
  await owner.sees("The line on the board is not the main line.");
  await owner.press("Save");
  await owner.seesHeadline("White wins");
  assert.equal(owner.gameId, gameId);
  const typed = "2... d6 $1 {Solid.} 3. d4 (3. Bb5+ $5 $10) 3... Bg4 $6 $14";
  assert.deepEqual(await notesOf(gameId), [first, second, third, `a6|5||${typed}`]);
  assert.equal((await shared.server.call("/games?tag=Event:Moscow")).games.length, 1);

  await page.goBack();
  await owner.press("Save as a game");
  await page.getByLabel("On the board: 2… d6").check();
  await page.getByLabel("Result").selectOption("Draw");
  await owner.press("Save");
  await owner.seesHeadline("Draw");
  const promoted = ["d6|1|Solid.|2... a6 $5", "d4||3. Bb5+ $5 $10", "Bg4|6|14|"];
  assert.deepEqual(await notesOf(gameId), [first, second, third, ...promoted]);

  const reader = await shared.visit(`/#/analysis?game=${gameId}`);
  await reader.press("Save as a game");
  assert.equal(await reader.page.getByLabel("This game").count(), 0);
  await reader.page.getByLabel("Round").fill("2");
  await reader.press("Save");
  await reader.seesHeadline("Draw");
  const { id, seats, tags } = await shared.server.call(`/games/${reader.gameId}`);
  assert.notEqual(id, gameId);
  assert.deepEqual(
    [seats.white.name, tags.Event, tags.Date],
    ["Réti, Richard", "Moscow", "1924.??.??"],
  );
  assert.deepEqual(await notesOf(id), await notesOf(gameId));
});
