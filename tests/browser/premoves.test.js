import assert from "node:assert/strict";
import { test } from "node:test";
import { PHONE, stage } from "./support/browser.js";
import { seated } from "./support/seated.js";

const shared = stage();

const seesNoPlan = ({ page }) => page.locator(".planned").first().waitFor({ state: "detached" });

async function premove(player, move) {
  await player.square(move.slice(0, 2)).and(player.page.locator(".premovable")).click();
  await player.square(move.slice(2)).and(player.page.locator(".reachable")).click();
}

test("a premove is made by click, drag or keyboard, shown, and played in its turn", async () => {
  const { player, reply } = await seated(shared, "black");
  await premove(player, "d7d5");
  await player.seesSquare("d5, empty, premove");
  await player.hears("Premove: d7 to d5.");
  await reply("e4");
  await player.seesMoves(["e4", "d5"]);

  // A recapture is aimed at one's own piece.
  await player.square("d8").dragTo(player.square("d5"));
  await player.seesSquare("d5, black pawn, last move, premove");
  await reply("exd5");
  await player.seesMoves(["e4", "d5", "exd5", "Qxd5"]);

  await player.square("d5").focus();
  for (const key of ["Enter", "ArrowRight", "ArrowRight", "ArrowRight", "Enter"])
    await player.page.keyboard.press(key);
  await reply("Nc3");
  await player.seesMoves(["e4", "d5", "exd5", "Qxd5", "Nc3", "Qa5"]);
});

test("a tap or Escape cancels a premove, and an illegal one is dropped without a word", async () => {
  const { player, reply } = await seated(shared, "black", {}, PHONE);
  await premove(player, "e7e5");
  await player.square("a4").tap();
  await seesNoPlan(player);
  await premove(player, "e7e5");
  await player.square("e5").press("Escape");
  await seesNoPlan(player);
  await reply("e4");
  await player.move("a7a6");

  await premove(player, "d7c6");
  await reply("d4");
  await player.seesHeadline("Your move");
  await seesNoPlan(player);
  await player.move("h7h6");
  await player.seesMoves(["e4", "a6", "d4", "h6"]);
  assert.deepEqual(await player.page.getByRole("alert").allTextContents(), []);
});

test("a premove can promote and castle, in Chess960 too", async () => {
  const position = "4k2r/8/8/8/8/8/p5P1/6K1 w k - 0 1";
  const { player, reply } = await seated(shared, "black", { position });
  await player.square("e8").dragTo(player.square("h8"));
  await reply("g3");
  await player.seesMoves(["g3", "O-O"]);
  await premove(player, "a2a1");
  // The choice stays open while the opponent moves.
  await reply("g4");
  await player.seesMoves(["g3", "O-O", "g4"]);
  await player.press("Knight");
  await player.seesMoves(["g3", "O-O", "g4", "a1=N"]);

  const random = await seated(shared, "black", {
    options: { chess960: true },
    position: "1r3kr1/8/8/8/8/8/P7/K7 w gb - 0 1",
  });
  await premove(random.player, "f8g8");
  await random.reply("a3");
  await random.player.seesMoves(["a3", "O-O"]);
});

test("a takeback or the end drops a premove", async () => {
  const { player, reply, ask } = await seated(shared, "white");
  const { page } = player;
  // This one is made while the player's own move is still on its way.
  let release;
  const released = new Promise((resolve) => (release = resolve));
  await page.route("**/moves?*", (route) => released.then(() => route.continue()), { times: 1 });
  await player.move("e2e4");
  await premove(player, "d2d4");
  release();
  await player.seesMoves(["e4"]);
  await player.seesSquare("d4, empty, premove");
  await player.press("Take back");
  await player.sees("You asked to take back.");
  await ask("takeback/accept");
  await player.seesMoves([]);
  await seesNoPlan(player);
  await player.move("c2c4");
  await player.seesMoves(["c4"]);
  await reply("c5");
  await player.move("b1c3");

  await premove(player, "g1f3");
  await ask("resign");
  await player.seesHeadline("You win");
  await seesNoPlan(player);
  assert.equal(await page.locator(".premovable, .premove").count(), 0);
});

test("a piece stays in the hand when the opponent moves, and a hidden tab plays its premove", async () => {
  const { player, reply } = await seated(shared, "black");
  await player.square("g8").click();
  await reply("d4");
  await player.move("f6");
  await premove(player, "e7e6");
  await player.page.evaluate(() => {
    Object.defineProperty(document, "hidden", { value: true });
    document.dispatchEvent(new Event("visibilitychange"));
  });
  await reply("c4");
  await player.seesMoves(["d4", "Nf6", "c4", "e6"]);
});

for (const [kind, side, first, second] of [
  ["chess", "white", "e2e4", "d2d4"],
  ["tic_tac_toe", "x", "a1", "b2"],
  ["ultimate", "x", "a1", "e5"],
]) {
  test(`in ${kind}, a move can wait to be confirmed, and the board stays still`, async () => {
    const { player, id } = await seated(shared, side, { kind }, PHONE);
    const { page } = player;
    await page.getByLabel("Confirm my move").check();
    await page.reload();
    await page.getByRole("grid").scrollIntoViewIfNeeded();
    const before = await page.getByRole("grid").boundingBox();
    await player.move(first);
    await player.sees(/^Play .*\?$/);
    assert.deepEqual(await page.getByRole("grid").boundingBox(), before);
    await player.press("Cancel");
    await seesNoPlan(player);

    for (const square of second.match(/../g)) await player.square(square).press("Enter");
    assert.deepEqual(await shared.server.notations(id), []);
    await page.keyboard.press("Enter");
    await player.seesMoves([second.slice(-2)]);
    assert.equal(await page.evaluate(() => document.activeElement.role), "gridcell");
    assert.equal(await page.locator(".premovable").count(), 0);
  });
}

test("castling by a drop on the rook is confirmed too, and a fast game never asks", async () => {
  const { player } = await seated(shared, "white", { position: "4k3/8/8/8/8/8/8/4K2R w K - 0 1" });
  await player.page.getByLabel("Confirm my move").check();
  await player.drag("e1", "h1");
  await player.sees("Play e1 to g1?");

  const clock = { initial_ms: 180_000, increment_ms: 0 };
  await seated(shared, "white", { clock }, player);
  await player.move("e2e4");
  await player.seesMoves(["e4"]);
  assert(await player.page.getByLabel("Confirm my move").isHidden());
});
