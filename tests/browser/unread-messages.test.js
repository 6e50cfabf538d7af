import assert from "node:assert/strict";
import { test } from "node:test";
import { stage } from "./support/browser.js";
import { browserOf, gameBetween, isInSight, member, SCREENS } from "./support/members.js";

const shared = stage();

/** Ada has a finished game against Bob, so only a message can call her to it. */
async function afterGame() {
  const [ada, bob] = [await member(shared, "Ada"), await member(shared, "Bob")];
  const id = await gameBetween(ada, bob);
  await bob.call(`/games/${id}/resign`);
  const visitor = await browserOf(shared, ada, null, SCREENS.upright);
  const { page } = visitor;
  await visitor.open("/#/players");
  await page.waitForFunction(() => localStorage["plyboard.unread"]);
  const write = (text) => bob.call(`/games/${id}/messages`, { text });
  const notice = page.locator("#inbox li", { hasText: `A message from @${bob.name}` });
  return { visitor, page, write, notice };
}

const unread = (page) => page.evaluate(() => JSON.parse(localStorage["plyboard.unread"]));

test("a message in a game that is not open is announced until the game is opened", async () => {
  const { page, write, notice } = await afterGame();
  await write("Well played");
  await isInSight(notice);
  await page.reload();
  await notice.getByRole("link", { name: "Go to the game" }).click();
  await page.locator(".messages").getByText("Well played").waitFor();
  await notice.waitFor({ state: "detached" });

  const { cursor } = await unread(page);
  await write("Again?");
  await page.waitForFunction((old) => {
    const now = JSON.parse(localStorage["plyboard.unread"]);
    return now.cursor !== old && now.games.length === 0;
  }, cursor);
  assert.equal(await notice.count(), 0);
});

test("a message that came while the page was closed is announced, and Later ends that", async () => {
  const { visitor, page, write, notice } = await afterGame();
  await page.goto(`${visitor.origin}/healthz`);
  await write("Are you there?");
  await visitor.open("/#/players");
  await notice.getByRole("button", { name: "Later" }).click();
  await notice.waitFor({ state: "detached" });
  assert.deepEqual((await unread(page)).games, []);
});

test("after a cursor is refused, later messages are still announced", async () => {
  const { visitor, page, write, notice } = await afterGame();
  visitor.expectFailedRequests(/400.*cursor=0-0/);
  await page.evaluate(() => (localStorage["plyboard.unread"] = '{"cursor":"0-0","games":[]}'));
  await page.reload();
  await page.waitForFunction(() => JSON.parse(localStorage["plyboard.unread"]).cursor.length > 3);
  await write("Hello");
  await notice.waitFor();
});
