import assert from "node:assert/strict";
import { test } from "node:test";
import { PASSWORD } from "./support/accounts.js";
import { PHONE, stage } from "./support/browser.js";
import { confirm, signedIn, tableOf } from "./support/tournaments.js";
import { takeTurns } from "./support/visitor.js";

const KEY = "an-api-key-0123456789";
const shared = stage({ PLYBOARD_API_KEY: KEY });
const signUp = (name) => shared.server.call("/accounts", { name }, KEY);

test("a tournament is created and joined, and takes its players to their games and back", async () => {
  const ada = await signedIn(shared, "Ada", "/#/tournaments");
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

  const bob = await signedIn(shared, "Bob", ada.page.url(), PHONE);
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
  await ada.press("Adjudicate: board 1");
  await ada.page.getByLabel("Draw").check();
  await confirm(ada, "Set the result");
  await bob.sees("By adjudication");
  await bob.seesHeadline("Won by @Ada");
  await bob.sees("@Ada won 1, drew 1 and lost 0. Elo difference: +191");
  await bob.page.getByLabel("Crosstable").check();
  await bob.page.reload();
  await bob.page.getByRole("row", { name: /@Ada 1 1½ × 1 ?½$/ }).waitFor();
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
  const organiser = await signedIn(shared, "Unlucky", "/#/tournaments/new");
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

const CLOCK = { initial_ms: 600_000 };

/** Creates a tournament, and enters a new account for each name. Gives their tokens by name. */
async function hold(organiser, plan, names = []) {
  const body = { name: "Cup", format: "swiss", rounds: 3, kind: "chess", clock: CLOCK, ...plan };
  const { id } = await shared.server.call("/tournaments", body, organiser);
  const call = (verb, token = organiser, body = {}) =>
    shared.server.call(`/tournaments/${id}/${verb}`, body, token);
  const tokens = {};
  for (const name of names) await call("join", (tokens[name] = (await signUp(name)).token));
  return {
    id,
    call,
    tokens,
    address: `/#/tournaments/${id}`,
    read: () => shared.server.call(`/tournaments/${id}`),
  };
}

test("a Swiss is edited, shows its start in local time, and is shortened for four entrants", async () => {
  const host = await signedIn(shared, "Host", null, { timezoneId: "Asia/Tokyo" });
  const plan = {
    rounds: 5,
    starts_at: "2099-01-31T10:30:15Z",
    clock: { initial_ms: 100_000, first_move_ms: 90_500 },
  };
  const cup = await hold(host.token, plan, ["four1", "four2", "four3", "four4"]);
  const before = await cup.read();
  await host.open(cup.address);
  await host.seesHeadline("Starts 31 Jan 2099, 19:30");
  await host.press("Edit");
  await host.page.getByLabel("Name", { exact: true }).fill("Spring cup");
  await confirm(host, "Save");
  await host.seesHeadline("Spring cup");
  assert.deepEqual(
    { ...(await cup.read()), version: 0 },
    { ...before, name: "Spring cup", version: 0 },
  );

  await host.press("Start");
  await confirm(host, "Start with 3 rounds");
  await host.seesHeadline("Round 1 of 3");
  await host.press("Finish early");
  await host.sees("Round 1 is not complete, so it counts for nobody.");
  await confirm(host, "Finish early");
  await host.seesHeadline("Finished with no winner");
});

test("signing in to join ends joined, and the unlisted tournament is on the start page", async () => {
  const { token } = await signUp("Quiet");
  const cup = await hold(token, { name: "Private cup", unlisted: true });
  await shared.server.call("/accounts", { name: "Newcomer", password: PASSWORD }, KEY);
  const visitor = await shared.visit(cup.address, PHONE);
  await visitor.page.getByRole("link", { name: "Sign in to join" }).click();
  await visitor.page.getByLabel("Name", { exact: true }).fill("Newcomer");
  await visitor.page.getByLabel("Password").fill(PASSWORD);
  await visitor.press("Sign in");
  await visitor.sees("You have joined.");

  const lured = await signedIn(shared, "Lured", `${cup.address}?join`);
  await lured.page.getByRole("button", { name: "Join", exact: true }).waitFor();
  assert.deepEqual(
    (await cup.read()).standings.map(({ name }) => name),
    ["Newcomer"],
  );

  await visitor.open("/#/");
  await visitor.page
    .getByRole("list", { name: "Your tournaments" })
    .getByText("Private cup")
    .waitFor();
  await visitor.fitsTheScreen();
});

test("an entrant is told of a bye, a forfeit and a removal, and an outsider that it is too late", async () => {
  const { token } = await signUp("Strict");
  const cup = await hold(token, { manual_rounds: true }, ["odd1", "odd2"]);
  const entrant = await signedIn(shared, "odd3", cup.address);
  await entrant.press("Join");
  await entrant.sees("You have joined.");
  await cup.call("start");
  await entrant.sees("You have a bye in round 1, for a point.");
  const put = (round, result) =>
    shared.server.call(`/tournaments/${cup.id}/rounds/${round}/boards/1`, { result }, token, "PUT");
  await put(1, "1-0");
  await cup.call("next-round");
  await entrant.page.getByRole("grid").waitFor();
  await put(2, "-/-");
  await entrant.page.getByRole("link", { name: "To the tournament" }).click();
  await entrant.sees("You forfeited round 2 against @odd1.");
  await cup.call("withdraw", token, { account: "odd3" });
  await entrant.sees("The organiser removed you");
  assert.equal(await entrant.page.getByRole("button", { name: /^Join/ }).count(), 0);

  const closed = await hold(token, { format: "round_robin", rounds: null }, ["all1", "all2"]);
  await closed.call("start");
  await entrant.open(closed.address);
  await entrant.sees("It is too late to join");
});

test("on the game's screen a player gives time, and the organiser gives time, rules and corrects", async () => {
  const small = { ...PHONE, viewport: { width: 360, height: 640 } };
  const arbiter = await signedIn(shared, "Arbiter", null, small);
  const white = await signedIn(shared, "White-with-a-long-account-name", null);
  const cup = await hold(arbiter.token, { rounds: 1 });
  await cup.call("join", white.token);
  await cup.call("join", (await signUp("Black")).token);
  const [{ game }] = (await cup.call("start")).pairings;
  const clocks = async () => (await shared.server.call(`/games/${game}`)).clock.remaining_ms;
  for (const visitor of [white, arbiter]) await visitor.open(`/#/games/${game}`);

  white.expectFailedRequests(/net::ERR_/);
  await white.page.route("**/clock", (route) => route.fetch().then(() => route.abort()), {
    times: 1,
  });
  await white.press("Give your opponent 15 seconds");
  await white.sees("The server cannot be reached");
  await Promise.all([
    white.page.waitForResponse("**/clock"),
    white.press("Give your opponent 15 seconds"),
  ]);
  assert.equal(await white.page.getByRole("button", { name: "Adjudicate" }).count(), 0);
  await arbiter.press("Give time");
  await arbiter.page.getByRole("radio", { name: /^White/ }).check();
  await confirm(arbiter, "Give time");
  assert.deepEqual(await clocks(), { white: 720_000, black: 615_000 });

  await arbiter.press("Adjudicate");
  const dialog = arbiter.page.getByRole("dialog");
  await dialog.getByRole("button", { name: "Set the result" }).click();
  assert.deepEqual(
    [await dialog.getByRole("radio").count(), await dialog.locator(":checked").count()],
    [7, 0],
  );
  const hidden = await dialog.evaluate((box) => [
    box.scrollWidth - box.clientWidth,
    box.scrollHeight - box.clientHeight,
  ]);
  assert.deepEqual(hidden, [0, 0]);
  await dialog.getByLabel("@Black wins").check();
  await confirm(arbiter, "Set the result");
  await arbiter.seesHeadline("Black wins");
  await arbiter.press("Correct the result");
  await dialog.getByLabel("Draw").check();
  await confirm(arbiter, "Correct");
  await arbiter.seesHeadline("Draw");

  await white.open(cup.address);
  await white.sees("from 0 : 1 to ½ : ½");
  const ranks = async () => (await tableOf(white)).map(([player]) => player.split(" ")[0]);
  assert.deepEqual(await ranks(), ["1", "1"]);
  await white.page.getByLabel("Crosstable").check();
  assert.deepEqual(await ranks(), ["1", "1"]);
});

test("the wall says how to join, who has the bye, and which of Ultimate's boards are won and active", async () => {
  const { token } = await signUp("Projector");
  const cup = await hold(token, { kind: "ultimate" }, ["wall1", "wall2", "wall3"]);
  const room = await shared.visit(`${cup.address}/wall`);
  await room.sees(shared.server.url + cup.address);
  await room.sees("3 entrants so far");
  const [{ game }] = (await cup.call("start")).pairings;
  await room.sees("Bye: \u2068@wall3");
  await room.page.locator(".wall-board .active").nth(8).waitFor();
  // X takes the top row of the centre board, and sends O to the north-east.
  for (const [ply, move] of ["d6", "b8", "e6", "e8", "f6"].entries())
    await shared.server.call(`/games/${game}/moves`, { move }, cup.tokens[`wall${(ply % 2) + 1}`]);
  await room.page.locator('.wall-board .owner.x[x="3.1"][y="3.1"]').waitFor();
  const active = await room.page
    .locator(".wall-board .active")
    .evaluateAll((all) => all.map(({ x, y }) => [x, y].map((at) => Math.floor(at.baseVal.value))));
  assert.deepEqual(active, [[6, 0]]);
});

test("a match takes an opening book's file, and plays as many games at once as the form says", async () => {
  const tester = await signedIn(shared, "Tester", "/#/tournaments/new");
  const { page } = tester;
  await page.getByLabel("Name").fill("Match");
  await page.getByLabel("Round robin").check();
  await page.getByLabel("Games against each opponent").fill("8");
  await page.getByText("Start time, rules and positions").click();
  await page.getByLabel("Most games at once").fill("4");
  const choose = (text) =>
    page
      .getByLabel("Opening book")
      .setInputFiles({ name: "book.epd", mimeType: "text/plain", buffer: Buffer.from(text) });
  await choose('[Event "?"]\n\n1. e4 *\n');
  await tester.sees("This is PGN.");
  const line = 'rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq - id "e4";\r\n';
  await choose(`\ufeff# A book\r\n\r\n${line.repeat(3000)}`);
  await tester.sees("3,000 positions");
  await tester.press("Create tournament");
  await tester.seesHeadline("Open for entries");
  const path = new URL(page.url()).hash.slice(1);
  for (const name of ["engine1", "engine2"])
    await shared.server.call(`${path}/join`, {}, (await signUp(name)).token);
  const { pairings, position_count } = await shared.server.call(`${path}/start`, {}, tester.token);
  assert.deepEqual([position_count, pairings.filter(({ game }) => game).length], [3000, 4]);
});
