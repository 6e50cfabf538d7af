import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, afterEach, before } from "node:test";
import { chromium } from "playwright-core";
import { Server } from "./server.js";
import { Visitor } from "./visitor.js";

export const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true };

/** A browser's path: from the environment's `variable`, or else from the PATH. */
export function findBrowser(name, variable) {
  const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, name));
  const path = process.env[variable] ?? onPath.find(existsSync);
  assert(path, `Install ${name}, or set ${variable} to the path of one.`);
  return path;
}

function launchChromium(isFullBrowser) {
  return chromium.launch({
    executablePath: isFullBrowser
      ? findBrowser("chromium", "CHROMIUM")
      : findBrowser("chromium-headless-shell", "CHROMIUM_SHELL"),
    // Off, this passes --no-sandbox, without which Chromium refuses to run as root.
    chromiumSandbox: process.getuid?.() !== 0,
    args: [
      "--disable-gpu",
      "--disable-quic",
      "--no-first-run",
      "--disable-background-networking",
      "--disable-component-update",
      "--disable-sync",
    ],
  });
}

/**
 * Gives a test file a server and a Chromium. A test fails if any of its visitors logs a console
 * error that it did not expect, or asks another host for anything.
 *
 * The headless shell is quicker, because it builds no window around each page. Only the full browser
 * installs a page and shows notifications, and the shell counts a little less of a screen's first load.
 */
export function stage(settings, { isFullBrowser = false } = {}) {
  let browser;
  const visitors = [];
  const shared = {
    /** Opens the page in a browser profile of its own. */
    async visit(address = "/", { origin = shared.server.url, ...options } = {}) {
      const context = await browser.newContext({
        viewport: { width: 1280, height: 800 },
        reducedMotion: "reduce",
        locale: "en-GB",
        ...options,
      });
      context.setDefaultTimeout(30_000);
      const visitor = new Visitor(await context.newPage(), origin);
      visitors.push(visitor);
      if (address) await visitor.open(address);
      return visitor;
    },
  };

  before(async () => {
    shared.server = await Server.start(settings);
    browser = await launchChromium(isFullBrowser);
  });
  afterEach(async () => {
    const finished = visitors.splice(0);
    await Promise.all(finished.map(({ page }) => page.context().close()));
    assert.deepEqual(
      finished.flatMap((visitor) => visitor.faults()),
      [],
    );
  });
  after(() => Promise.all([browser?.close(), shared.server?.stop()]));
  return shared;
}
