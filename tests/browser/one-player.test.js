import assert from "node:assert/strict";
import { test } from "node:test";
import { PHONE, stage } from "./support/browser.js";
import { SCHOLARS_MATE } from "./support/games.js";

const shared = stage();

async function onOneDevice(choices, options) {
  const player = await shared.visit("/", options);
  await player.start({ opponent: "local", ...choices });
  return player;
}

const from = (position) => ({ "Starting position": position });

test("a game against the computer is played to its end, and then again", async () => {
  const player = await shared.visit();
  await player.start({ kind: "tic_tac_toe", opponent: "computer", level: 8, side: "o" });
  const { page, gameId } = player;
  const offered = page.locator(".target").first();
  const again = page.getByRole("button", { name: "Play again" });
  for (await offered.waitFor(); await offered.isVisible(); await offered.or(again).waitFor()) {
    await offered.click();
  }
  const { outcome, seats } = await shared.server.call(`/games/${gameId}`);
  assert.equal(seats.x.bot, 8);
  await player.seesHeadline(outcome.winner ? "You lose" : "Draw");
  await player.seesMoves(await shared.server.notations(gameId));

  await again.click();
  await player.seesHeadline("Your move");
  assert.notEqual(player.gameId, gameId);
  await player.sees("Computer, level 8");
});

test("a promotion asks for the piece, and can be called off", async () => {
  const player = await onOneDevice({ fields: from(" 8/P6k/8/7p/8/8/8/K7 w - - 0 40 ") });
  await player.move("a7a8");
  await player.press("Cancel");
  await player.drag("a7", "a8");
  await player.press("Knight");
  await player.seesSquare("a8, white knight, last move");
  await player.seesMoves(["a8=N"]);
  assert.equal(await player.page.locator(".moves span").first().textContent(), "40");
});

test("in Chess960 the king castles onto its rook", async () => {
  const player = await onOneDevice({
    fields: { Chess960: true, ...from("4k3/8/8/8/8/8/8/RK6 w A -") },
  });
  await player.move("b1a1");
  await player.seesSquare("c1, white king");
  await player.seesMoves(["O-O-O"]);
});

test("a move is dragged, made with the keys or typed", async () => {
  const player = await onOneDevice({});
  await player.drag("e2", "e4");
  await player.seesHeadline("Black to move");
  await player.page.locator("[data-square=e7].movable").focus();
  await player.page.keyboard.press("Enter");
  await player.seesSquare("e5, empty, legal move");
  for (const key of ["ArrowDown", "ArrowDown", "Space"]) await player.page.keyboard.press(key);
  await player.page.locator("[data-square=g1].movable").waitFor();
  await player.page.getByLabel("Type a move").fill(" nf3 ");
  await player.page.keyboard.press("Enter");
  await player.seesMoves(["e4", "e5", "Nf3"]);
  await player.hears("White: knight f3.");
});

test("a refused move shows the server's sentence and changes nothing", async () => {
  const player = await onOneDevice({});
  player.expectFailedRequests(/422/);
  const answer = player.page.waitForResponse("**/moves?*");
  await player.drag("a1", "a4");
  const { code, detail } = await (await answer).json();
  assert.equal(code, "path_blocked");
  await player.sees(detail);
  await player.seesSquare("a1, white rook");
});

test("a move whose answer is lost is sent again and played once", async () => {
  const player = await onOneDevice({ kind: "tic_tac_toe" });
  player.expectFailedRequests(/net::ERR_/);
  const loseTheAnswer = (route) => route.fetch().then(() => route.abort());
  await player.page.route("**/moves?*", loseTheAnswer, { times: 1 });
  const repeated = player.page.waitForResponse("**/moves?*");
  await player.moves("b2 a1");
  assert.equal((await (await repeated).json()).last_move.move, "b2");
  await player.seesMoves(["b2", "a1"]);
});

test("an action made while an answer is still awaited is not dropped", async () => {
  const player = await onOneDevice({ kind: "tic_tac_toe" });
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await player.page.route("**/moves?*", async (route) => {
    const response = await route.fetch();
    await released;
    await route.fulfill({ response });
  });
  await player.move("b2");
  await player.seesHeadline("O to move");
  await player.press("Offer draw");
  release();
  await player.sees("O offers a draw.");
});

test("a hidden tab gives up its stream, and its title still tells whose move it is", async () => {
  const seats = { o: { open: true } };
  const { id, tokens } = await shared.server.call("/games", { kind: "tic_tac_toe", seats });
  const player = await shared.visit(`/#/games/${id}`);
  const { page } = player;
  await player.press("Join as O");
  await player.seesHeadline("X to move");
  const closed = page.waitForEvent("requestfailed", (request) => request.url().includes("/events"));
  // A headless tab is never hidden of its own accord.
  await page.evaluate(() => {
    Object.defineProperty(document, "hidden", { value: true });
    document.dispatchEvent(new Event("visibilitychange"));
  });
  await closed;
  await shared.server.call(`/games/${id}/moves`, { move: "b2" }, tokens.x);
  await page.waitForFunction(() => document.title === "Your move · Plyboard");
  await player.seesMoves(["b2"]);
});

test("a repetition is claimed, as it stands or with the move that makes it", async () => {
  const player = await onOneDevice({});
  await player.moves("g1f3 g8f6 f3g1 f6g8 g1f3 g8f6 f3g1 f6g8");
  await player.press("Claim draw");
  await player.sees("Threefold repetition.");

  await player.press("Play again");
  await player.moves("g1f3 g8f6 f3g1 f6g8 g1f3 g8f6 f3g1");
  await player.page.locator("[data-square=f6].movable").waitFor();
  await player.page.getByLabel("Type a move").fill("Ng8");
  await player.press("Play and claim");
  await player.sees("Threefold repetition.");
});

test("on one device a move is taken back at once, and resigning asks first", async () => {
  const player = await onOneDevice({ kind: "tic_tac_toe" });
  await player.moves("b2 a1 c3");
  await player.seesSquare("a3, empty, legal move");
  await player.press("Take back");
  await player.seesMoves(["b2", "a1"]);
  await player.press("Resign");
  await player.press("Keep playing");
  await player.press("Resign");
  await player.page.getByRole("dialog").getByRole("button", { name: "Resign" }).click();
  await player.seesHeadline("O wins");
});

test("a clock runs on the server's time, however wrong the device's is, and its flag falls", async () => {
  const player = await shared.visit(null);
  await player.page.clock.setSystemTime(Date.now() + 3_600_000);
  await player.open("/");
  const fields = { "Minutes each": "0.1", "Seconds added": "0" };
  await player.start({ kind: "tic_tac_toe", opponent: "local", clock: "custom", fields });
  await player.sees(/[45]:\d\d for the first move/);
  await player.moves("b2 a1");
  await player.page
    .getByLabel("X's clock")
    .getByText(/0:0[1-5]/)
    .waitFor();
  assert.equal(await player.page.getByLabel("O's clock").textContent(), "0:06.0");
  await player.seesHeadline("O wins");
  assert.equal(await player.page.getByLabel("X's clock").textContent(), "0:00.0");
});

test("every screen fits a 360 px phone, where moves are tapped", async () => {
  const player = await shared.visit("/", { ...PHONE, colorScheme: "dark" });
  await player.seesHeadline("Open seats");
  await player.fitsTheScreen();
  await player.start({
    opponent: "computer",
    side: "white",
    clock: "3+2",
    fields: { "Your name": "W".repeat(100) },
  });
  await player.square("e2").tap();
  await player.square("e4").tap();
  await player.page.locator(".moves button").nth(1).waitFor();
  await player.fitsTheScreen();

  const { imported } = await shared.server.call("/import", SCHOLARS_MATE);
  await player.open(`/#/games/${imported[0].id}`);
  await player.press("Review this game");
  await player.sees("Accuracy");
  await player.fitsTheScreen();

  await player.open("/#/archive");
  await player.sees("WWW");
  await player.fitsTheScreen();
});

test("on squares smaller than a fingertip, the first tap only aims", async () => {
  const player = await onOneDevice({ kind: "tic_tac_toe", fields: { "Board size": "19" } }, PHONE);
  await player.square("a19").tap();
  await player.square("j10").tap();
  await player.seesSquare("j10, empty, legal move, tap again to play");
  await player.square("j10").tap();
  await player.seesMoves(["j10"]);
  await player.fitsTheScreen();
});
