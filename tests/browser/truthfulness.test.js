import assert from "node:assert/strict";
import { test } from "node:test";
import { stage } from "./support/browser.js";
import { SCHOLARS_MATE } from "./support/games.js";
import { browserOf, gameBetween, member } from "./support/members.js";

const shared = stage();

/** Ada's browser at her move, in a game of chess after 1. e4 e5. Its actions fail until `mend`. */
async function cutOff() {
  const [ada, bob] = [await member(shared, "Ada"), await member(shared, "Bob")];
  const id = await gameBetween(ada, bob);
  await ada.call(`/games/${id}/moves`, { move: "e4" });
  await bob.call(`/games/${id}/moves`, { move: "e5" });
  const visitor = await browserOf(shared, ada, null);
  await visitor.page.addInitScript(() => {
    const real = fetch;
    globalThis.fetch = (url, call) =>
      call?.method === "POST" && !sessionStorage.isMended
        ? Promise.reject(new TypeError("Failed to fetch"))
        : real(url, call);
  });
  await visitor.open(`/#/games/${id}`);
  const mend = () => visitor.page.evaluate(() => (sessionStorage.isMended = "yes"));
  return { visitor, id, bob, mend };
}

async function resign(visitor) {
  await visitor.press("Resign");
  await visitor.page.getByRole("dialog").getByRole("button", { name: "Resign" }).click();
}

for (const [name, act, result] of [
  ["resignation", resign, "You lose"],
  ["draw offer", (visitor) => visitor.press("Offer draw"), "You offered a draw."],
  ["request", (visitor) => visitor.press("Take back"), "You asked to take back."],
]) {
  for (const isReloaded of [false, true]) {
    test(`a ${name} waits behind an unsent move${isReloaded ? ", over a reload" : ""}`, async () => {
      const { visitor, id, mend } = await cutOff();
      await visitor.move("g1f3");
      await act(visitor);
      await visitor.sees(`Your move and ${name} are not sent yet.`);
      if (isReloaded) await visitor.page.reload();
      await visitor.sees(`Your move and ${name} are not sent yet.`);
      await mend();
      await visitor.sees(result);
      assert.deepEqual(await shared.server.notations(id), ["e4", "e5", "Nf3"]);
    });
  }
}

test("an unsent offer outlasts a new version, but not a new position", async () => {
  const same = await cutOff();
  same.visitor.expectFailedRequests(/409/);
  await same.visitor.press("Offer draw");
  for (const step of ["offer", "decline"]) await same.bob.call(`/games/${same.id}/draw/${step}`);
  await same.mend();
  await same.visitor.sees("You offered a draw.");

  await same.visitor.move("g1f3");
  await same.visitor.seesHeadline("Black to move");
  await same.bob.call(`/games/${same.id}/draw/decline`);
  await same.visitor.page.evaluate(() => delete sessionStorage.isMended);
  await same.visitor.press("Offer draw");
  await same.bob.call(`/games/${same.id}/moves`, { move: "Qh4" });
  await same.visitor.seesHeadline("Your move");
  await same.mend();
  await same.visitor.sees("The game changed before that arrived.");
  assert.equal((await shared.server.call(`/games/${same.id}`)).offer, null);
});

test("a start that is reported as failed is never created", async () => {
  const visitor = await shared.visit();
  const { page } = visitor;
  visitor.expectFailedRequests(/net::ERR_/);
  await visitor.fillNewGame({ fields: { "Your name": "Offline" } });
  await page.context().setOffline(true);
  await visitor.press("Start game");
  await visitor.sees("no game was started");
  await page.context().setOffline(false);
  await page.reload();
  await visitor.start({ fields: { "Your name": "Offline again" } });
  const { games } = await shared.server.call("/games?player_contains=Offline");
  assert.deepEqual(
    games.map(({ id }) => id),
    [visitor.gameId],
  );
});

test("a challenge that is sent again after a lost answer is one challenge", async () => {
  const [ada, bob] = [await member(shared, "Ada"), await member(shared, "Bob")];
  const visitor = await browserOf(shared, ada, `/#/?to=${bob.name}`);
  visitor.expectFailedRequests(/net::ERR_/);
  let isLost = true;
  await visitor.page.route("**/v1/challenges", (route) =>
    isLost && route.request().method() === "POST"
      ? route.fetch().then(() => route.abort())
      : route.fallback(),
  );
  await visitor.press("Send challenge");
  await visitor.sees("If your challenge arrived");
  isLost = false;
  await visitor.press("Send challenge");
  await visitor.seesHeadline(`You challenged @${bob.name}`);
  assert.equal(
    (await shared.server.call("/challenges", undefined, bob.token)).challenges.length,
    1,
  );
});

test("a win length that was remembered for a larger board gives way", async () => {
  const visitor = await shared.visit();
  const fields = { "Board size": "15", "In a row to win": "5" };
  await visitor.start({ kind: "tic_tac_toe", opponent: "local", fields });
  await visitor.page.goBack();
  await visitor.page.getByLabel("Board size").fill("3");
  await visitor.page.keyboard.press("Enter");
  await visitor.seesSquare("c3, empty, legal move");
  assert.equal(await visitor.page.getByRole("gridcell").count(), 9);
});

test("the question about resigning goes when the game ends", async () => {
  const { visitor, id, bob } = await cutOff();
  await visitor.press("Resign");
  await visitor.seesHeadline("Resign?");
  await bob.call(`/games/${id}/resign`);
  await visitor.page.getByRole("dialog").waitFor({ state: "detached" });
  await visitor.seesHeadline("You win");
});

test("a tournament's questions go when it ends", async () => {
  const ada = await member(shared, "Ada");
  const visitor = await browserOf(shared, ada, null);
  const dialog = visitor.page.getByRole("dialog");
  for (const label of ["Withdraw", "Call it off", "Add the computer"]) {
    const plan = {
      name: label,
      format: "round_robin",
      kind: "chess",
      clock: { initial_ms: 60_000 },
    };
    const { id } = await ada.call("/tournaments", plan);
    await ada.call(`/tournaments/${id}/join`);
    await visitor.open(`/#/tournaments/${id}`);
    await visitor.seesHeadline(label);
    await visitor.press(label);
    await dialog.waitFor();
    await ada.call(`/tournaments/${id}/cancel`);
    await dialog.waitFor({ state: "detached" });
  }
});

test("the server's refusals are shown without routes, headers or field names", async () => {
  const ada = await member(shared, "Ada");
  const [{ id }] = (await shared.server.call("/import", SCHOLARS_MATE)).imported;
  const visitor = await browserOf(shared, ada, "/");
  visitor.expectFailedRequests(/status of 4/);
  await visitor.fillNewGame({ fields: { "Starting position": "7k/6Q1/6K1/8/8/8/8/8 b - -" } });
  await visitor.press("Start game");
  await visitor.sees("To store a finished game, use Import, in the archive.");

  const plan = {
    name: "T",
    format: "swiss",
    rounds: 1,
    kind: "chess",
    clock: { initial_ms: 1000 },
  };
  const cases = [
    [
      "/games",
      { kind: "chess", clock: { initial_ms: 6 } },
      "“Minutes each” must be from 0.1 s to 30 days.",
    ],
    ["/games", { kind: "chess", options: { my_option: 1 } }, /my_option|refused/],
    ["/games", { kind: "tic_tac_toe", options: { win_length: 9 } }, /“In a row to win”/],
    ["/tournaments", { ...plan, games_at_once: 0 }, /^“Most games at once” must be from 1/],
    ["/tournaments", { ...plan, starts_at: "soon_ish" }, /^“Starts at” takes .* not "soon_ish"\.$/],
    [
      "/games?min_rating=9&max_rating=1",
      undefined,
      /^“Lowest rating” is 9, .* “Highest rating”, 1\.$/,
    ],
    ["/games?player_side=white", undefined, "Those filters need a player or an account."],
    ["/games?position=x", undefined, "“Position” needs kind."],
    ["/insights", undefined, /search for a player or an account\.$/],
    ["/export?format=pgn&kind=ultimate", undefined, /Download NDJSON/],
    [`/games/${id}/review`, undefined, "No review of this game has been started."],
    ["/admin/log", undefined, "Only an admin can do that."],
  ];
  for (const [path, body, expected] of cases) {
    const sentence = await visitor.page.evaluate(
      async ([path, call]) => {
        const main = document.querySelector("script[src$='/main.js']").src;
        const { json, sentenceOf } = await import(new URL("api/http.js", main));
        return json(path, call).then(() => "accepted", sentenceOf);
      },
      [path, { body, bearer: ada.token }],
    );
    assert[typeof expected === "string" ? "equal" : "match"](sentence, expected);
    assert.doesNotMatch(sentence, /\/v1|POST|GET|token|parameter|field|_ms|=/);
  }
});
