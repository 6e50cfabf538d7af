import assert from "node:assert/strict";
import { test } from "node:test";
import { PASSWORD, tokenOf } from "./support/accounts.js";
import { download } from "./support/archive.js";
import { PHONE, stage } from "./support/browser.js";
import { SCHOLARS_MATE } from "./support/games.js";
import { Server } from "./support/server.js";

const MEMBERS_ONLY = { PLYBOARD_MEMBERS_ONLY: "true" };
const shared = stage(MEMBERS_ONLY);
const CLASS = "First name;Surname\r\nJosé;García\r\n\r\nمحمد;علي\r\n<b>Bo;Li\r\n";

/** Each test begins with a server's first start. */
async function firstStart() {
  await shared.server.stop();
  shared.server = await Server.start(MEMBERS_ONLY);
  return shared.server.setupLink();
}

async function arrive(address, options) {
  const visitor = await shared.visit(null, options);
  visitor.expectFailedRequests(/401.*\/v1\/kinds/);
  await visitor.open(address);
  return visitor;
}

async function enter(visitor, name, password, button = "Sign in") {
  await visitor.page.getByLabel("Name", { exact: true }).fill(name);
  await visitor.page.getByLabel("Password").fill(password);
  await visitor.press(button);
}

async function check(visitor, list) {
  await visitor.page.getByLabel("Names").fill(list);
  await visitor.press("Check the list");
}

/** Presses an action's button, fills in its dialog, and confirms. */
async function confirm({ page }, action, text) {
  await page.locator("main").getByRole("button", { name: action, exact: true }).click();
  const dialog = page.getByRole("dialog");
  if (text) await dialog.getByRole("textbox").fill(text);
  await dialog.locator(".primary, .danger").click();
  await dialog.waitFor({ state: "detached" });
}

for (const [size, options] of Object.entries({ desktop: {}, phone: PHONE })) {
  test(`from a first start to a class that has signed in, on a ${size}`, async () => {
    const teacher = await arrive(await firstStart(), options);
    const { page } = teacher;
    await teacher.seesHeadline("Make the first admin");
    assert.equal(new URL(page.url()).hash, "#/setup");
    await enter(teacher, "Teacher", PASSWORD, "Make the admin");
    await page.getByRole("link", { name: "Class list" }).click();
    await check(teacher, "Ada Lovelace\nGarcía, José\nBo Li");
    await teacher.sees("Line 2:");

    // The server opens the first account, but its answer is lost.
    teacher.expectFailedRequests(/ERR_FAILED|409/);
    await page.route("**/v1/accounts", (route) => route.fetch().then(() => route.abort()), {
      times: 1,
    });
    await check(teacher, CLASS);
    await teacher.press("Open 3 accounts");
    await teacher.sees("Nothing is lost");
    if (size === "phone") {
      await page.reload();
      await check(teacher, CLASS);
    }
    await teacher.press(size === "phone" ? "Open 2 accounts" : "Open the other 3");
    await teacher.seesHeadline("3 slips");
    await check(teacher, CLASS);
    await teacher.seesHeadline("Everyone has an account");
    await teacher.fitsTheScreen();
    await page.emulateMedia({ media: "print" });
    const printed = await page.locator("body").innerText();
    assert.match(printed.trim(), /^José García\n/);
    const slips = [...printed.matchAll(/Name\s+(\S+)\s+Password\s+(\S+)/g)];
    assert.equal(slips.length, 3);

    const game = { kind: "chess", seats: { white: { open: true } } };
    const { id } = await shared.server.call("/games", game, await tokenOf(teacher));
    const jose = await arrive(`/#/games/${id}`, options);
    await jose.sees("This server is for its members.");
    assert(await jose.page.getByRole("navigation").isHidden());
    await enter(jose, slips[0][1], slips[0][2]);
    await jose.press("Join as White");
    await jose.sees("@jose-garcia (\u2068José García\u2069)");
    await jose.move("e2e4");
    await jose.seesHeadline("Black to move");
    await jose.page.getByText("Details, share and download").click();
    for (const [name, start] of Object.entries({ SVG: /^<svg/, PNG: /^.PNG/, GIF: /^GIF89a/ })) {
      assert.match(await download(jose, jose.page.getByRole("link", { name })), start);
    }
    await jose.fitsTheScreen();
    for (const [, name, password] of slips.slice(1)) {
      assert((await shared.server.call("/tokens", { name, password })).token);
    }
  });
}

test("an admin renames, suspends and erases an account, and deletes what others made", async () => {
  const setup_code = (await firstStart()).split("code=")[1];
  const { server } = shared;
  const { token } = await server.call("/accounts", {
    name: "Teacher",
    password: PASSWORD,
    setup_code,
  });
  const own = (await server.call("/accounts", { name: "rude", password: PASSWORD }, token)).token;
  const clock = { initial_ms: 300_000, increment_ms: 0 };
  const cup = { name: "Rude cup", kind: "chess", format: "round_robin", clock };
  const tournament = await server.call("/tournaments", cup, own);
  const { imported } = await server.call("/import", SCHOLARS_MATE, own);
  const [teacher, pupil] = [await arrive("/#/admin"), await arrive("/#/account")];
  await enter(teacher, "Teacher", PASSWORD);
  await enter(pupil, "rude", PASSWORD);
  await pupil.seesHeadline("Quick pairing");
  await pupil.open("/#/account");
  await confirm(pupil, "Set display name", "<i>Rudi</i>");

  await teacher.open(`/#/games/${imported[0].id}`);
  await teacher.page.getByRole("button", { name: "Edit details" }).waitFor();
  await teacher.page.getByText("Details, share and download").click();
  await teacher.sees("Imported by @rude");
  await confirm(teacher, "Delete this game");
  await teacher.sees("The archive is empty");
  teacher.expectFailedRequests(/404.*\/tournaments/);
  await teacher.open(`/#/tournaments/${tournament.id}`);
  await confirm(teacher, "Delete it");
  await teacher.sees("No tournaments yet");

  // A poll is asked to try again while its account is being renamed.
  pupil.expectFailedRequests(/503.*\/me\/news/);
  await teacher.open("/#/admin");
  await teacher.page.getByLabel("Search the accounts").fill("rudi");
  await teacher.page.locator("summary", { hasText: "@Teacher" }).waitFor({ state: "detached" });
  await teacher.page.locator("summary", { hasText: "<i>Rudi</i>" }).click();
  await confirm(teacher, "Rename", "rudi");
  await pupil.seesHeadline(/^@rudi /);
  pupil.expectFailedRequests(/40[13]/);
  await confirm(teacher, "Suspend");
  await pupil.seesHeadline("This account is suspended");
  await confirm(teacher, "Erase", "rudi");
  await pupil.press("Check again");
  await pupil.seesHeadline("Sign in");
  await teacher.page.getByRole("link", { name: "Log" }).click();
  await teacher.sees("Account erased");
  assert.doesNotMatch(
    await teacher.page.getByRole("list", { name: "Log" }).innerText(),
    /rud[ei]/i,
  );
});
