// A tab never gets another version's modules: the server sends it a reload in their place. This is
// for the tab that has all the modules it needs, and would otherwise stay on the old version.

import { hasUnsaved } from "./storage.js";

const OWN_FOLDER = new URL(".", import.meta.url).pathname;
let hasTyped = false;

async function reloadIfOutdated() {
  if (document.hidden || !navigator.onLine) return;
  const html = await fetch("/")
    .then((response) => response.text())
    .catch(() => "");
  const isOutdated = html.includes("/js/main.js") && !html.includes(OWN_FOLDER);
  const wouldLose = hasTyped || hasUnsaved() || document.querySelector("dialog");
  if (isOutdated && !wouldLose) location.reload();
}

/** Looks for an upgrade on each new screen, and whenever the tab comes to the front. */
export function followUpgrades() {
  addEventListener("input", () => (hasTyped = true));
  addEventListener("hashchange", () => {
    hasTyped = false;
    reloadIfOutdated();
  });
  document.addEventListener("visibilitychange", reloadIfOutdated);
}
