import { test } from "node:test";
import { stage } from "./support/browser.js";

const KEY = "an-api-key-0123456789";
const shared = stage({ PLYBOARD_API_KEY: KEY });

test("the analysis board says why it gives no help with one's rated game", async () => {
  const { server } = shared;
  const password = "a long secret";
  const ada = await server.call("/accounts", { name: "Ada", password }, KEY);
  const bob = await server.call("/accounts", { name: "Bob" }, KEY);
  const terms = { kind: "chess", to: "Bob", rated: true, clock: { per_move_ms: 600_000 } };
  const { id } = await server.call("/challenges", terms, ada.token);
  await server.call(`/challenges/${id}/accept`, {}, bob.token);

  const player = await shared.visit("/#/account");
  const { page } = player;
  player.expectFailedRequests(/40[13]/);
  // The key alone would be answered, so the page must send the account's token in its place.
  await page.evaluate((key) => localStorage.setItem("plyboard.key", JSON.stringify(key)), KEY);
  await page.getByLabel("I have one").check();
  await page.getByLabel("Name").fill("Ada");
  await page.getByLabel("Password").fill(password);
  await player.press("Sign in");
  await player.seesHeadline("Quick pairing");
  await player.open(`/#/analysis?game=${id}`);
  for (const panel of [".engine", ".explorer"]) {
    await page.locator(panel).getByText(`game ${id}, which is still in play`).waitFor();
  }
  await player.move("e2e4");
  await player.sees("No game in the archive reached this position.");
});
