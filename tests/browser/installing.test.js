import assert from "node:assert/strict";
import { once } from "node:events";
import { readdir, readFile } from "node:fs/promises";
import { createServer, request } from "node:http";
import { test } from "node:test";
import { parse } from "acorn";
import { stage } from "./support/browser.js";
import { faultsOf } from "./support/inspection.js";

const KEY = "an-api-key-0123456789";
const shared = stage(
  { PLYBOARD_MEMBERS_ONLY: "true", PLYBOARD_API_KEY: KEY },
  { isFullBrowser: true },
);

async function installed(options) {
  const visitor = await shared.visit(null, options);
  visitor.expectFailedRequests(/401.*\/v1\/kinds/);
  await visitor.open("/");
  await visitor.page.evaluate(() => navigator.serviceWorker.ready);
  return visitor;
}

async function signIn({ page }, name) {
  const { token } = await shared.server.call("/accounts", { name }, KEY);
  const login = JSON.stringify({ name, token });
  await page.evaluate((text) => localStorage.setItem("plyboard.login", text), login);
  await page.reload();
  await page.getByRole("heading", { name: "Quick pairing" }).waitFor();
}

test("a stranger to a members-only server gets a manifest, and icons of the sizes that it names", async () => {
  const { page } = await installed();
  const session = await page.context().newCDPSession(page);
  const { errors, data } = await session.send("Page.getAppManifest");
  assert.deepEqual(errors, []);
  const { installabilityErrors } = await session.send("Page.getInstallabilityErrors");
  // A test's profile is a private one, from which nothing is installed.
  assert.deepEqual(
    installabilityErrors.filter(({ errorId }) => errorId !== "in-incognito"),
    [],
  );

  const apple = await page.locator("[rel=apple-touch-icon]").getAttribute("href");
  const measure = async (src) => {
    const bitmap = await createImageBitmap(await (await fetch(src)).blob());
    const canvas = new OffscreenCanvas(bitmap.width, bitmap.height).getContext("2d");
    canvas.drawImage(bitmap, 0, 0);
    const at = (x, y) => [...canvas.getImageData(x * bitmap.width, y * bitmap.height, 1, 1).data];
    return { sizes: `${bitmap.width}x${bitmap.height}`, corner: at(0, 0), mark: at(0.4, 0.4) };
  };
  const { icons } = JSON.parse(data);
  for (const { src, sizes, purpose } of [
    ...icons,
    { src: apple, sizes: "180x180", purpose: "maskable" },
  ]) {
    const corner = purpose ? [0x1f, 0x6b, 0x52, 255] : [0, 0, 0, 0];
    const mark = [0xf6, 0xf0, 0xe1, 255];
    assert.deepEqual(await page.evaluate(measure, src), { sizes, corner, mark }, src);
  }
});

test("with the server down the app says so, has stored nothing, and comes back by itself", async () => {
  const visitor = await installed();
  const { page } = visitor;
  await signIn(visitor, "ada");
  await visitor.open("/#/archive");
  await visitor.seesHeadline("Archive");
  assert.deepEqual(await page.evaluate(() => caches.keys()), []);

  visitor.expectFailedRequests(/ERR_/);
  await shared.server.kill();
  await page.reload();
  await visitor.seesHeadline("The server cannot be reached");
  assert.deepEqual(await faultsOf(page, "no connection"), []);
  await shared.server.launch();
  await visitor.seesHeadline("Archive");
});

test("a notification is shown by the service worker, and a click on it goes to its address", async () => {
  const visitor = await installed({ permissions: ["notifications"] });
  const { page } = visitor;
  await signIn(visitor, "bob");
  await page.evaluate(async () => {
    const main = document.querySelector("script").src;
    const { notify } = await import(new URL("ui/notify.js", main));
    await notify("Your game has started", { body: "", tag: "game", address: "#/archive" });
  });
  const [worker] = page.context().serviceWorkers();
  await worker.evaluate(async () => {
    const [notification] = await self.registration.getNotifications({ tag: "game" });
    const click = new self.NotificationEvent("notificationclick", { notification });
    // Only a real click may keep a worker awake, or focus a tab.
    click.waitUntil = (work) => work.catch(() => {});
    self.dispatchEvent(click);
  });
  await visitor.seesHeadline("Archive");
});

const versionFolder = async () =>
  (await (await fetch(shared.server.url)).text()).match(/\/static\/\w+(?=\/js\/main)/)[0];

test("every script is served with the tokens and lines of its source, and every sheet with its rules", async () => {
  function tokensOf(script) {
    const onToken = [];
    parse(script, { ecmaVersion: "latest", sourceType: "module", locations: true, onToken });
    return onToken.map(({ start, end, loc }) => `${loc.start.line}: ${script.slice(start, end)}`);
  }
  const source = new URL("../../src/web/static/", import.meta.url);
  const folder = shared.server.url + (await versionFolder());
  const { page } = await shared.visit(null);
  const rulesOf = (sheet) =>
    page.evaluate(async (text) => {
      const { cssRules } = await new CSSStyleSheet().replace(text);
      return [...cssRules].map(({ cssText }) => cssText.replace(/\s+/g, " "));
    }, sheet);
  const names = (await readdir(source, { recursive: true })).filter((name) =>
    /\.(js|css)$/.test(name),
  );
  assert(names.includes("js/main.js") && names.includes("css/base.css"));
  for (const name of names) {
    const served = await (await fetch(`${folder}/${name}`)).text();
    const written = await readFile(new URL(name, source), "utf8");
    const read = name.endsWith(".js") ? tokensOf : rulesOf;
    if (/^(js|css)\//.test(name)) assert.doesNotMatch(served, /@param|^ {2}/m, name);
    assert.deepEqual(await read(served), await read(written), name);
  }
});

/** Stands in front of the server, and passes its page off as an older version until `upgrade`. */
async function olderVersion(t) {
  const { url } = shared.server;
  const current = await versionFolder();
  const html = (await (await fetch(url)).text()).replaceAll(current, "/static/older");
  let isOld = true;
  const proxy = createServer((asked, answer) => {
    if (isOld && asked.url === "/") return answer.setHeader("Content-Type", "text/html").end(html);
    const path = isOld ? asked.url.replace("/static/older", current) : asked.url;
    const { method, headers } = asked;
    const onward = request(url + path, { method, headers }, (response) =>
      response.pipe(answer.writeHead(response.statusCode, response.headers)),
    );
    asked.pipe(onward).on("error", () => answer.destroy());
    answer.on("close", () => onward.destroy());
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  t.after(() => proxy.close().closeAllConnections());
  const origin = `http://127.0.0.1:${proxy.address().port}`;
  return { origin, upgrade: () => (isOld = false) };
}

const versionsLoaded = ({ page }) =>
  page.evaluate(() => [
    ...new Set(performance.getEntries().flatMap(({ name }) => name.match(/\w+(?=\/js\/)/) ?? [])),
  ]);

const WAYS = {
  "needs a module": ({ page }) =>
    page.evaluate(() => {
      import(new URL("game/editing.js", document.querySelector("script").src));
    }),
  "goes back to a screen that it has loaded": (visitor) => visitor.page.goBack(),
  "comes to the front": ({ page }) =>
    page.evaluate(() => document.dispatchEvent(new Event("visibilitychange"))),
};
for (const [index, [way, go]] of Object.entries(WAYS).entries()) {
  test(`a tab from before an upgrade reloads when it ${way}`, async (t) => {
    const { origin, upgrade } = await olderVersion(t);
    const visitor = await installed({ origin });
    await signIn(visitor, `upgraded${index}`);
    await visitor.open("/#/archive");
    await visitor.seesHeadline("Archive");
    assert.deepEqual(await versionsLoaded(visitor), ["older"]);

    upgrade();
    await Promise.all([visitor.page.waitForEvent("load"), go(visitor)]);
    await visitor.page.locator("main h1").waitFor();
    const versions = await versionsLoaded(visitor);
    assert(versions.length === 1 && versions[0] !== "older", String(versions));
  });
}
