import assert from "node:assert/strict";
import { test } from "node:test";
import { PHONE, stage } from "./support/browser.js";
import { takeTurns } from "./support/visitor.js";

const KEY = "an-api-key-0123456789";
const shared = stage({ PLYBOARD_API_KEY: KEY });
const signUp = (name) => shared.server.call("/accounts", { name }, KEY);

async function signedIn(name, address, options) {
  const { token } = await signUp(name);
  const visitor = await shared.visit(null, options);
  const keep = (login) => localStorage.setItem("plyboard.login", JSON.stringify(login));
  await visitor.page.addInitScript(keep, { name, token });
  await visitor.open(address);
  return visitor;
}

test("a tournament is created and joined, and takes its players to their games and back", async () => {
  const ada = await signedIn("Ada", "/#/tournaments");
  await ada.sees("No tournaments yet");
  await ada.page.getByRole("link", { name: "New tournament" }).click();
  await ada.page.getByLabel("Name").fill("<b>Club</b> night");
  for (const choice of ["Tic-tac-toe", "Round robin", "When I say"])
    await ada.page.getByLabel(choice).check();
  await ada.page.getByLabel("Games against each opponent").fill("2");
  await ada.page.getByRole("button", { name: "Create tournament" }).dblclick();
  await ada.seesHeadline("<b>Club</b> night");
  assert.equal((await shared.server.call("/tournaments", undefined, KEY)).tournaments.length, 1);
  await ada.press("Join");
  await ada.sees("Withdraw");
  ada.expectFailedRequests(/409.*start/);
  await ada.press("Start");
  await ada.sees("needs at least 2 entrants");

  const bob = await signedIn("Bob", ada.page.url(), PHONE);
  await bob.press("Join");
  await ada.sees("@Bob");
  await ada.press("Start");
  await ada.seesHeadline("Your move");
  await bob.seesHeadline("X to move");
  assert.equal(await ada.page.getByRole("button", { name: /Abort|Take back/ }).count(), 0);
  await takeTurns([ada, bob], "a1 b1 a2 b2 a3");
  await ada.page.getByRole("link", { name: "To the tournament" }).click();
  for (const player of [ada, bob]) await player.seesHeadline("Round 1 of 2 is over");

  await ada.press("Start the next round");
  await bob.seesHeadline("Your move");
  await ada.seesHeadline("X to move");
  await ada.page.goBack();
  await ada.page.getByLabel("Pairings").check();
  await ada.press("Adjudicate");
  await ada.page.getByRole("dialog").getByRole("button", { name: "Adjudicate" }).click();
  await bob.sees("By adjudication");
  await bob.seesHeadline("Won by @Ada");
  await bob.sees("@Ada won 1, drew 1 and lost 0. Elo difference: +191");
  await bob.page.getByLabel("Crosstable").check();
  await bob.page.reload();
  await bob.page.getByRole("row", { name: /@Ada 1½ × 1 ?½$/ }).waitFor();
  await bob.fitsTheScreen();
});

test("the wall shows every board on one screen, with no key and one stream, and outlasts a restart", async () => {
  const names = Array.from({ length: 14 }, (_, number) => `player${number + 1}`);
  const tokens = [];
  for (const name of names) tokens.push((await signUp(name)).token);
  const plan = {
    name: "Class",
    format: "swiss",
    rounds: 3,
    kind: "chess",
    clock: { initial_ms: 600_000 },
  };
  const { id } = await shared.server.call("/tournaments", plan, tokens[0]);
  for (const token of tokens) await shared.server.call(`/tournaments/${id}/join`, {}, token);
  const { pairings } = await shared.server.call(`/tournaments/${id}/start`, {}, tokens[0]);
  await shared.server.call(`/games/${pairings[1].game}/adjudicate`, { result: "draw" }, tokens[0]);

  const guest = await shared.visit(null);
  const streams = [];
  guest.page.on(
    "request",
    (request) => request.url().includes("/events?") && streams.push(request),
  );
  await guest.open(`/#/tournaments/${id}/wall`);
  const boards = guest.page.locator(".wall-board");
  await boards.nth(1).getByText("½").first().waitFor();
  await shared.server.call(`/games/${pairings[0].game}/moves`, { move: "e4" }, tokens[0]);
  await boards.first().locator('image[x="4"][y="4"]').waitFor();
  assert.deepEqual([await boards.count(), streams.length], [7, 1]);
  const { y, height } = await boards.last().boundingBox();
  assert(y + height <= guest.page.viewportSize().height && height > 250);

  guest.expectFailedRequests(/ERR_/);
  await shared.server.kill();
  await shared.server.launch();
  await shared.server.call(`/games/${pairings[0].game}/moves`, { move: "e5" }, tokens[7]);
  await boards.first().locator('image[x="4"][y="3"]').waitFor();
});

test("adding the computer again after a lost answer makes one entrant", async () => {
  const organiser = await signedIn("Unlucky", "/#/tournaments/new");
  const { page } = organiser;
  organiser.expectFailedRequests(/net::ERR_/);
  await page.getByLabel("Name").fill("Lost answers");
  await organiser.press("Create tournament");
  await page.route("**/join", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  const dialog = page.getByRole("dialog");
  const add = () => dialog.getByRole("button", { name: "Add the computer" }).click();
  const entrants = async () => {
    await dialog.waitFor({ state: "hidden" });
    return (await shared.server.call(new URL(page.url()).hash.slice(1))).standings.length;
  };
  await organiser.press("Add the computer");
  await add();
  await organiser.sees("The server cannot be reached");
  await add();
  assert.equal(await entrants(), 1);
  await organiser.press("Add the computer");
  await add();
  assert.equal(await entrants(), 2);
});
