import assert from "node:assert/strict";
import { test } from "node:test";
import { PHONE, stage } from "./support/browser.js";
import { seated } from "./support/seated.js";
import { allowSound, listen } from "./support/sound.js";

const shared = stage();

const PITCHES = { move: [330], capture: [247, 165], low: [988, 988], end: [587, 392] };

/** White in a new game, with a browser that is ready to sound. */
async function listener(terms) {
  const visitor = await shared.visit("/static/logo.svg");
  await visitor.page.addInitScript(listen);
  const scene = await seated(shared, "white", terms, visitor);
  await allowSound(visitor.page);
  return scene;
}

/** Runs in the page. The server's time moves too, or the next answer would set the device's back. */
function skipAhead(ms) {
  const [{ now }, { get }] = [Date, Headers.prototype];
  Date.now = () => now() + ms;
  Headers.prototype.get = function (name) {
    const value = get.call(this, name);
    return name === "Server-Time" ? new Date(Date.parse(value) + ms).toISOString() : value;
  };
}

async function hasHeard({ page }, names) {
  const wanted = names.flatMap((name) => PITCHES[name]);
  await page.waitForFunction((count) => window.tones.length >= count, wanted.length);
  assert.deepEqual(await page.evaluate(() => window.tones), wanted);
}

test("a move, a capture and the end each sound once, and opening a game is silent", async () => {
  const { player, reply, ask, id } = await listener({});
  await player.move("e2e4");
  await hasHeard(player, ["move"]);
  await reply("d5");
  await player.move("e4d5");
  await hasHeard(player, ["move", "move", "capture"]);
  await player.press("Previous move");
  await player.press("Next move");
  await player.open("/#/");
  await player.sees("Rules and starting position");
  await player.open(`/#/games/${id}`);
  await player.seesMoves(["e4", "d5", "exd5"]);
  await ask("resign");
  await hasHeard(player, ["move", "move", "capture", "end"]);
});

test("low time sounds once, and the switch silences everything and is remembered", async () => {
  const clock = { initial_ms: 60_000, increment_ms: 0 };
  const { player, reply } = await listener({ clock });
  const { page } = player;
  await player.move("e2e4");
  await hasHeard(player, ["move"]);
  await reply("e5");
  await hasHeard(player, ["move", "move"]);
  await page.evaluate(skipAhead, 51_000);
  await hasHeard(player, ["move", "move", "low"]);
  await player.move("g1f3");
  await hasHeard(player, ["move", "move", "low", "move"]);
  await reply("Nc6");
  await player.seesMoves(["e4", "e5", "Nf3", "Nc6"]);
  // The page looks at the clock five times a second.
  await page.waitForTimeout(500);
  await hasHeard(player, ["move", "move", "low", "move", "move"]);

  await page.getByRole("checkbox", { name: "Sound" }).uncheck();
  await page.reload();
  await page.getByRole("button", { name: "Sound", pressed: false }).waitFor();
  await player.move("f1b5");
  await player.page.locator(".moves button", { hasText: "Bb5" }).waitFor();
  await reply("a6");
  await player.seesMoves(["e4", "e5", "Nf3", "Nc6", "Bb5", "a6"]);
  await hasHeard(player, []);
  await player.press("Sound");
  assert(await page.getByRole("checkbox", { name: "Sound" }).isChecked());
});

test("the lead in material follows the board, through a promotion and back", async () => {
  const { player } = await seated(shared, "white", {
    position: "1n2k3/P7/8/8/8/8/PP6/4K3 w - - 0 1",
  });
  const seesLeads = async (...names) => {
    for (const name of names) await player.page.getByRole("img", { name, exact: true }).waitFor();
    assert.equal(await player.page.locator(".material:visible").count(), names.length);
  };
  await seesLeads("White has 3 pawns more", "Black has 1 knight more");
  await player.move("a7b8");
  await player.press("Queen");
  await seesLeads("White has 1 queen, 2 pawns more, and is 11 ahead");
  await player.sees("+11");
  await player.press("Previous move");
  await seesLeads("White has 3 pawns more", "Black has 1 knight more");
});

test("the largest lead fits a phone's bar, beside the name and the clock", async () => {
  const position = "4k3/8/8/8/8/8/PPPPPPPP/RNBQKBNR w - - 0 1";
  const { player } = await seated(
    shared,
    "white",
    { position, clock: { initial_ms: 3_600_000 } },
    PHONE,
  );
  const bar = player.page.locator(".player", { hasText: "+39" });
  const [whole, lead, name] = await Promise.all(
    [bar, bar.locator(".material"), bar.locator("div")].map((each) => each.boundingBox()),
  );
  assert(lead.height <= whole.height && name.width > 50, JSON.stringify({ whole, lead, name }));
  await player.fitsTheScreen();
});

const seesMarks = ({ page }, name) => page.getByRole("img", { name, exact: true }).waitFor();

async function centreOf(visitor, square) {
  const { x, y, width } = await visitor.square(square).boundingBox();
  return { x: x + width / 2, y: y + width / 2 };
}

test("the right button draws arrows and rings, which stay with their move and are saved", async () => {
  const visitor = await shared.visit("/#/analysis?moves=e2e4");
  const { page } = visitor;
  await visitor.square("g8").hover();
  await page.mouse.down({ button: "right" });
  await visitor.square("f6").hover();
  await page.mouse.up({ button: "right" });
  await visitor.square("e4").click({ button: "right", modifiers: ["Shift"] });
  await visitor.square("d4").click({ button: "right" });
  await visitor.square("d4").click({ button: "right" });
  const marks = "red ring on e4, green arrow from g8 to f6";
  await seesMarks(visitor, marks);

  await visitor.move("c7c5");
  await seesMarks(visitor, "No marks");
  await visitor.press("Previous move");
  await page.waitForURL(/ply=1/);
  await page.reload();
  await seesMarks(visitor, marks);
  const ring = page.locator(".drawing circle");
  assert.equal(await ring.getAttribute("cx"), "4.5");
  await visitor.press("Flip the board");
  assert.equal(await ring.getAttribute("cx"), "3.5");

  await visitor.press("Save as a game");
  await visitor.press("Save");
  await page.waitForURL(/games/);
  const { moves } = await shared.server.call(`/games/${visitor.gameId}/moves`);
  assert.equal(moves[0].comment, "[%csl Re4] [%cal Gg8f6]");
  await visitor.open(`/#/analysis?game=${visitor.gameId}&ply=1`);
  await seesMarks(visitor, marks);
  await visitor.press("Clear marks");
  await seesMarks(visitor, "No marks");
});

test("with Draw pressed, a finger or the keyboard draws and plays no move", async () => {
  const visitor = await shared.visit("/#/analysis?kind=tic_tac_toe", PHONE);
  const { page } = visitor;
  await visitor.press("Draw");
  await page.getByLabel("Colour of new marks").selectOption("Blue");
  await visitor.square("b2").tap();
  const session = await page.context().newCDPSession(page);
  const touch = (type, ...touchPoints) =>
    session.send("Input.dispatchTouchEvent", { type, touchPoints });
  await touch("touchStart", await centreOf(visitor, "a1"));
  await touch("touchMove", await centreOf(visitor, "a3"));
  await touch("touchEnd");
  await visitor.square("c1").press("Enter");
  await visitor.square("c3").press("Enter");
  await seesMarks(visitor, "blue ring on b2, blue arrow from a1 to a3, blue arrow from c1 to c3");

  await visitor.press("Draw");
  await visitor.move("c2");
  await visitor.seesSquare("c2, X, last move");
  await visitor.seesSquare("b2, empty, legal move");
  await visitor.fitsTheScreen();
});
