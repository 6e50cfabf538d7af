import assert from "node:assert/strict";
import { test } from "node:test";
import { PASSWORD, signIn, tokenOf } from "./support/accounts.js";
import { paste } from "./support/archive.js";
import { PHONE, stage } from "./support/browser.js";
import { record } from "./support/games.js";
import { Visitor } from "./support/visitor.js";

const shared = stage();

const stored = ({ page }) => page.evaluate(() => Object.keys(localStorage).sort());
const isTold = ({ page }, text) => page.locator("#inbox").getByText(text).waitFor();
const statusFor = async (token) =>
  (await fetch(`${shared.server.url}/v1/me`, { headers: { Authorization: `Bearer ${token}` } }))
    .status;

async function signOut(visitor) {
  await visitor.open("/#/account");
  await visitor.press("Sign out");
}

test("signing out warns of a guest's losses, and then leaves only the theme", async () => {
  const ada = await shared.visit("/", PHONE);
  const { page } = ada;
  await ada.press("Switch between light and dark");
  await ada.start({ opponent: "friend", fields: { "Your name": "Ada Private" } });
  await paste(ada, record("Secret", "B", "2002.02.02", "1. b3"));
  await ada.sees("1 game imported.");
  await signIn(ada, "Ada", "up");
  const token = await tokenOf(ada);
  await ada.press("5 + 3");
  await ada.seesHeadline("You are looking for an opponent");
  await ada.press("Server key");
  await page.getByLabel("API key").fill("the-admin-key");
  await ada.press("Use this key");

  await signOut(ada);
  await ada.sees("Your seat as a guest in 1 unfinished game.");
  await ada.sees("The right to edit or undo 1 import made as a guest.");
  await ada.fitsTheScreen();
  await ada.press("Cancel");
  assert.equal(await tokenOf(ada), token);
  await ada.press("Sign out");
  await ada.press("Sign out anyway");
  await isTold(ada, "You are signed out.");

  assert.deepEqual(await stored(ada), ["plyboard.session", "plyboard.theme"]);
  assert.equal(await statusFor(token), 401);
  assert.deepEqual((await shared.server.call("/challenges")).challenges, []);
  await ada.open("/#/import");
  await ada.seesHeadline("Import games");
  assert.doesNotMatch(await page.locator("body").textContent(), /Secret|Undo|imported/);
  await ada.open("/#/");
  await ada.sees("Nobody is waiting");
  assert.equal(await page.getByLabel("Your name").inputValue(), "");
  assert.equal(await page.locator(".game-item").count(), 0);
});

test("after signing out, neither another tab nor Back shows an unlisted game", async () => {
  const bob = await signIn(await shared.visit(), "Bob", "up");
  await bob.start({ opponent: "friend" });
  const id = bob.gameId;
  const tab = new Visitor(await bob.page.context().newPage(), bob.origin);
  await tab.open(`/#/games/${id}`);
  await tab.seesHeadline("Waiting for an opponent");
  // Another document comes between, so Back has to load the page again.
  await bob.open("/static/logo.svg");
  await signOut(bob);
  await isTold(bob, "You are signed out.");

  await tab.seesHeadline("Sign in");
  assert.doesNotMatch(tab.page.url() + (await tab.page.content()), new RegExp(id));
  await bob.page.goBack();
  await bob.page.goBack();
  await bob.seesHeadline("Sign in");
  assert.doesNotMatch(bob.page.url(), new RegExp(id));

  await bob.open(`/#/games/${id}`);
  await bob.page.getByRole("button", { name: /^Join as/ }).waitFor();
  await bob.page.reload();
  await bob.page.getByRole("button", { name: /^Join as/ }).waitFor();
  assert.deepEqual(tab.faults(), []);
});

test("signing out works offline, says that the token lives on, and gives up an unsent move", async () => {
  const cy = await signIn(await shared.visit(), "Cy", "up");
  cy.expectFailedRequests(/net::ERR_/);
  await cy.start({ opponent: "local" });
  await cy.page.reload({ waitUntil: "load" });
  await cy.seesHeadline("White to move");
  const token = await tokenOf(cy);
  await cy.page.waitForFunction(() =>
    performance.getEntries().some(({ name }) => name.endsWith("/sign-out.js")),
  );
  await cy.page.context().setOffline(true);
  await cy.move("e2e4");
  await cy.sees("Your move is not sent yet.");

  await signOut(cy);
  await cy.sees("Your seat as a guest in 1 game, finished or not.");
  await cy.sees("A move or a request that has not reached the server yet.");
  await cy.press("Sign out anyway");
  await isTold(cy, "the token could not be revoked");
  await cy.seesHeadline("Sign in");
  assert.equal(await statusFor(token), 200);

  const bearers = [];
  cy.page.on("request", (request) => bearers.push(request.headers().authorization));
  await cy.page.context().setOffline(false);
  await cy.open("/#/");
  await cy.sees("Nobody is waiting");
  assert.deepEqual(bearers.filter(Boolean), []);
  assert.deepEqual(await stored(cy), ["plyboard.session"]);
});

test("a guest clears the browser, with no question if nothing would be lost", async () => {
  const guest = await shared.visit();
  await guest.start({ kind: "tic_tac_toe", opponent: "local" });
  await guest.moves("a1 b1 a2 b2 a3");
  await guest.seesHeadline("X wins");
  await guest.open("/#/account");
  await guest.press("Clear this browser for the next person");
  await isTold(guest, "This browser has forgotten");
  assert.deepEqual(await stored(guest), ["plyboard.session"]);
});

test("a browser whose token is revoked elsewhere keeps only a guest's seats", async () => {
  const di = await shared.visit();
  di.expectFailedRequests(/401/);
  await di.start({ opponent: "friend", fields: { "Your name": "Di" } });
  const id = di.gameId;
  await signIn(di, "Di", "up");
  const { token } = await shared.server.call("/tokens", { name: "Di", password: PASSWORD });
  await fetch(`${shared.server.url}/v1/accounts/Di/password`, {
    method: "PUT",
    headers: { Authorization: `Bearer ${token}` },
    body: JSON.stringify({ password: "another long secret", old_password: PASSWORD }),
  });
  await di.seesHeadline("Sign in");
  assert.deepEqual(await stored(di), [
    "plyboard.played",
    `plyboard.seats.${id}`,
    "plyboard.session",
  ]);
});

test("closing an account takes its password, and a wrong one signs nobody out", async () => {
  const eve = await signIn(await shared.visit(), "Eve", "up");
  eve.expectFailedRequests(/40[013]/);
  await eve.start({ opponent: "computer" });
  await eve.open("/#/account");
  await eve.press("Change password");
  await eve.page.getByLabel("Old password").fill(PASSWORD);
  await eve.page.getByLabel("New password").fill("password");
  await eve.press("Change");
  await eve.page
    .getByRole("alert")
    .getByText(/common/)
    .waitFor();
  await eve.press("Cancel");

  await eve.press("Close this account");
  await eve.page.getByLabel("Password", { exact: true }).fill("not the one");
  await eve.press("Close it for good");
  await eve.page
    .getByRole("alert")
    .getByText(/password/)
    .waitFor();
  assert.equal(await statusFor(await tokenOf(eve)), 200);
  await eve.page.getByLabel("Password", { exact: true }).fill(PASSWORD);
  await eve.press("Close it for good");
  await eve.seesHeadline("Sign in");
  assert.equal((await shared.server.call("/accounts/Eve")).closed, true);
  assert.deepEqual(await stored(eve), ["plyboard.session"]);
});
