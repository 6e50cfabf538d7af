// What the page needs to stay open for weeks, as an installed app does.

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

/**
 * Looks for an upgrade on each new screen, and whenever the tab comes to the front. A tab that asks
 * for a module is sent a reload anyway, so this is for one that has all the modules it needs.
 */
export function followUpgrades() {
  addEventListener("input", () => (hasTyped = true));
  addEventListener("hashchange", () => {
    hasTyped = false;
    reloadIfOutdated();
  });
  document.addEventListener("visibilitychange", reloadIfOutdated);
}

/** Browsers allow one only over HTTPS and on localhost, and the page works without it. */
export function startServiceWorker() {
  const { serviceWorker } = navigator;
  if (!serviceWorker) return;
  serviceWorker.register("/static/service-worker.js", { scope: "/" }).catch(() => {});
  // It sends the address of a notification that was clicked.
  serviceWorker.addEventListener("message", ({ data }) => (location.hash = data.address));
}
