import assert from "node:assert/strict";
import { test } from "node:test";
import { stage } from "./support/browser.js";
import { browserOf, gameBetween, member } from "./support/members.js";
import { invite } from "./support/visitor.js";

const shared = stage();

const seesNoOffer = ({ page }) => page.getByText("offers a rematch").waitFor({ state: "detached" });

test("a declined rematch says so, and either guest can offer again", async () => {
  const { host, guest } = await invite(shared, { kind: "tic_tac_toe", side: "x" });
  await host.press("Abort");
  await host.press("Play again");
  await guest.press("Decline");
  await host.sees("Guest declined the rematch.");
  await host.page.reload();
  await host.sees("Guest declined the rematch.");

  await host.press("Offer again");
  await guest.sees("offers a rematch.");
  await host.press("Withdraw the offer");
  await guest.sees("withdrew the offer of a rematch.");
  await seesNoOffer(guest);

  await guest.press("Play again");
  await host.sees("Guest offers a rematch.");
  await host.press("Accept");
  await guest.move("b2");
  await host.move("a1");
  await guest.seesMoves(["b2", "a1"]);
});

test("an account is told of an offer on any screen, after a reload too, until it is withdrawn", async () => {
  const [ada, bob] = [await member(shared, "Ada"), await member(shared, "Bob")];
  const id = await gameBetween(ada, bob);
  await bob.call(`/games/${id}/resign`);
  const visitor = await browserOf(shared, ada, "/#/players");
  const offer = visitor.page.locator("#inbox").getByText(`@${bob.name} offers a rematch`);
  const next = await bob.call(`/games/${id}/rematch`);
  await offer.waitFor();
  await visitor.page.reload();
  await offer.waitFor();
  await bob.call(`/games/${next.id}/abort`);
  await seesNoOffer(visitor);

  await bob.call(`/games/${id}/rematch`);
  await visitor.page.getByRole("link", { name: "Go to the game" }).click();
  await visitor.press("Decline");
  await visitor.sees("You declined the rematch.");
});

test("Quick pairing, Back and Quick pairing again start one game", async () => {
  const [ada, bob, cy] = [
    await member(shared, "Ada"),
    await member(shared, "Bob"),
    await member(shared, "Cy"),
  ];
  const visitor = await browserOf(shared, ada, "/");
  await visitor.press("3 + 2");
  await visitor.seesHeadline("You are looking for an opponent");
  await visitor.page.goBack();
  await visitor.press("3 + 2");
  await visitor.seesHeadline("You are looking for an opponent");
  const seek = { kind: "chess", rated: true, clock: { initial_ms: 180_000, increment_ms: 2000 } };
  const { id } = await bob.call("/challenges", seek);
  assert.equal((await cy.call("/challenges", seek)).status, "open");
  await visitor.page.getByRole("grid").waitFor();
  assert.equal(visitor.gameId, id);
});
