import assert from "node:assert/strict";
import { test } from "node:test";
import { paste } from "./support/archive.js";
import { stage } from "./support/browser.js";

const API_KEY = "api-key-for-the-browser-tests";
const ADMIN_KEY = "admin-key-for-the-browser-tests";
const shared = stage({ PLYBOARD_API_KEY: API_KEY, PLYBOARD_ADMIN_KEY: ADMIN_KEY });

test("the API key is asked for until it is right, and then remembered", async () => {
  const visitor = await shared.visit(null);
  visitor.expectFailedRequests(/401/);
  const enter = async (key) => {
    await visitor.page.getByLabel("API key").fill(key);
    await visitor.page.keyboard.press("Enter");
  };
  await visitor.open("/");
  await visitor.sees("This server needs a key");
  await visitor.press("Start game");
  await enter("wrong");
  await visitor.sees("The server did not accept the last key.");
  await enter(` ${API_KEY} `);
  await visitor.page.getByRole("grid").waitFor();

  await visitor.open("/#/archive");
  await visitor.page.reload();
  await visitor.sees("Computer, level 3");
});

test("a guest joins without the key, and is told when the game is deleted", async () => {
  const game = { kind: "ultimate", seats: { x: { open: true } } };
  const { id } = await shared.server.call("/games", game, API_KEY);
  const guest = await shared.visit(`/#/games/${id}`);
  guest.expectFailedRequests(/404/);
  await guest.press("Join as X");
  await guest.move("e5");
  await guest.seesHeadline("O to move");

  const headers = { Authorization: `Bearer ${ADMIN_KEY}` };
  await fetch(`${shared.server.url}/v1/games/${id}`, { method: "DELETE", headers });
  await guest.seesHeadline("This game was deleted");
});

test("a stale key is forgotten", async () => {
  const visitor = await shared.visit(null);
  visitor.expectFailedRequests(/401/);
  await visitor.open("/#/import");
  await visitor.page.evaluate(() => localStorage.setItem("plyboard.key", '"stale"'));
  await visitor.open("/#/archive");
  await visitor.sees("The server did not accept the last key.");
  const asked = visitor.page.waitForRequest("**/v1/games?*");
  await visitor.press("Forget the key");
  assert.equal((await asked).headers().authorization, undefined);
  await visitor.page.getByText("did not accept the last key").waitFor({ state: "hidden" });
  await visitor.press("Cancel");
  await visitor.sees("This needs the server's key.");
});

test("a guest reviews its own unlisted import, whose token reviews nothing else", async () => {
  const guest = await shared.visit("/#/import");
  const { page } = guest;
  await page.evaluate((key) => (localStorage["plyboard.key"] = JSON.stringify(key)), API_KEY);
  await paste(guest, "1. f3 e5 2. g4 Qh4# 0-1");
  await page.locator(".entries a").waitFor();
  const [{ id, token }] = await page.evaluate(() => JSON.parse(localStorage["plyboard.imports"]));
  await guest.open(`/#/archive?import=${id}`);
  await guest.press("Review 1 game");
  await page.getByRole("link", { name: "Retry the mistakes" }).click();
  await guest.sees("2. g4 was a blunder.");

  const other = await shared.server.call("/imports", {}, API_KEY);
  const headers = { Authorization: `Bearer ${token}` };
  for (const filter of ["", `?import=${other.id}`]) {
    const answer = await fetch(`${shared.server.url}/v1/reviews${filter}`, {
      method: "POST",
      headers,
    });
    assert.equal(answer.status, 401);
  }
});

test("the key is not asked for again while a search is typed, but is for a button", async () => {
  const visitor = await shared.visit(null);
  const { page } = visitor;
  visitor.expectFailedRequests(/401/);
  await visitor.open("/#/archive");
  await visitor.press("Cancel");
  await page.getByRole("button", { name: "Try again" }).evaluate((old) => (old.id = "old"));
  await page.getByRole("combobox", { name: "Search" }).pressSequentially("reti");
  await page.locator("#old").waitFor({ state: "detached" });
  assert.equal(await page.getByRole("dialog").count(), 0);
  await visitor.press("Try again");
  await page.getByLabel("API key").fill(API_KEY);
  await visitor.press("Use this key");
  await visitor.sees("No game matches");
});

test("Annotate and Edit details are offered for the admin key, and not for the API key", async () => {
  const { imported } = await shared.server.call("/import", "1. d4 d5 1-0", API_KEY);
  for (const [key, offered] of [
    [API_KEY, 0],
    [ADMIN_KEY, 2],
  ]) {
    const visitor = await shared.visit(null);
    await visitor.page.addInitScript((text) => (localStorage["plyboard.key"] = text), `"${key}"`);
    await visitor.open(`/#/games/${imported[0].id}`);
    await visitor.seesHeadline("White wins");
    const tools = visitor.page.getByRole("button", { name: /Annotate|Edit details/ });
    assert.equal(await tools.count(), offered);
  }
});
