import assert from "node:assert/strict";
import { test } from "node:test";
import { stage } from "./support/browser.js";
import {
  browserOf,
  gameBetween,
  isInSight,
  member,
  SCREENS,
  setHidden,
} from "./support/members.js";
import { allowSound, listen } from "./support/sound.js";

const shared = stage();
const BLITZ = { initial_ms: 300_000 };

/** An entrant at `address`, in a tournament of two rounds that has yet to start. */
async function entrant(address, options) {
  const [ada, bob] = [await member(shared, "Ada"), await member(shared, "Bob")];
  const { id } = await bob.call("/tournaments", {
    name: "Club night",
    format: "round_robin",
    cycles: 2,
    kind: "tic_tac_toe",
    clock: { ...BLITZ, first_move_ms: 120_000 },
    manual_rounds: true,
  });
  for (const player of [ada, bob]) await player.call(`/tournaments/${id}/join`);
  const visitor = await browserOf(shared, ada, null, options);
  const listening = visitor.page.waitForResponse("**/me/events");
  await visitor.open(address.replace("ID", id));
  await listening;
  const startRound = async (step = "start") =>
    (await bob.call(`/tournaments/${id}/${step}`)).pairings.at(-1).game;
  return { ada, bob, id, visitor, page: visitor.page, startRound };
}

async function isCalled({ page, bob }) {
  const notice = page.locator("#inbox li", {
    hasText: `Your game against @${bob.name} has started`,
  });
  await isInSight(notice);
  assert.match(await notice.textContent(), /[12]:\d\d left to move · .Club night., round 1/);
  assert.match(await page.title(), /^● Your game against @Bob\d+ has started · /);
}

test("a round that starts in a hidden tab is told by the title, a sound and a notification", async () => {
  const scene = await entrant("/#/players");
  const { page, visitor } = scene;
  await page.evaluate(() => {
    globalThis.told = [];
    globalThis.Notification = class {
      static permission = "granted";
      constructor(title, { body }) {
        globalThis.told.push(`${title}: ${body}`);
      }
      addEventListener() {}
      close() {}
    };
    ServiceWorkerRegistration.prototype.showNotification = async (...call) =>
      new Notification(...call);
  });
  await page.evaluate(listen);
  await allowSound(page);
  await setHidden(visitor, true);
  const game = await scene.startRound();
  await page.waitForFunction(() => globalThis.told.length > 0 && globalThis.tones.length > 0);
  assert.match(await page.title(), /Your game against/);

  await setHidden(visitor, false);
  await isCalled(scene);
  await page.getByRole("link", { name: "Go to the game" }).click();
  await visitor.seesHeadline("Your move");
  assert.equal(visitor.gameId, game);
  await page.waitForFunction(() => document.title === "Your move · Plyboard");
  const told = await page.evaluate(() => globalThis.told);
  assert.equal(told.length, 1);
  assert.match(told[0], /has started: \d:\d\d left to move · .Club night/);
});

test("a round that starts during a reload is told afterwards, and after each further reload", async () => {
  const scene = await entrant("/#/archive");
  await scene.visitor.open("/static/logo.svg");
  await scene.startRound();
  await scene.page.goBack();
  await isCalled(scene);
  await scene.page.reload();
  await isCalled(scene);
});

test("the notice is in view on a scrolled page and on the wall, and goes with its game", async () => {
  const scene = await entrant("/#/", SCREENS.upright);
  const { page, visitor, id, bob } = scene;
  await visitor.seesHeadline("Open seats");
  await page.locator("footer").scrollIntoViewIfNeeded();
  const game = await scene.startRound();
  await isCalled(scene);
  assert((await page.evaluate(() => scrollY)) > 300);

  await visitor.open(`/#/tournaments/${id}/wall`);
  await page.locator(".wall-board").waitFor();
  await isCalled(scene);
  await bob.call(`/games/${game}/resign`);
  await page.locator("#inbox li").waitFor({ state: "detached" });
  assert.equal(await page.title(), "Club night · Plyboard");
});

test("a round that starts while the page is cut off is told once it reconnects", async () => {
  const scene = await entrant("/#/players");
  scene.visitor.expectFailedRequests(/net::ERR_/);
  await scene.visitor.seesHeadline("Players");
  await scene.page.context().setOffline(true);
  await shared.server.kill();
  await shared.server.launch();
  await scene.startRound();
  await scene.page.context().setOffline(false);
  await isCalled(scene);
});

test("an entrant who comes back to the tournament's screen is taken to the game, once", async () => {
  const { page, visitor, startRound } = await entrant("/#/tournaments/ID");
  await visitor.seesHeadline("Club night");
  await setHidden(visitor, true);
  await startRound();
  await setHidden(visitor, false);
  await visitor.seesHeadline("Your move");
  await page.goBack();
  await page.locator("#inbox").getByText("Your move against").waitFor();
  await visitor.seesHeadline("Club night");
});

test("the timer that returns to the tournament never leaves the next game", async () => {
  const { page, visitor, bob, startRound } = await entrant("/#/tournaments/ID");
  await page.clock.install();
  const first = await startRound();
  await visitor.seesHeadline("Your move");
  await bob.call(`/games/${first}/resign`);
  await visitor.seesHeadline("You win");
  const second = await startRound("next-round");
  await visitor.seesHeadline("X to move");
  await page.clock.fastForward(10_000);
  await bob.call(`/games/${second}/moves`, { move: "b2" });
  await visitor.seesHeadline("Your move");
  assert.equal(visitor.gameId, second);
});

test("Later puts a live game off until it is one's move, and a slow game for good", async () => {
  const [ada, bob] = [await member(shared, "Ada"), await member(shared, "Bob")];
  await gameBetween(ada, bob);
  const visitor = await browserOf(shared, ada, "/#/players");
  const notice = visitor.page.locator("#inbox li");
  await visitor.press("Later");
  await visitor.page.reload();

  const live = await gameBetween(bob, ada, { clock: BLITZ });
  await notice.getByText("5:00 on your clock").waitFor();
  await visitor.press("Later");
  await notice.waitFor({ state: "detached" });
  await bob.call(`/games/${live}/moves`, { move: "e4" });
  await notice.getByText("left to move").waitFor();
});

test("on a phone's start page, the games in play come before the form", async () => {
  const [ada, bob] = [await member(shared, "Ada"), await member(shared, "Bob")];
  await gameBetween(ada, bob);
  await gameBetween(bob, ada);
  const visitor = await browserOf(shared, ada, "/", SCREENS.upright);
  await isInSight(visitor.page.getByRole("list", { name: "Your games" }).getByText("Your move"));
  await visitor.fitsTheScreen();
});

test("a request for an opponent stays in view after Back, and can be stopped there", async () => {
  const ada = await member(shared, "Ada");
  const visitor = await browserOf(shared, ada, "/", SCREENS.upright);
  await visitor.press("3 + 2");
  await visitor.seesHeadline("You are looking for an opponent");
  await visitor.page.goBack();
  await visitor.press("Stop");
  await visitor.page.locator("#inbox li").waitFor({ state: "detached" });
  assert.deepEqual((await shared.server.call("/challenges")).challenges, []);
});
