import assert from "node:assert/strict";
import { test } from "node:test";
import { seesGames } from "./support/archive.js";
import { PHONE, stage } from "./support/browser.js";
import { exported, record } from "./support/games.js";

const shared = stage();

const QUICK_MATE = "1. e4 e5 2. Bc4 Nc6 3. Qh5 Nf6 4. Qxf7#";
// X wins with c1, and loses with c3, which sends O to the north-east board.
const ULTIMATE_THREAT = `oooooooo./${"........./".repeat(7)}xx.xxxxxx x sw`;

async function reviewed(text) {
  const { imported } = await shared.server.call("/import", text);
  const [{ id }] = imported;
  const { status, moves } = await shared.server.call(`/games/${id}/review?wait_ms=60000`, {});
  assert.equal(status, "done");
  return { id, moves };
}

/** O must block at a3, and does not. */
const missedBlock = (o) =>
  exported("tic_tac_toe", ["a1", "b2", "a2", "c1", "a3"], {
    seats: { o: { name: o } },
    outcome: { result: "win", winner: "x", reason: "line" },
  });

const seesLastMove = ({ page }, move) =>
  page.locator(`[data-square=${move.match(/[a-s]\d+/g).at(-1)}].last`).waitFor();

async function type({ page }, move) {
  await page.getByLabel("Type a move").fill(move);
  await page.keyboard.press("Enter");
}

test("a mistake is explained, and both its lines are stepped through, in every kind", async () => {
  const games = [
    record("Lines", "Black", "2020.01.01", QUICK_MATE),
    missedBlock("Lines"),
    exported("ultimate", ["c3"], { start_position: ULTIMATE_THREAT }),
  ];
  const reader = await shared.visit(null);
  const { page } = reader;
  for (const game of games) {
    const { id, moves } = await reviewed(game);
    const { ply, move, explanation, refutation, best_line } = moves.findLast(({ label }) => label);
    await reader.open(`/#/games/${id}?ply=${ply}`);
    await reader.sees(explanation);
    for (const [index, line] of [refutation, best_line].entries()) {
      await page.locator(".lines dd").nth(index).getByRole("button").first().click();
      await seesLastMove(reader, line[0].move);
      await page.keyboard.press("End");
      await seesLastMove(reader, line.at(-1).move);
    }
    await page.waitForURL((url) =>
      url.hash.endsWith(`better=${best_line.map((each) => each.move)}`),
    );
    await page.reload();
    await page.locator(".lines [aria-current]").waitFor();
    await seesLastMove(reader, best_line.at(-1).move);
    await reader.press("Back to the game");
    await seesLastMove(reader, move);
  }
});

test("a review leaves the move list its room, keeps its marks apart and speaks of one move", async () => {
  // Each side leaves a win on the board, move after move.
  const threats = "a1 g1 a2 g2 a3 g3".split(" ");
  const elsewhere = "c7 e7 c5 e5 d3 d6 b6 f6 d1 e2 c2 d4".split(" ");
  const options = { size: 7, win_length: 4 };
  const { id, moves } = await reviewed(
    exported("tic_tac_toe", [...threats, ...elsewhere], { options }),
  );
  const { ply } = moves.find((move, index) => move.label && moves[index + 1]?.label);
  const reader = await shared.visit(`/#/games/${id}?ply=${ply}`);
  const { page } = reader;
  await reader.sees(moves[ply - 1].explanation);
  assert.equal((await page.locator(".verdict").innerText()).match(/ is an? \w+\./g).length, 1);
  const list = await page.locator(".moves").boundingBox();
  assert(list.height >= 320 && list.y + list.height <= 800, JSON.stringify(list));
  for (const width of [1280, 900, 360]) {
    await page.setViewportSize({ width, height: 800 });
    await page.waitForFunction(() => {
      const marks = [...document.querySelectorAll(".graph .sign:not([hidden])")];
      const boxes = marks.map((mark) => mark.getBoundingClientRect());
      const covers = (a, b) =>
        a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
      return boxes.length > 1 && boxes.every((a) => boxes.every((b) => a === b || !covers(a, b)));
    });
    await reader.fitsTheScreen();
  }
});

test("practice judges a move, gives hints, and brings a failed position back", async () => {
  const { id } = await reviewed(missedBlock("Pupil"));
  const pupil = await shared.visit(`/#/games/${id}`, PHONE);
  const { page } = pupil;
  pupil.expectFailedRequests(/422/);
  await page.getByRole("link", { name: "Retry as O" }).click();
  await pupil.sees("c1 was a blunder. Find a better move.");
  await type(pupil, "b2");
  await page.getByRole("alert").getByText(/b2/).waitFor();
  await pupil.move("c3");
  await pupil.seesHeadline("c3 is not good enough");
  await page.reload();
  await pupil.press("3. a3");
  await pupil.seesSquare("a3, X, last move, winning line");
  await pupil.press("Hint");
  await pupil.sees("Beware of a winning line.");
  await pupil.fitsTheScreen();
  await type(pupil, " A3 ");
  await pupil.seesHeadline("a3 is good");
  await page.getByRole("link", { name: /Pupil/ }).click();
  await pupil.seesHeadline("X wins");
  await page.goBack();
  await pupil.press("Next");
  await pupil.sees("Once more, with 1 to go");

  // It is still due on another visit, and through a search.
  await pupil.open("/#/practice?q=Pupil");
  await pupil.sees("Position 1 of 1");
  await pupil.square("a3").press("Enter");
  await pupil.press("Next");
  await pupil.sees("You solved 1 of 1 at the first try.");
  await pupil.press("Go on");
  await pupil.press("Start again");
  await pupil.press("Answer");
  await pupil.seesHeadline("a3 was best");
});

test("a search is reviewed as a whole, and its insights lead to the games and to practice", async () => {
  const timed = QUICK_MATE.replace("Nf6", "Nf6 {[%clk 0:00:05]}");
  await shared.server.call(
    "/import",
    record("Ann", "Learner", "2026.02.28", timed) +
      record("Bob", "Learner", "2026.03.01", "1. e4 c5 2. Nf3 d6") +
      record("Cy", "Learner", "2026.03.31", "1. e4 c5 2. c3"),
  );
  const learner = await shared.visit("/#/archive?q=Learner");
  const { page } = learner;
  await learner.press("Review all 3 games");
  await learner.sees("3 of 3 finished games reviewed.");
  await page.getByRole("link", { name: "Insights" }).click();
  for (const name of ["By phase", "By theme", "By time left", "By opening", "By month"]) {
    await page.getByRole("table", { name }).waitFor();
  }
  await page.getByRole("row", { name: /^Under 10 s.* 1 blunder, 0 mistakes/ }).waitFor();
  for (const [name, games] of [
    ["Sicilian Defense", 2],
    ["Feb 2026", 1],
    ["Mar 2026", 2],
  ]) {
    await page.getByRole("link", { name }).click();
    await seesGames(learner, games);
    await page.goBack();
  }
  await page.getByRole("link", { name: "Mate", exact: true }).click();
  await page.getByRole("link", { name: /3… Nf6 is a blunder/ }).waitFor();
  await page.getByRole("link", { name: "Retry these" }).click();
  await learner.seesHeadline("Black to move");
  await learner.drag("g7", "g6");
  await learner.seesHeadline("g6 is good");
});

test("reviews of many games go on over a reload and a lost connection, and can be cancelled", async () => {
  const game = (round) =>
    record(
      `Rival ${round}`,
      "Busy",
      "2020.01.01",
      "1. a3 h6 2. b3 g6 3. c3 f6 4. d3 e6 5. e3 d6 6. f3 c6 7. g3 b6 8. h3 a6",
    );
  await shared.server.call(
    "/import",
    Array.from({ length: 1000 }, (_, round) => game(round)).join(""),
  );
  const visitor = await shared.visit("/#/archive?q=Busy");
  const { page } = visitor;
  visitor.expectFailedRequests(/ERR_INTERNET_DISCONNECTED/);
  await visitor.press("Review all 1,000 games");
  await page.getByRole("progressbar", { name: "Games reviewed" }).waitFor();
  await page.reload();
  await visitor.sees(/to go\.$/);
  await page.context().setOffline(true);
  await visitor.sees("Connection lost.");
  await page.context().setOffline(false);
  await visitor.sees(/to go\.$/);
  await visitor.press("Cancel the reviews");
  await page.getByRole("button", { name: /^Review (all )?[\d,]+ games$/ }).waitFor();
  const { queued, done } = await shared.server.call("/reviews?player=Busy");
  assert(queued === 0 && done < 1000, `${queued} queued and ${done} done`);
});
