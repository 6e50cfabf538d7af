import { join } from "node:path";
import axe from "axe-core";

const SIZES = [
  { width: 360, height: 640 },
  { width: 640, height: 360 },
  { width: 1280, height: 800 },
];

async function axeFaults(page) {
  if (!(await page.evaluate(() => "axe" in window))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() =>
    window.axe.run({ resultTypes: ["violations"], preload: false }),
  );
  return violations
    .filter(({ impact }) => ["serious", "critical"].includes(impact))
    .map(({ id, nodes }) => `${id} at ${nodes[0].target}: ${nodes[0].failureSummary}`);
}

/** Runs in the page. Such a screen would look right only after a visit to another. */
async function rulesNotLoaded() {
  const selectorsIn = (parent) =>
    [...parent.cssRules].flatMap(
      (rule) => rule.selectorText ?? (rule.cssRules ? selectorsIn(rule) : []),
    );
  const missed = [];
  for (const link of document.querySelectorAll("link[data-href]:not([href])")) {
    const sheet = await new CSSStyleSheet().replace(await (await fetch(link.dataset.href)).text());
    const used = selectorsIn(sheet).filter((selector) => document.querySelector(selector));
    missed.push(...used.map((selector) => `${selector} is in ${link.dataset.href}, not loaded`));
  }
  return missed;
}

/** The bytes that have crossed the network for this screen, with those that installing needs, and without later polls. */
export const bytesLoaded = (page) =>
  page.evaluate(async () => {
    // The browser fetches these by itself, and keeps no entry for them.
    for (const file of ["service-worker.js", "manifest.webmanifest", "icons/192.png"])
      await (await fetch(`/static/${file}`, { cache: "no-store" })).blob();
    // The account's games are read on loading, again when its stream opens, and then by polling.
    const entries = performance.getEntries();
    const isPoll = ({ name }, at) =>
      name.includes("/v1/") && entries.slice(0, at).filter((each) => each.name === name).length > 1;
    const loads = entries.filter((entry, at) => !isPoll(entry, at));
    return loads.reduce((sum, entry) => sum + (entry.transferSize ?? 0), 0);
  });

/**
 * What is wrong with what the page shows now: axe's serious and critical faults, light on a desktop
 * and dark on a phone, anything wider than the screen, and styles that are used but not loaded.
 * With SCREENSHOTS set to a folder, it also saves a picture at each size.
 */
export async function faultsOf(page, name) {
  const faults = await page.evaluate(rulesNotLoaded);
  for (const size of SIZES) {
    const isPhone = size === SIZES[0];
    await page.setViewportSize(size);
    await page.emulateMedia({ colorScheme: isPhone ? "dark" : "light" });
    await page.evaluate(() => new Promise(requestAnimationFrame));
    const found = size === SIZES[1] ? [] : await axeFaults(page);
    const width = await page.evaluate(() => document.documentElement.scrollWidth);
    if (width > size.width) found.push(`it is ${width} px wide`);
    faults.push(...found.map((fault) => `at ${size.width} px, ${fault}`));
    const folder = process.env.SCREENSHOTS;
    const file = `${name.replace(/\W+/g, "-")}-${size.width}.png`;
    if (folder) await page.screenshot({ path: join(folder, file) });
  }
  return faults.map((fault) => `${name}: ${fault}`);
}
