import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import { test } from "node:test";
import { PASSWORD } from "./support/accounts.js";
import { PHONE, stage } from "./support/browser.js";

const ADMIN_KEY = "an-admin-key-0123456789";
const shared = stage({ PLYBOARD_MEMBERS_ONLY: "true", PLYBOARD_ADMIN_KEY: ADMIN_KEY });
const enrol = (name) => shared.server.call("/accounts", { name, password: PASSWORD }, ADMIN_KEY);

/** Starts the client that uses authlib, and opens its link in a new browser. */
async function beginSigningIn(t, options) {
  const script = new URL("../outside/oauth_client.py", import.meta.url).pathname;
  const client = spawn("python3", [script, shared.server.url], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  t.after(() => client.kill());
  const lines = createInterface(client.stdout)[Symbol.asyncIterator]();
  const address = (await lines.next()).value;
  assert(address, "The client did not start. Is authlib installed for the python3 on PATH?");
  const callback = new URL(new URL(address).searchParams.get("redirect_uri"));
  const user = await shared.visit(null, options);
  user.expectFailedRequests(/401/);
  user.expectRequestsTo(callback.origin);
  await user.open(address);
  await user.seesHeadline(`${callback.host} wants to use your account`);
  const outcome = async () => JSON.parse((await lines.next()).value);
  return { user, address, host: callback.host, outcome };
}

async function signInThere(user, name) {
  await user.page.getByLabel("Name", { exact: true }).fill(name);
  await user.page.getByLabel("Password").fill(PASSWORD);
  await user.press("Sign in");
  await user.sees(`You are signed in as @${name}.`);
}

test("authlib signs in a user who first changes account, and the account's page revokes it", async (t) => {
  await Promise.all([enrol("Ada"), enrol("Bob")]);
  const { user, host, outcome } = await beginSigningIn(t, PHONE);
  await signInThere(user, "Bob");
  await user.press("Use another account");
  await signInThere(user, "Ada");
  await user.page.reload();
  await user.sees("It calls itself “Chat bridge”");
  assert.deepEqual(await user.page.locator(".scopes li").allTextContents(), [
    "Read the account's games, events and unlisted imports",
    "Play, challenge, join tournaments, and read and send messages",
  ]);
  await user.fitsTheScreen();
  await user.press("Allow");
  await user.seesHeadline("Back at the client");
  const { token, ...seen } = await outcome();
  assert.deepEqual(seen, { name: "Ada", game: 201, tokens: "missing_scope" });

  await user.open("/#/account");
  const row = user.page.getByRole("listitem").filter({ hasText: `${host} (Chat bridge)` });
  assert.match(await row.innerText(), /Scopes: read, play\nLast used .*\n.*Expires/);
  await row.getByRole("button", { name: "Revoke" }).click();
  await user.press("Revoke");
  await row.waitFor({ state: "detached" });
  await assert.rejects(shared.server.call("/me", undefined, token), /revoked/);
});

test("a user who is not signed in can deny a client", async (t) => {
  const { user, outcome } = await beginSigningIn(t);
  await user.press("Deny");
  const { came_back_to, state } = await outcome();
  assert.equal(came_back_to, `/done?error=access_denied&state=${state}`);
});

test("the consent screen cannot be framed, and a faulty link leads nowhere", async (t) => {
  const { user, address } = await beginSigningIn(t);
  user.expectFailedRequests(/400/);
  const faulty = new URL(address);
  faulty.searchParams.set("redirect_uri", "javascript:document.title='run'");
  await user.open(faulty.href);
  await user.sees("The redirect_uri may not have the scheme javascript.");
  assert.equal(await user.page.locator("main").getByRole("button").count(), 0);

  const site = createServer((_, response) =>
    response.setHeader("Content-Type", "text/html").end(`<iframe src="${address}"></iframe>`),
  );
  await once(site.listen(0, "127.0.0.1"), "listening");
  t.after(() => site.close());
  // A tab of its own, since the browser's refusal is an error in the console.
  const tab = await user.page.context().newPage();
  const refused = tab.waitForEvent("console", (line) => line.text().includes("frame-ancestors"));
  await tab.goto(`http://127.0.0.1:${site.address().port}/`);
  await refused;
  assert.equal(await tab.frameLocator("iframe").locator(".masthead").count(), 0);
});
