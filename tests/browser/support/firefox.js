import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:net";
import { after, afterEach, before } from "node:test";
import puppeteer from "puppeteer-core";
import { findBrowser } from "./browser.js";
import { Server } from "./server.js";

const PATIENCE_MS = 60_000;

/** Firefox looks up no name, and sends all but loopback traffic to a proxy that hangs up. */
const keptAtHome = (port) => ({
  "network.proxy.type": 1,
  "network.proxy.http": "127.0.0.1",
  "network.proxy.http_port": port,
  "network.proxy.ssl": "127.0.0.1",
  "network.proxy.ssl_port": port,
  "network.proxy.allow_bypass": false,
  "network.proxy.failover_direct": false,
  "network.dns.disabled": true,
  "network.trr.mode": 5,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "dom.push.connection.enabled": false,
});

/** Like `stage`, with Firefox. `visit` gives a Puppeteer page, and a script's error fails the test. */
export function firefoxStage() {
  const deadEnd = createServer((socket) => socket.destroy());
  const contexts = [];
  const faults = [];
  let browser;
  const shared = {
    async visit(address) {
      const context = await browser.createBrowserContext();
      contexts.push(context);
      const page = await context.newPage();
      page.setDefaultTimeout(PATIENCE_MS);
      page.on("pageerror", (error) => faults.push(String(error)));
      page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
      await page.goto(shared.server.url + address);
      return page;
    },
  };

  before(async () => {
    shared.server = await Server.start();
    await once(deadEnd.listen(0, "127.0.0.1"), "listening");
    browser = await puppeteer.launch({
      browser: "firefox",
      executablePath: findBrowser("firefox-esr", "FIREFOX"),
      extraPrefsFirefox: keptAtHome(deadEnd.address().port),
      defaultViewport: { width: 1280, height: 800 },
      timeout: 2 * PATIENCE_MS,
    });
  });
  afterEach(async () => {
    for (const context of contexts.splice(0)) await context.close();
    assert.deepEqual(faults.splice(0), []);
  });
  after(() => Promise.all([browser?.close(), shared.server?.stop(), deadEnd.close()]));
  return shared;
}
