import assert from "node:assert/strict";
import { test } from "node:test";
import { PASSWORD } from "./support/accounts.js";
import { firefoxStage } from "./support/firefox.js";
import { SCHOLARS_MATE } from "./support/games.js";

const shared = firefoxStage();

const click = (page, selector) => page.locator(selector).click();
const press = (page, label) => click(page, `main button::-p-text(${label})`);
const sees = (page, text) =>
  page.waitForFunction((wanted) => document.body.innerText.includes(wanted), {}, text);

async function drag(page, from, to, button = "left") {
  await page.hover(`[data-square=${from}]`);
  await page.mouse.down({ button });
  await page.hover(`[data-square=${to}]`);
  await page.mouse.up({ button });
}

test("in Firefox, a game is joined and played to mate by click, drag, premove and typing", async () => {
  const seats = { white: { open: true } };
  const { id, tokens } = await shared.server.call("/games", { kind: "chess", seats });
  const reply = async (ply, move) => {
    await page.waitForFunction(
      (count) => document.querySelectorAll(".moves button").length === count,
      {},
      ply,
    );
    await shared.server.call(`/games/${id}/moves`, { move }, tokens.black);
  };
  const page = await shared.visit(`/#/games/${id}`);
  await press(page, "Join as White");
  await click(page, "[data-square=e2].movable");
  await click(page, "[data-square=e4].target");
  await reply(1, "e5");
  await page.waitForSelector("[data-square=e5].last");
  await page.waitForSelector(".movable");
  await drag(page, "f1", "c4");
  await click(page, "[data-square=d1].premovable");
  await click(page, "[data-square=h5].reachable");
  await reply(3, "Nc6");
  await reply(5, "Nf6");
  await page.waitForSelector("[data-square=f6].last");
  await page.type("[aria-label='Type a move']", "Qxf7\n");
  await sees(page, "You win");
  assert.deepEqual(await shared.server.notations(id), "e4 e5 Bc4 Nc6 Qh5 Nf6 Qxf7#".split(" "));

  const { width, height } = await (await page.$(".board")).boundingBox();
  assert(width > 400 && Math.abs(width - height) < 1, `The board is ${width} by ${height}.`);
});

test("in Firefox, a game is reviewed, its blunder is read, and an arrow is drawn", async () => {
  const [{ id }] = (await shared.server.call("/import", SCHOLARS_MATE)).imported;
  const page = await shared.visit(`/#/games/${id}`);
  await press(page, "Review this game");
  await click(page, `[title="Go to Black's next blunder"]`);
  await sees(page, "Nf6 is a blunder.");
  await page.waitForSelector(".overlay .arrow");

  await click(page, "main a::-p-text(Analyse)");
  await page.waitForSelector(".analysis .movable");
  await drag(page, "h5", "f7", "right");
  await page.waitForSelector("[aria-label='green arrow from h5 to f7']");
});

test("in Firefox, an account signs in, stays signed in over a reload, and signs out", async () => {
  await shared.server.call("/accounts", { name: "ada", password: PASSWORD });
  const page = await shared.visit("/#/account");
  await page.locator("main [name=name]").fill("ada");
  await page.type("main [type=password]", `${PASSWORD}\n`);
  await sees(page, "Quick pairing");
  await page.evaluate(() => navigator.serviceWorker.ready.then(() => {}));
  await page.reload();
  await sees(page, "Quick pairing");
  await click(page, "#account");
  await press(page, "Sign out");
  await page.waitForSelector("main [type=password]");
  assert.equal(await page.evaluate(() => localStorage.getItem("plyboard.login")), null);
});
