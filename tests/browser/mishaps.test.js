import assert from "node:assert/strict";
import { test } from "node:test";
import { PHONE, stage } from "./support/browser.js";
import { invite, takeTurns } from "./support/visitor.js";

const shared = stage();
const SMALL = { ...PHONE, viewport: { width: 360, height: 640 } };

async function isInView(visitor, text) {
  const { y, height } = await visitor.page.locator("main").getByText(text).boundingBox();
  assert(y >= 0 && y + height <= 640, `${text} is at ${y}`);
}

test("a move made with no connection shows as unsent, and outlives a reload and leaving", async () => {
  const player = await shared.visit("/", SMALL);
  await player.start({ opponent: "local" });
  const { page, gameId } = player;
  // Not by `page.route`, which can miss the last try of a page that is being unloaded.
  const cutMoves = () => {
    const real = fetch;
    globalThis.fetch = (url, call) =>
      url.includes("/moves?") && !sessionStorage.isMended
        ? Promise.reject(new TypeError("Failed to fetch"))
        : real(url, call);
  };
  await page.evaluate(cutMoves);
  await page.addInitScript(cutMoves);
  await player.move("e2e4");
  await isInView(player, "Your move is not sent yet.");
  await page.reload();
  await player.seesSquare("e4, white pawn, not yet sent");
  await player.open("/#/archive");
  const sent = page.waitForResponse("**/moves?*");
  await page.evaluate(() => (sessionStorage.isMended = "yes"));
  await sent;
  assert.deepEqual(await shared.server.notations(gameId), ["e4"]);
});

test("a lost answer to an invitation still leaves one game, held by its maker", async () => {
  const host = await shared.visit();
  host.expectFailedRequests(/net::ERR_/);
  await host.page.route("**/v1/games", (route) => route.fetch().then(() => route.abort()));
  await host.fillNewGame({
    opponent: "friend",
    fields: { "Your name": "Unlucky", "List it": true },
  });
  await host.press("Create invitation");
  await host.sees("The server cannot be reached");
  await host.page.unrouteAll({ behavior: "wait" });
  await host.page.reload();
  await host.page.getByRole("list", { name: "Your games" }).getByRole("link").click();
  await host.seesHeadline("Waiting for an opponent");
  assert.equal((await shared.server.call("/games?player=Unlucky")).games.length, 1);
});

test("a guest whose join never arrived is not shown in the seat that another took", async () => {
  const { id } = await shared.server.call("/games", {
    kind: "tic_tac_toe",
    seats: { x: { open: true } },
  });
  const guest = await shared.visit(`/#/games/${id}`);
  guest.expectFailedRequests(/net::ERR_|409/);
  await guest.page.route("**/join", (route) => route.abort());
  await guest.press("Join as X");
  await shared.server.call(`/games/${id}/join`, { name: "Quicker" });
  await guest.seesHeadline("X to move");
  await guest.page.unroute("**/join");
  await guest.sees("The x seat is already taken.");
  assert.equal(await guest.page.locator(".target").count(), 0);
});

test("a double click on Withdraw does not abort, and the focus stays in the game", async () => {
  const { host, guest } = await invite(shared, { kind: "tic_tac_toe", side: "x" });
  const focused = ({ page }) => page.evaluate(() => document.activeElement.tagName);
  await guest.seesHeadline("X to move");
  assert.equal(await focused(guest), "H1");
  await host.press("Offer draw");
  await host.press("Withdraw");
  await host.page.getByRole("button", { name: "Withdraw" }).waitFor({ state: "hidden" });
  assert.equal(await focused(host), "H1");
  await host.page.getByRole("button", { name: "Abort" }).dispatchEvent("click", { detail: 2 });
  await takeTurns([host, guest], "a1 b1 a2");
  await guest.seesMoves(["a1", "b1", "a2"]);
  assert.equal(await guest.page.locator(".moves button:not([tabindex='-1'])").count(), 1);
});

test("guests see each other's offer of a rematch on a small phone, and one declines it", async () => {
  const { id, tokens } = await shared.server.call("/games", {
    kind: "chess",
    seats: { white: { name: "Host" }, black: { open: true } },
  });
  const guest = await shared.visit(`/#/games/${id}`, SMALL);
  await guest.press("Join as Black");
  await guest.seesHeadline("White to move");
  await shared.server.call(`/games/${id}/draw/offer`, {}, tokens.white);
  await isInView(guest, "White offers a draw.");
  await guest.press("Accept");
  await guest.seesHeadline("Draw");
  const next = await shared.server.call(`/games/${id}/rematch`, {}, tokens.white);
  await isInView(guest, "offers a rematch.");
  await guest.open(`/#/games/${next.id}`);
  await guest.press("Accept the rematch");
  await guest.move("e2e4");
  await shared.server.call(`/games/${next.id}/resign`, {}, tokens.white);
  const third = await shared.server.call(`/games/${next.id}/rematch`, {}, tokens.white);
  await guest.press("Decline");
  assert.equal(
    (await shared.server.call(`/games/${third.id}?wait_ms=30000&after_version=0`)).outcome.reason,
    "aborted",
  );
});

test("the form remembers its size and listing, and speaks in its own words", async () => {
  const player = await shared.visit("/", PHONE);
  player.expectFailedRequests(/422/);
  await player.start({
    kind: "tic_tac_toe",
    opponent: "local",
    fields: { "Board size": "15", "List it": false },
  });
  await player.sees("15×15, 5 in a row");
  await player.square("h8").tap();
  await player.sees("Tap again to play h8");
  await player.page.goBack();
  assert.equal(await player.page.getByLabel("Board size").inputValue(), "15");
  assert.equal(await player.page.getByLabel("List it").isChecked(), false);
  await player.page.getByLabel("In a row to win").fill("16");
  await player.press("Start game");
  await player.page.getByRole("alert").getByText("“In a row to win”").waitFor();
});

test("a refused castling says how to castle, and the promotion dialog goes with the game", async () => {
  const player = await shared.visit();
  player.expectFailedRequests(/422/);
  await player.start({
    opponent: "local",
    fields: { Chess960: true, "Starting position": "4k3/7P/8/8/8/8/8/1K2R3 b E -" },
  });
  await player.move("e8d7");
  await player.drag("b1", "g1");
  await player.sees("To castle in Chess960, move the king onto its rook.");
  await player.move("h7h8");
  await player.seesHeadline("Promote to");
  const { black } = await player.page.evaluate(
    (id) => JSON.parse(localStorage[`plyboard.seats.${id}`]),
    player.gameId,
  );
  await shared.server.call(`/games/${player.gameId}/resign`, {}, black);
  await player.page.getByRole("dialog").waitFor({ state: "hidden" });
});

test("a guest's unfinished game stays in the list behind a hundred later ones", async () => {
  const player = await shared.visit();
  await player.start({ opponent: "friend", fields: { "Your name": "Patient" } });
  await player.page.evaluate(() => {
    const gone = Array.from({ length: 120 }, (_, index) => String(index).padStart(16, "a"));
    const played = JSON.parse(localStorage["plyboard.played"]);
    localStorage["plyboard.played"] = JSON.stringify([...gone, ...played]);
  });
  await player.open("/#/");
  await player.start({ opponent: "local" });
  await player.open("/#/");
  await player.page.getByRole("list", { name: "Your games" }).getByText("Patient").waitFor();
  const played = await player.page.evaluate(() => JSON.parse(localStorage["plyboard.played"]));
  assert.equal(played.length, 102);
});
