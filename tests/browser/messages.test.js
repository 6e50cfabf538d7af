import assert from "node:assert/strict";
import { test } from "node:test";
import { signIn } from "./support/accounts.js";
import { PHONE, stage } from "./support/browser.js";
import { Server } from "./support/server.js";
import { invite } from "./support/visitor.js";

const ADMIN_KEY = "an-admin-key-0123456789";
const shared = stage({ PLYBOARD_ADMIN_KEY: ADMIN_KEY });

const box = ({ page }) => page.getByLabel("Write a message");
const texts = ({ page }) => page.locator(".messages li p").allTextContents();
const seesMessage = ({ page }, text) =>
  page.locator(".messages li:not(.sending)").getByText(text, { exact: true }).waitFor();

async function write(visitor, text) {
  await box(visitor).fill(text);
  await box(visitor).press("Enter");
}

/** The visitor joins as black. White writes through the API. */
async function joinGame(server, options) {
  const clock = { initial_ms: 600_000, increment_ms: 0 };
  const game = await server.call("/games", {
    kind: "chess",
    clock,
    seats: { black: { open: true } },
  });
  const player = await shared.visit(null, options);
  await player.open(`/#/games/${game.id}`);
  await player.press(/^Join as/);
  await player.page.getByLabel("Type a move").waitFor();
  const white = (route, body) => server.call(`/games/${game.id}/${route}`, body, game.tokens.white);
  return { player, white };
}

test("two players write, remove and mute, and a spectator has no messages", async () => {
  const { host, guest, link } = await invite(shared, { kind: "chess", side: "white" });
  await host.move("e2e4");
  await box(host).pressSequentially("mg src=x>");
  await box(host).press("Home");
  await box(host).pressSequentially("<i");
  await box(host).press("ArrowLeft");
  await box(host).press("Enter");
  assert(!host.page.url().includes("ply="), "the keys stepped through the game");
  await seesMessage(guest, "<img src=x>");
  await guest.hears("White says: <img src=x>");

  await host.press("Remove message 1");
  await host.press("Remove");
  await guest.page.locator(".messages li").waitFor({ state: "detached" });

  await guest.press("Mute");
  await guest.sees("Your opponent's are hidden.");
  await write(host, "Hello?");
  await seesMessage(host, "Hello?");
  await write(guest, "Thinking");
  await guest.page.reload();
  await seesMessage(guest, "Thinking");
  assert.deepEqual(await texts(guest), ["Thinking"]);
  await guest.press("Unmute");
  await seesMessage(guest, "Hello?");

  const watcher = await shared.visit(link);
  await watcher.seesMoves(["e4"]);
  await watcher.page.waitForFunction(() => document.title.includes("Black to move"));
  const loaded = await watcher.page.evaluate(() =>
    performance.getEntries().map(({ name }) => name),
  );
  assert.deepEqual(
    loaded.filter((name) => name.includes("messages")),
    [],
  );
});

test("on a small phone a message moves nothing, and the opponent's emblem tells of it", async () => {
  const viewport = { width: 360, height: 640 };
  const { player, white } = await joinGame(shared.server, { ...PHONE, viewport });
  await box(player).waitFor();
  const places = () =>
    player.page
      .locator("[role=grid], .clock, .actions button, .messages form")
      .evaluateAll((all) =>
        all
          .map((each) => each.getBoundingClientRect())
          .map(({ x, y, height }) => [x, y + scrollY, height]),
      );
  await player.page.evaluate(() => scrollTo(0, 0));
  const before = await places();
  for (const text of ["W".repeat(400), "a\n".repeat(150), "Good luck"])
    await white("messages", { text });
  await seesMessage(player, "Good luck");
  assert.deepEqual(await places(), before);
  await player.fitsTheScreen();
  await player.page.locator(".messages.unread").waitFor();
  await player.page.reload();
  await player.page.locator(".messages.unread").waitFor();
  await box(player).scrollIntoViewIfNeeded();
  await player.page.locator(".messages:not(.unread)").waitFor();
});

test("a message outlasts a cut network and a reload, and one that is refused comes back", async () => {
  const { player, white } = await joinGame(shared.server);
  player.expectFailedRequests(/messages/);
  await box(player).waitFor();
  // The first try is stored, and its answer is lost.
  await player.page.route("**/messages", async (route) => {
    if (route.request().method() !== "POST") return route.continue();
    await route.fetch();
    await route.abort();
  });
  await write(player, "Still there?");
  await write(player, "Hello?");
  await player.sees("Not sent yet: the server cannot be reached.");
  await player.page.reload();
  await player.sees("Not sent yet: the server cannot be reached.");
  await player.page.unrouteAll({ behavior: "ignoreErrors" });
  await seesMessage(player, "Hello?");
  const { messages } = await white("messages");
  assert.deepEqual(
    messages.map(({ text }) => text),
    ["Still there?", "Hello?"],
  );

  await write(player, "x".repeat(401));
  await player.sees("Not sent. A message's text has 1 to 400 characters, not 401.");
  assert.equal(await box(player).inputValue(), "x".repeat(401));
});

test("an admin reads a game's messages and removes one", async () => {
  const { server } = shared;
  const game = await server.call("/games", { kind: "tic_tac_toe" });
  const path = `/games/${game.id}/messages`;
  await server.call(path, { text: "Something rude" }, game.tokens.x);
  const admin = await signIn(await shared.visit(), "teacher", "up");
  await fetch(`${server.url}/v1/accounts/teacher`, {
    method: "PATCH",
    headers: { Authorization: `Bearer ${ADMIN_KEY}` },
    body: JSON.stringify({ admin: true }),
  });
  await admin.page.reload();
  await admin.page.getByRole("link", { name: "Admin" }).first().waitFor();
  await admin.open(`/#/games/${game.id}`);
  await admin.page.getByText("The players' messages").click();
  await admin.press("Remove message 1");
  await admin.press("Remove");
  await admin.page.locator(".messages li").waitFor({ state: "detached" });
  assert.deepEqual((await server.call(path, undefined, game.tokens.o)).removed, [1]);
});

test("a server that has messages off is offered none", async (context) => {
  const server = await Server.start({ PLYBOARD_MESSAGES: "false" });
  context.after(() => server.stop());
  const usual = shared.server;
  shared.server = server;
  const { player, white } = await joinGame(server).finally(() => (shared.server = usual));
  await player.page.waitForFunction(() =>
    performance.getEntries().some(({ name }) => name.endsWith("/v1/kinds")),
  );
  await white("moves", { move: "e4" });
  await player.seesMoves(["e4"]);
  assert.equal(await player.page.locator(".messages").count(), 0);
});
