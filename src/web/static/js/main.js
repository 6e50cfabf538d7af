/** @import { Visit } from "./types.js" */
import { isMembersOnly } from "./account/access.js";
import { hasCode, sentenceOf, unreachable } from "./api/http.js";
import { resumeDeliveries } from "./api/unsent.js";
import { claimPlace, keepPlace, keptPlace, writeAddress } from "./place.js";
import { followOtherTabs } from "./session.js";
import { login, recall, remember } from "./storage.js";
import { loadStyles } from "./styles.js";
import { changeKey } from "./ui/api-key.js";
import { fill, find, h, icon, notice, setTitle } from "./ui/dom.js";
import { download } from "./ui/download.js";
import { isSoundOn, switchSound } from "./ui/sound.js";
import { followUpgrades, startServiceWorker } from "./installed.js";

/**
 * Each screen's address, its module, and the style sheets that it needs beyond the common ones.
 * @type {[RegExp, () => Promise<{open: (visit: Visit) => Promise<Node>}>, string?][]}
 */
const PAGES = [
  [/^\/?$/, () => import("./home/page.js")],
  [/^\/archive\/?$/, () => import("./archive/page.js"), "archive review"],
  [/^\/import\/?$/, () => import("./import/page.js"), "archive"],
  [/^\/analysis\/?$/, () => import("./analysis/page.js"), "board game archive analysis"],
  [/^\/practice\/?$/, () => import("./practice/page.js"), "board game archive analysis review"],
  [/^\/insights\/?$/, () => import("./insights/page.js"), "archive review"],
  [/^\/mistakes\/?$/, () => import("./insights/mistakes.js"), "archive review"],
  [/^\/account\/?$/, () => import("./account/page.js"), "account"],
  [/^\/oauth$/, () => import("./account/consent.js"), "account"],
  [/^\/players\/?$/, () => import("./players/leaders.js"), "archive"],
  [/^\/players\/([\w-]+)\/?$/, () => import("./players/profile.js"), "game"],
  [/^\/challenges\/(\w+)\/?$/, () => import("./challenges/page.js")],
  [/^\/setup\/?$/, () => import("./admin/setup.js")],
  [/^\/admin(?:\/(class|log))?\/?$/, () => import("./admin/page.js"), "archive admin"],
  [/^\/tournaments\/?$/, () => import("./tournaments/list.js")],
  [/^\/tournaments\/new\/?$/, () => import("./tournaments/form.js")],
  [/^\/tournaments\/(\w+)\/wall\/?$/, () => import("./tournaments/wall.js"), "wall"],
  [/^\/tournaments\/(\w+)[/.,;!)]*$/, () => import("./tournaments/page.js"), "archive tournaments"],
  // A link pasted from a sentence often brings its full stop or bracket along.
  [/^\/games\/([\w-]+)[/.,;!)]*(?:%20)*$/, () => import("./game/page.js"), "board game analysis"],
];

const main = find("main");
let visit = new AbortController();
let isSuspended = false;

/**
 * @param {string} title
 * @param {string} sentence
 * @param {Node} [way] A way on, other than back to the start.
 */
function deadEnd(title, sentence, way) {
  setTitle(title);
  const home = h("a", { class: "button", href: "#/" }, "Start a game");
  return h("div", { class: "dead-end" }, h("h1", {}, title), notice(sentence), way ?? home);
}

/**
 * The screen that takes the place of the one asked for, if the visitor may not see that.
 * The address stays, so that it is still where they go on to after a reload.
 * @type {(path: string, signal: AbortSignal) => Promise<Node | null>}
 */
async function barrier(path, signal) {
  if (isSuspended) return (await import("./account/suspended.js").catch(unreachable)).open();
  const isStranger = login() ? Promise.resolve(false) : isMembersOnly();
  isStranger.then((is) => signal.aborted || document.body.classList.toggle("stranger", is));
  // These are for strangers, and do not wait for a server that may never answer.
  if (/^\/(account|oauth|setup)\/?$/.test(path) || !(await isStranger)) return null;
  const { open } = await import("./account/page.js").catch(unreachable);
  return open({ id: "", query: new URLSearchParams({ then: location.hash.slice(1) }), signal });
}

/** @param {AbortSignal} signal */
async function currentPage(signal) {
  const [path, query] = location.hash.slice(1).split(/\?(.*)/);
  const page = PAGES.find(([pattern]) => pattern.test(path));
  if (!page) return deadEnd("No such page", "Check that the whole link was copied.");
  try {
    const [barred, { open }] = await Promise.all([
      barrier(path, signal),
      page[1]().catch(unreachable),
      loadStyles(page[2]),
    ]);
    if (barred) return barred;
    const id = page[0].exec(path)?.[1] ?? "";
    return await open({ id, query: new URLSearchParams(query), signal });
  } catch (error) {
    if (hasCode(error, "not_found")) {
      if (!/^\/(games|analysis)/.test(path)) return deadEnd("Not found", sentenceOf(error));
      return deadEnd("No such game", "The link may be incomplete, or the game was deleted.");
    }
    const retry = h("button", { onclick: () => location.reload() }, "Try again");
    return deadEnd("This page did not load", sentenceOf(error), retry);
  }
}

async function route() {
  visit.abort();
  const { signal } = (visit = new AbortController());
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
  main.inert = true;
  claimPlace(login() ? "#/" : "#/account");
  const page = await currentPage(signal);
  if (signal.aborted) return;
  main.inert = false;
  main.replaceChildren(page);
  main.focus({ preventScroll: true });
  scrollTo(0, keptPlace().scrollY ?? 0);
  const here = location.hash.split("?")[0] || "#/";
  for (const link of document.querySelectorAll(".masthead nav a")) {
    link.ariaCurrent = link.getAttribute("href") === here ? "page" : null;
  }
}

const root = document.documentElement;
root.dataset.theme = recall("theme", "");
find("#theme").addEventListener("click", () => {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (root.dataset.theme || system) === "dark" ? "light" : "dark";
  remember("theme", (root.dataset.theme = next === system ? "" : next));
});

function showSound() {
  fill(find("#sound"), icon(isSoundOn() ? "sound" : "mute")).ariaPressed = String(isSoundOn());
}
showSound();
for (const type of ["sound", "storage"]) addEventListener(type, showSound);
find("#sound").addEventListener("click", () => switchSound(!isSoundOn()));

find("#key").addEventListener("click", async () => (await changeKey()) && route());

function notePlace() {
  if (main.inert) return;
  writeAddress();
  if (scrollY !== (keptPlace().scrollY ?? 0)) keepPlace({ scrollY });
}
history.scrollRestoration = "manual";
addEventListener("scrollend", notePlace);
addEventListener("beforeunload", notePlace);
addEventListener(
  "click",
  ({ target }) => target instanceof Element && target.closest("a") && notePlace(),
  { capture: true },
);
addEventListener("click", (event) => {
  const link = event.target instanceof Element && event.target.closest("a[download][href^='/v1/']");
  if (!(link instanceof HTMLAnchorElement) || !login()) return;
  event.preventDefault();
  download(link);
});

let session = new AbortController();
async function showLogin() {
  session.abort();
  const { signal } = (session = new AbortController());
  fill(find("#account span"), login()?.name ?? "Sign in");
  fill(find("#inbox"));
  find("#admin").hidden = !login()?.admin;
  // Loaded now, so that signing out works after the network has gone.
  if (login()) Promise.all([import("./account/page.js"), loadStyles("account")]).catch(() => {});
  // Without it the page still works, and the next visit tries again.
  const inbox = login() && (await import("./account/inbox.js").catch(() => null));
  if (inbox && !signal.aborted) inbox.watch(signal);
}
function onLogin() {
  isSuspended = false;
  showLogin();
  route();
}
addEventListener("login", onLogin);
addEventListener("suspended", () => {
  if (isSuspended) return;
  isSuspended = true;
  session.abort();
  fill(find("#inbox"));
  route();
});
addEventListener("gone", route);
addEventListener("sign-out", () => {
  fill(main);
  fill(find("#announcer"));
  setTitle("Signed out");
  // A client that waits for consent can get it from whoever signs in next.
  if (location.hash.startsWith("#/oauth?")) history.replaceState(null, "");
  onLogin();
});
addEventListener("storage", ({ key }) => {
  if (!followOtherTabs() && key === "plyboard.login") onLogin();
});
// A page that comes back from the back-forward cache has missed the storage events.
addEventListener("pageshow", followOtherTabs);

// Clients send their users to `/oauth`, and every screen's address is below `/#`.
if (location.pathname.startsWith("/oauth"))
  history.replaceState(null, "", `/#/oauth${location.search}`);
addEventListener("hashchange", route);
followUpgrades();
startServiceWorker();
resumeDeliveries();
if (recall("results", []).length > 0)
  import("./tournaments/typed-results.js").then(
    ({ sendResults }) => sendResults(),
    () => {},
  );
onLogin();
