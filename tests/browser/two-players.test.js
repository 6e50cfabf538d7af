import assert from "node:assert/strict";
import { test } from "node:test";
import { stage } from "./support/browser.js";
import { invite, takeTurns } from "./support/visitor.js";

const shared = stage();

test("two browsers play chess to mate through an invitation, while a third watches", async () => {
  const { host, guest, link } = await invite(shared, { kind: "chess", side: "white" });
  assert.match(link, /^http:\/\/127\.0\.0\.1:\d+\/#\/games\/\w+$/);
  const watcher = await shared.visit(link);
  await watcher.seesHeadline("White to move");
  assert.equal(await watcher.page.locator(".movable, .actions").count(), 0);
  assert.equal(await guest.page.getByRole("gridcell").first().getAttribute("data-square"), "h1");

  await takeTurns([host, guest], "f2f3 e7e5 g2g4 d8h4");
  await guest.seesHeadline("You win");
  await host.seesHeadline("You lose");
  await host.seesSquare("e1, white king, in check");
  await host.hears("Black: queen h4, checkmate.");
  await watcher.seesHeadline("Black wins");
  await watcher.seesMoves(["f3", "e5", "g4", "Qh4#"]);
});

test("two browsers play tic-tac-toe to a line, which is marked", async () => {
  const fields = { "Board size": "4", "In a row to win": "3" };
  const { host, guest } = await invite(shared, { kind: "tic_tac_toe", side: "o", fields });
  await takeTurns([guest, host], "b2 a1 c3 a2 d4");
  await guest.seesHeadline("You win");
  await host.seesSquare("d4, X, last move, winning line");
  await host.seesSquare("b2, X, winning line");
  assert.equal(await host.page.locator(".strike").getAttribute("d"), "M1.5 2.5L3.5 0.5");
});

test("two browsers play Ultimate to three boards in a row", async () => {
  const { host, guest } = await invite(shared, { kind: "ultimate", side: "x" });
  await host.move("d4");
  await guest.sees("O plays in the south-west board.");
  const offered = await guest.page
    .locator(".target")
    .evaluateAll((all) => all.map((cell) => cell.dataset.square));
  assert.deepEqual(offered.sort(), ["a1", "a2", "a3", "b1", "b2", "b3", "c1", "c2", "c3"]);

  await takeTurns([guest, host], "a2 a6 c8 h6 f8 i6 i8 g6 b8 e4 e2 f4 g2 c6 h8 b6");
  await host.seesHeadline("You win");
  await guest.seesSquare("e5, empty, board won by X");
  assert.equal(await guest.page.locator(".regions .won.x").count(), 3);
  assert.equal(await guest.page.locator(".strike").count(), 1);
});

test("a listed game is joined from the lobby, and a latecomer is told that the seat is taken", async () => {
  const { id } = await shared.server.call("/games", {
    kind: "tic_tac_toe",
    seats: { x: { name: "Lobby host" }, o: { open: true } },
  });
  const late = await shared.visit(null);
  late.expectFailedRequests(/409/);
  // With its stream held back, this browser still sees the seat open after it has gone.
  await late.page.route("**/events?*", () => {});
  await late.open(`/#/games/${id}`);
  await late.seesHeadline("A seat is open");

  const first = await shared.visit();
  await first.page.getByRole("link", { name: /Lobby host/ }).click();
  await first.press("Join as O");
  await first.seesHeadline("X to move");

  const answer = late.page.waitForResponse("**/join");
  await late.press("Join as O");
  const { code, detail } = await (await answer).json();
  assert.equal(code, "seat_taken");
  await late.sees(detail);
});

test("offers are withdrawn, declined and accepted", async () => {
  const { host, guest } = await invite(shared, { kind: "chess", side: "white" });
  await takeTurns([host, guest], "e2e4 e7e5 d1h5");
  await host.seesHeadline("Black to move");
  await host.press("Take back");
  await guest.sees("White asks to take back.");
  await guest.press("Accept");
  await host.sees("The move was taken back.");
  await host.seesMoves(["e4", "e5"]);

  await host.press("Offer draw");
  await guest.press("Decline");
  await host.sees("Black declined the draw offer.");
  await guest.press("Offer draw");
  await host.sees("Black offers a draw.");
  await guest.press("Withdraw");
  await host.sees("Black withdrew the draw offer.");
  await host.press("Offer draw");
  await guest.press("Accept");
  await host.seesHeadline("Draw");
  await host.sees("By agreement.");
});

test("a reload keeps the seat, and a server restart loses and doubles no move", async () => {
  const { host, guest } = await invite(shared, { kind: "chess", side: "white" });
  for (const player of [host, guest]) player.expectFailedRequests(/net::ERR_/);
  await takeTurns([host, guest], "e2e4 e7e5");
  await host.seesHeadline("Your move");
  await host.page.reload();
  await host.seesHeadline("Your move");

  await shared.server.kill();
  await guest.sees("Connection lost");
  await host.move("g1f3");
  await host.sees("Connection lost");
  await shared.server.launch();

  await guest.move("b8c6");
  const played = ["e4", "e5", "Nf3", "Nc6"];
  for (const player of [host, guest]) {
    await player.seesMoves(played);
    await player.page.getByText("Connection lost").waitFor({ state: "hidden" });
  }
  assert.deepEqual(await shared.server.notations(host.gameId), played);
});
