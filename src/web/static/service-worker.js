// Stores nothing, so it can serve neither a stale file nor another person's data. It stands in for
// the page while the server cannot be reached, and it opens what a notification is about.

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const PATIENCE_MS = 15_000;
// What a proxy answers when the server behind it is down.
const GATEWAY_ERRORS = [502, 503, 504];

const UNREACHABLE = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>No connection · Plyboard</title>
<style>
  :root { color-scheme: light dark; background: light-dark(#f5f2ea, #141816); }
  main { max-width: 28rem; margin: 16vh auto 0; padding: 1rem; font: 1rem/1.45 system-ui, sans-serif; text-align: center; }
  h1 { font: 600 1.9rem/1.2 Palatino, Georgia, serif; }
  button { padding: 0.6rem 1rem; font: inherit; }
</style>
<main>
  <h1>The server cannot be reached</h1>
  <p>Check your connection. Plyboard opens by itself as soon as ${location.host} answers.</p>
  <button onclick="location.reload()">Try again</button>
</main>
<script>
  async function retry() {
    const answer = await fetch("/", { signal: AbortSignal.timeout(${PATIENCE_MS}) }).catch(() => null);
    if (answer?.ok) location.reload();
    else setTimeout(retry, 2000);
  }
  setTimeout(retry, 1000);
</script>`;

/** @param {Request} request */
async function page(request) {
  /** @type {Promise<null>} */
  const timeout = new Promise((resolve) => setTimeout(resolve, PATIENCE_MS, null));
  const answer = await Promise.race([fetch(request).catch(() => null), timeout]);
  if (answer && !GATEWAY_ERRORS.includes(answer.status)) return answer;
  const headers = {
    "Content-Type": "text/html; charset=utf-8",
    "Content-Security-Policy": "frame-ancestors 'none'",
  };
  return new Response(UNREACHABLE, { headers });
}

/** @param {string} address Such as `#/games/ID`. */
async function goTo(address) {
  const windows = await worker.clients.matchAll({ type: "window", includeUncontrolled: true });
  const tabs = windows.filter(({ url }) => new URL(url).pathname === "/");
  const tab = tabs.find(({ url }) => url.includes(address)) ?? tabs[0];
  if (!tab) return worker.clients.openWindow(`/${address}`);
  tab.postMessage({ address });
  return tab.focus();
}

worker.addEventListener("install", (event) => {
  worker.skipWaiting();
  // Where the browser can, moves and files go to the network without waking this worker.
  const direct = { condition: { not: { requestMode: "navigate" } }, source: "network" };
  const routing = /** @type {{addRoutes?: (rule: object) => Promise<void>}} */ (event);
  routing.addRoutes?.(direct).catch(() => {});
});

worker.addEventListener("fetch", (event) => {
  const { mode, url } = event.request;
  if (mode === "navigate" && new URL(url).pathname === "/") event.respondWith(page(event.request));
});

worker.addEventListener("notificationclick", (event) => {
  event.notification.close();
  event.waitUntil(goTo(event.notification.data?.address ?? "#/"));
});
