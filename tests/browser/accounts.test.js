import assert from "node:assert/strict";
import { test } from "node:test";
import { PASSWORD, signIn, tokenOf } from "./support/accounts.js";
import { PHONE, stage } from "./support/browser.js";
import { takeTurns } from "./support/visitor.js";

const shared = stage();

const enter = async (name, mode, options) => signIn(await shared.visit(null, options), name, mode);

test("two browsers sign up, pair, play a rated game and a rematch, and are ranked", async () => {
  const [ada, bob] = [await enter("Ada", "up"), await enter("Bob", "up", PHONE)];
  for (const player of [ada, bob]) await player.page.locator("[value=tic_tac_toe]").check();
  await ada.press("5 + 3");
  await ada.seesHeadline("You are looking for an opponent");
  await bob.sees("@Ada wants a game");
  await bob.fitsTheScreen();
  await bob.press("5 + 3");
  for (const player of [ada, bob]) await player.page.getByRole("grid").waitFor();
  const first = ada.gameId;
  const { seats } = await shared.server.call(`/games/${first}`);
  const [x, o] = seats.x.account === "Ada" ? [ada, bob] : [bob, ada];
  assert.equal(await x.page.getByRole("button", { name: "Take back" }).count(), 0);
  await takeTurns([x, o], "a1 b1 a2 b2 a3");
  await x.sees("1500 +162");

  await o.press("Play again");
  await o.seesHeadline("Rematch offered");
  await x.sees(`@${seats.o.account} offers a rematch.`);
  await x.press("Accept");
  await o.seesHeadline("Your move");
  await x.seesHeadline("X to move");
  assert.notEqual(x.gameId, first);

  await bob.page.getByRole("link", { name: "Players" }).click();
  await bob.page.getByRole("link", { name: "Tic-tac-toe" }).click();
  await bob.page
    .getByRole("row", { name: /1662\? 1$/ })
    .getByRole("link")
    .click();
  await bob.page.getByRole("img", { name: "Rating from 1500 to 1662 over 1 game" }).waitFor();
  await bob.fitsTheScreen();
});

test("a challenge is declined, then accepted, and a second device has the games with its turn first", async () => {
  const [cy, di] = [await enter("Cy", "up"), await enter("Di", "up")];
  const challenge = async (side) => {
    await cy.open("/#/players/di");
    await cy.page.getByRole("link", { name: "Challenge" }).click();
    await cy.page.locator(`[name=side][value=${side}]`).check();
    await cy.press("Send challenge");
    await cy.seesHeadline("You challenged @Di");
  };
  const answer = (name) => di.page.locator("#inbox").getByRole("button", { name }).click();
  await challenge("white");
  await answer("Decline");
  await cy.seesHeadline("The challenge was declined");
  for (const [side, headline] of [
    ["white", "Your move"],
    ["black", "White to move"],
  ]) {
    await challenge(side);
    await answer("Accept");
    await cy.seesHeadline(headline);
  }
  const phone = await enter("cy", "in", PHONE);
  const badges = phone.page.getByRole("list", { name: "Your games" }).locator(".badge");
  await badges.nth(1).waitFor();
  assert.deepEqual(await badges.allTextContents(), ["Your move", "White to move"]);
  await badges.first().tap();
  await phone.move("e2e4");
  await phone.seesHeadline("Black to move");
});

test("a token is made for a bot, and revoking a browser's signs it out", async () => {
  const eve = await enter("Eve", "up");
  const other = await enter("Eve", "in");
  other.expectFailedRequests(/401/);
  await eve.open("/#/account");
  await eve.press("New bot");
  await eve.page.getByLabel("The bot's name").fill("EveBot");
  await eve.press("Create");
  const token = await eve.page.getByRole("textbox", { name: "Token of @EveBot" }).inputValue();
  assert.equal((await shared.server.call("/me", undefined, token)).bot, true);

  await eve.press(/^Revoke Chrome on/);
  await eve.press("Revoke");
  await other.page.getByRole("link", { name: "Sign in" }).click();
  await other.page.getByLabel("Name").fill("Eve");
  await other.page.getByLabel("Password").fill("a long secret");
  await other.press("Sign in");
  await other.sees("The name or the password is wrong.");
  eve.expectFailedRequests(/401/);
  await eve.press("Sign out");
  await eve.seesHeadline("Sign in");
});

test("two browsers are told apart, a token gets scopes and an expiry, and a new password is confirmed", async () => {
  const fay = await enter("Fay", "up", PHONE);
  (await enter(" @fay", "in", PHONE)).expectFailedRequests(/401/);
  await fay.open("/#/account");
  const names = fay.page.getByRole("list", { name: "Tokens" }).locator("strong");
  await names.nth(1).waitFor();
  const [own, other] = await names.allTextContents();
  assert.match(own, /^Chrome on \w+ #\w{4}$/);
  assert.notEqual(own, other);
  await fay.press(`Rename ${other}`);
  await fay.page.getByLabel("New name").fill("Kitchen tablet");
  await fay.press("Rename");
  await names.getByText("Kitchen tablet").waitFor();

  await fay.press("New token");
  await fay.page.getByLabel("What it is for").fill("Importer");
  await fay.page.getByLabel(/^archive/).check();
  await fay.page.getByLabel("Expires").selectOption("In a week");
  await fay.press("Create");
  await fay.sees(/^Scopes: read, archive$/);
  await fay.fitsTheScreen();
  const made = (await shared.server.call("/tokens", undefined, await tokenOf(fay))).tokens[2];
  assert.equal(Date.parse(made.expires_at) - Date.parse(made.created_at), 7 * 86_400_000);

  await fay.press("Change password");
  await fay.page.getByLabel("Old password").fill(PASSWORD);
  await fay.page.getByLabel("New password").fill("another long secret");
  await fay.press("Change");
  await fay.sees("Your password is changed.");
  await names.nth(1).waitFor({ state: "detached" });
});
