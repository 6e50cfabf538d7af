import assert from "node:assert/strict";
import { test } from "node:test";
import { stage } from "./support/browser.js";
import { browserOf, gameBetween, isInSight, member, SCREENS } from "./support/members.js";

const shared = stage();
const OPENINGS = { chess: ["e4", "e5"], tic_tac_toe: ["b2", "a1"], ultimate: ["e5", "d4"] };
const clock = { initial_ms: 600_000, increment_ms: 5000 };

const placesOf = (page) =>
  page.evaluate(() => ({
    board: document.querySelector(".board").getBoundingClientRect().toJSON(),
    rows: [...document.querySelectorAll(".clock, .status .actions")].map(
      (each) => each.getBoundingClientRect().y,
    ),
  }));

for (const [screen, options] of Object.entries(SCREENS)) {
  for (const [kind, opening] of Object.entries(OPENINGS)) {
    test(`no notice moves the board, or covers a clock or a button: ${kind}, ${screen}`, async () => {
      const [ada, bob, cy] = [
        await member(shared, "Ada"),
        await member(shared, "Bob"),
        await member(shared, "W".repeat(26)),
      ];
      const id = await gameBetween(ada, bob, { kind, clock });
      const visitor = await browserOf(shared, ada, `/#/games/${id}`, options);
      const { page } = visitor;
      visitor.expectFailedRequests(/422|net::ERR_/);
      await visitor.seesHeadline("Your move");
      const before = await placesOf(page);
      async function staysPutFor(text) {
        await isInSight(page.locator("#inbox, .status").getByText(text));
        await isInSight(page.locator(".squares, .clock, .status .actions > *"));
        assert.deepEqual(await placesOf(page), before, text);
      }

      await ada.call(`/games/${id}/moves`, { move: opening[0] });
      await bob.call(`/games/${id}/moves`, { move: opening[1] });
      for (const rated of [true, false])
        await cy.call("/challenges", { kind, clock, rated, to: ada.name });
      await staysPutFor("+1");
      await gameBetween(ada, cy, { kind, clock });
      await staysPutFor("left to move");
      await bob.call(`/games/${id}/draw/offer`);
      await staysPutFor("offers a draw");
      // From the script, since typing would scroll to the field.
      await page.getByLabel("Type a move").evaluate((input, move) => {
        input.value = move;
        input.form.requestSubmit();
      }, opening[1]);
      await page.locator(".status [role=alert]:not(:empty)").waitFor();
      await staysPutFor("Decline");
      await bob.call(`/games/${id}/draw/decline`);
      await page.getByLabel("Type a move").blur();
      await page.keyboard.press("ArrowLeft");
      await staysPutFor("An earlier position");
      await page.context().setOffline(true);
      await page.keyboard.press("End");
      await visitor.press("Offer draw");
      await staysPutFor("Your draw offer is not sent yet");
      await page.context().setOffline(false);
      await staysPutFor("You offered a draw");
      await bob.call(`/games/${id}/resign`);
      await staysPutFor("You win");
      await bob.call(`/games/${id}/rematch`);
      await staysPutFor("offers a rematch");
      await page.reload();
      await staysPutFor("Play again");
      await visitor.fitsTheScreen();
    });
  }
}

test("on a scrolled game, a notice covers only the masthead", async () => {
  const [ada, bob] = [await member(shared, "Ada"), await member(shared, "Bob")];
  const id = await gameBetween(ada, bob, { clock });
  const { page } = await browserOf(shared, ada, `/#/games/${id}`, SCREENS.upright);
  await page.getByLabel("Type a move").scrollIntoViewIfNeeded();
  await bob.call("/challenges", { kind: "chess", to: ada.name });
  await isInSight(page.locator("#inbox li"));
  assert.deepEqual(
    await page.locator("#inbox").boundingBox(),
    await page.locator(".masthead").boundingBox(),
  );
});

test("the API's reference is laid out at a phone's width", async () => {
  const visitor = await shared.visit("/docs", SCREENS.upright);
  await visitor.page.getByText("Create a game", { exact: true }).click();
  await visitor.page.getByText("Try it out").waitFor();
  await visitor.fitsTheScreen();
});
