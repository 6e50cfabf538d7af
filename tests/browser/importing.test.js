import assert from "node:assert/strict";
import { test } from "node:test";
import { signIn, tokenOf } from "./support/accounts.js";
import { paste, seesGames, upload } from "./support/archive.js";
import { PHONE, stage } from "./support/browser.js";
import { record } from "./support/games.js";

const ADMIN_KEY = "admin-key-for-the-browser-tests";
const shared = stage({ PLYBOARD_ADMIN_KEY: ADMIN_KEY });

const gamesOf = (white, ...blacks) =>
  blacks.map((black) => record(white, black, "2002.02.02", "1. b3")).join("");
const countOf = async (white) =>
  (await shared.server.call(`/games?player=${white}`, undefined, ADMIN_KEY)).games.length;

async function undo(visitor) {
  await visitor.press(/^Undo /);
  await visitor.press("Delete the games");
}

test("an import that a reload cut off is listed, and can be undone", async () => {
  const guest = await shared.visit();
  const isStored = new Promise((resolve) =>
    guest.page.route("**/v1/import?*", (route) => route.fetch().then(resolve)),
  );
  await paste(guest, gamesOf("Reloaded", "A", "B"));
  await isStored;
  await guest.page.reload();
  await guest.sees("2 games");
  await undo(guest);
  await guest.sees("The import is undone.");
  assert.equal(await countOf("Reloaded"), 0);
});

test("lost answers leave one import, with each game once", async () => {
  const ada = await signIn(await shared.visit(), "Ada", "up");
  ada.expectFailedRequests(/net::ERR_/);
  for (const address of ["**/v1/imports", "**/v1/import?*"]) {
    await ada.page.route(address, (route) => route.fetch().then(() => route.abort()), { times: 1 });
  }
  await paste(ada, gamesOf("Lost", "A", "B"));
  await ada.sees("2 games imported.");
  const { imports } = await shared.server.call("/imports", undefined, await tokenOf(ada));
  assert.deepEqual(
    imports.map(({ games }) => games),
    [2],
  );
});

test("an account's import is found, edited and undone on another device", async () => {
  const desk = await signIn(await shared.visit(), "Bob", "up");
  await paste(desk, gamesOf("Travelled", "A"));
  await desk.sees("1 game imported.");
  assert.equal(await desk.page.evaluate(() => localStorage["plyboard.imports"]), undefined);

  const phone = await signIn(await shared.visit("/", PHONE), "Bob", "in");
  await phone.open("/#/import");
  await phone.page.getByRole("link", { name: /^text pasted on/ }).click();
  await phone.sees(/^from text pasted on/);
  await seesGames(phone, 1);
  await phone.page.locator(".game-item").click();
  await phone.page.getByRole("button", { name: "Edit details" }).waitFor();
  await phone.open("/#/import");
  await undo(phone);
  await phone.sees("The import is undone.");
  assert.equal(await countOf("Travelled"), 0);
});

test("an undo says how many games were kept for someone else", async () => {
  const [first, second] = [await shared.visit("/#/archive"), await shared.visit("/#/archive")];
  await upload(first, Buffer.from(gamesOf("Shared", "A", "B", "C")));
  await first.sees("3 games imported.");
  await upload(second, Buffer.from(gamesOf("Shared", "A", "B")));
  await second.sees("0 games imported, 2 already here.");
  await undo(first);
  await first.sees("2 games were kept, because someone else has imported them too.");
  assert.equal(await countOf("Shared"), 2);
  await undo(second);
  await second.sees("The import is undone.");
  assert.equal(await countOf("Shared"), 0);
});

test("a guessed encoding is shown with a name, and with the way to choose another", async () => {
  const guest = await shared.visit("/#/archive");
  await upload(guest, Buffer.from(gamesOf("Müller", "Weiß"), "latin1"));
  await guest.sees(/windows-1252, which gives "Müller".* under “Encoding and duplicates”/);
});

test("a file that stores nothing leaves no import behind", async () => {
  const cy = await signIn(await shared.visit(), "Cy", "up");
  cy.expectFailedRequests(/400/);
  await paste(cy, "Bring the clocks on Monday.");
  await cy.sees("holds no game");
  await paste(cy, "1. e5 *");
  await cy.sees("0 games imported, 1 rejected.");
  assert.deepEqual(
    (await shared.server.call("/imports", undefined, await tokenOf(cy))).imports,
    [],
  );
});
