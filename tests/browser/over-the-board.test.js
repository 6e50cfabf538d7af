import assert from "node:assert/strict";
import { test } from "node:test";
import { readResult } from "../../src/web/static/js/tournaments/result-text.js";
import { PHONE, stage } from "./support/browser.js";
import { confirm, signedIn, tableOf } from "./support/tournaments.js";

const shared = stage();
const A4_POINTS = [595, 842];

const boardField = ({ page }, board) => page.getByRole("textbox", { name: `Board ${board}:` });

/** Types results down the sheet from one board, each followed by Enter. */
async function type(arbiter, results, from = 1) {
  await boardField(arbiter, from).focus();
  await arbiter.page.keyboard.type(`${results.join("\n")}\n`);
}

const isSaved = ({ page }) => page.waitForFunction(() => !document.querySelector(".unsaved"));

/** A tournament of so many, started, with its organiser at the pairings of round 1. */
async function started(name, count, plan, options) {
  const arbiter = await signedIn(shared, name, null, options);
  const body = {
    name: "Night",
    format: "swiss",
    rounds: 3,
    kind: "chess",
    over_the_board: true,
    manual_rounds: true,
    ...plan,
  };
  const { id } = await shared.server.call("/tournaments", body, arbiter.token);
  const call = (path, body, method) =>
    shared.server.call(`/tournaments/${id}${path}`, body, arbiter.token, method);
  for (let at = 1; at <= count; at++)
    await call("/join", {
      name: `${"Featherstonehaugh-".repeat(at % 5)}Smith ${at}`,
      rating: 2400 - at,
    });
  await call("/start", {});
  await arbiter.open(`/#/tournaments/${id}`);
  const results = async (round) =>
    (await call("")).pairings.filter((each) => each.round === round).map(({ result }) => result);
  return { arbiter, call, results };
}

/** Prints the screen, and gives the number of its sheets, which must be A4. */
async function printedSheets({ page }) {
  const pdf = (await page.pdf({ preferCSSPageSize: true })).toString("latin1");
  const sizes = [...pdf.matchAll(/\/MediaBox \[0 0 ([\d.]+) ([\d.]+)\]/g)];
  for (const [, ...size] of sizes) assert.deepEqual(size.map(Math.round), A4_POINTS);
  return sizes.length;
}

test("a result is read as arbiters type it", () => {
  const spellings = {
    "1-0": ["1", "10", "1-0", " 1 : 0 ", "1–0", "１"],
    "0-1": ["0", "01", "0-1", "0:1"],
    "1/2-1/2": ["5", "=", "½", ".5", "0,5", "1/2", "½-½", "½ : ½", "0.5-0.5", "1/2 - 1/2", "D"],
    "0-0": ["00", "0-0"],
    "+/-": ["+", "+-", "+/-", "+ : −", "1F-0F"],
    "-/+": ["-", "-+", "− : +", "0-1ff"],
    "-/-": ["--", "-/-", "− : −"],
  };
  for (const [result, texts] of Object.entries(spellings))
    for (const text of texts) assert.equal(readResult(text), result, text);
  for (const text of ["2", "1-1", "1-", "1/", "½-0", "15", "++", "w"])
    assert.equal(readResult(text), undefined, text);
  assert.equal(readResult("  "), null);
});

test("a night of 13 over the board, with a late entry, a bye and a corrected result", async () => {
  const arbiter = await signedIn(shared, "Arbiter", "/#/tournaments/new");
  const { page } = arbiter;
  await page.getByLabel("Name").fill("Thursday night");
  await page.getByLabel("Over the board").check();
  await page.getByLabel("Rounds", { exact: true }).fill("4");
  await page.getByText("Byes and tie-breaks").click();
  await page.getByRole("radio", { name: "Half" }).check();
  await page.getByRole("combobox", { name: "First tie-break" }).selectOption("Direct encounter");
  await arbiter.press("Create tournament");

  const others = ["Cy", "Di", "Ed", "Flo", "Gus", "Hal", "Ida", "Jo", "Kit", "<b>Lou</b>"];
  const list = [
    "1. Lovelace, Ada 2200",
    "",
    "2. Bob Ross (2100)",
    ...others.map((name, at) => `${name}, ${2000 - at * 50}`),
    "Max unrated",
    "Bob Ross 2100",
  ];
  await arbiter.press("Add entrants");
  await page.getByLabel("Names and ratings").fill(`${list.join("\n")}\nCy 900`);
  await arbiter.sees("Line 16: It has the name of line 4, with another rating.");
  await page.getByLabel("Names and ratings").fill(list.join("\n"));
  await arbiter.sees("13 new entrants");
  await arbiter.sees("Line 15: It repeats line 3");
  arbiter.expectFailedRequests(/net::ERR_/);
  let joins = 0;
  await page.route("**/join", (route) =>
    ++joins === 5 ? route.fetch().then(() => route.abort()) : route.continue(),
  );
  await arbiter.press("Enter them");
  await arbiter.sees("The server cannot be reached");
  await confirm(arbiter, "Enter them");
  await arbiter.sees("Entrants: 13");

  await arbiter.press("Edit: Max");
  await page.getByLabel("Rating").fill("1200");
  await confirm(arbiter, "Save");
  await arbiter.press("Start");
  await arbiter.seesHeadline("Round 1 of 4");
  const path = new URL(page.url()).hash.slice(1).split("?")[0];
  const room = await shared.visit(`/#${path}?view=standings`, PHONE);
  await arbiter.sees("Bye: ½");
  assert.equal(await printedSheets(arbiter), 1);
  await type(arbiter, ["1", "0", "5", "1/2", "+", "0-1"]);
  await arbiter.seesHeadline("Round 1 of 4 is over");

  await arbiter.press("Add entrants");
  await page.getByLabel("Names and ratings").fill("Ada Lovelace\nLate, Nell 1900");
  await arbiter.sees("1 new entrant");
  await confirm(arbiter, "Enter them");
  await arbiter.press("Give a bye");
  await page.getByRole("combobox", { name: "Entrant" }).selectOption("Bob Ross");
  await confirm(arbiter, "Give the bye");
  await room.sees("Round 2: Bob Ross, for half a point");
  await arbiter.press("Pair round 2");
  await arbiter.sees("Requested bye: ½");
  await type(arbiter, ["1", "1", "1", "1", "1", "1"]);
  await arbiter.seesHeadline("Round 2 of 4 is over");

  const before = await shared.server.call(path);
  await page.getByRole("combobox", { name: "Round" }).selectOption("1");
  assert.equal(await boardField(arbiter, 1).inputValue(), "1 : 0");
  await type(arbiter, ["0"]);
  await room.sees("Round 1, board 1, Lovelace, Ada against Gus: from 1 : 0 to 0 : 1");
  await room.sees("By @Arbiter");
  await arbiter.press("Finish early");
  await confirm(arbiter, "Finish early");
  await room.page.getByRole("heading", { name: /^Won by/ }).waitFor();

  const after = await shared.server.call(path);
  const points = ({ standings }, wanted) => standings.find(({ name }) => name === wanted).points;
  assert.deepEqual(
    ["Lovelace, Ada", "Gus"].map((name) => points(after, name) - points(before, name)),
    [-1, 1],
  );
  assert.deepEqual(
    after.pairings.slice(0, 7).map(({ result }) => result),
    ["0-1", "0-1", "1/2-1/2", "1/2-1/2", "+/-", "0-1", null],
  );
  assert.deepEqual(
    [after.corrections.length, after.tiebreaks[0], points(after, "Bob Ross")],
    [1, "direct_encounter", 1.5],
  );
  const ranked = after.standings.map(({ rank, name }) => `${rank} ${name}`);
  for (const view of ["Standings", "Crosstable"]) {
    await room.page.getByLabel(view, { exact: true }).check();
    assert.deepEqual(
      (await tableOf(room)).map(([player]) => player),
      ranked,
    );
    await room.fitsTheScreen();
    assert.equal(await printedSheets(room), 1);
  }
  await room.page.getByRole("row", { name: /Lovelace, Ada 1 \S+ 7w 0 / }).waitFor();
  const [file] = await Promise.all([
    room.page.waitForEvent("download"),
    room.page.getByRole("link", { name: "As text" }).click(),
  ]);
  assert.match((await (await file.createReadStream()).toArray()).join(""), /Late, Nell/);
});

test("what is typed outlasts news from the server, a cut network and a reload", async () => {
  const { arbiter, call, results } = await started("Typist", 10);
  const { page } = arbiter;
  arbiter.expectFailedRequests(/net::ERR_/);
  await boardField(arbiter, 1).focus();
  await page.keyboard.type("1");
  await call("/rounds/1/boards/5", { result: "0-1" }, "PUT");
  await call("/join", { name: "Late" });
  await page.waitForFunction(
    () => [...document.querySelectorAll(".pairings input")].at(-1).value === "0 : 1",
  );
  await page.route("**/boards/*", (route) => route.abort());
  await page.keyboard.type("/2\n7\n0\n1");
  await arbiter.sees("Connection lost. This browser keeps 2 results");
  await arbiter.sees("This is not a result.");

  await page.reload();
  const values = () =>
    page.locator(".pairings input").evaluateAll((all) => all.map(({ value }) => value));
  await arbiter.sees("This browser keeps 2 results");
  assert.deepEqual(await values(), ["½ : ½", "7", "0 : 1", "1", "0 : 1"]);
  await type(arbiter, ["1"], 3);
  await page.unroute("**/boards/*");
  await type(arbiter, ["--"], 2);
  await type(arbiter, [""], 4);
  await isSaved(arbiter);
  assert.deepEqual(await results(1), ["1/2-1/2", "-/-", "1-0", "1-0", "0-1"]);

  await type(arbiter, ["x"]);
  await arbiter.press("Pair round 2");
  await arbiter.sees("The result typed for round 1, board 1 is not saved yet.");
  await boardField(arbiter, 1).press("Escape");
  await call("/next-round", {});
  await arbiter.seesHeadline("Round 2 of 3");
  assert.equal((await values())[0], "½ : ½");
});

test("on a phone a result is chosen from a list, and an empty field takes it back", async () => {
  const { arbiter, results } = await started("Thumbs", 4, {}, PHONE);
  await arbiter.press("Choose: board 2");
  await arbiter.page.getByLabel("Black did not come").check();
  await confirm(arbiter, "Set the result");
  await isSaved(arbiter);
  assert.deepEqual(await results(1), [null, "+/-"]);
  await arbiter.fitsTheScreen();
  await boardField(arbiter, 2).clear();
  await boardField(arbiter, 2).press("Enter");
  await isSaved(arbiter);
  assert.deepEqual(await results(1), [null, null]);
});

test("a wide crosstable with long names prints in parts, black on white, within A4", async () => {
  const { arbiter } = await started(
    "Printer",
    30,
    { format: "round_robin", rounds: null },
    { colorScheme: "dark" },
  );
  const { page } = arbiter;
  await page.getByLabel("Crosstable").check();
  // The width of A4 inside the margins.
  await page.setViewportSize({ width: 703, height: 1000 });
  await page.emulateMedia({ media: "print" });
  await arbiter.fitsTheScreen();
  assert.equal(await page.locator("table:visible").count(), 2);
  assert.equal(await page.locator(":is(button, input, select):visible").count(), 0);
  const colours = await page
    .locator("body")
    .evaluate((body) => [getComputedStyle(body).color, getComputedStyle(body).backgroundColor]);
  assert.deepEqual(colours, ["rgb(0, 0, 0)", "rgb(255, 255, 255)"]);
});
