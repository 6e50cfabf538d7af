import assert from "node:assert/strict";
import { test } from "node:test";
import { stage } from "./support/browser.js";
import { foundClub } from "./support/club.js";
import { SCHOLARS_MATE } from "./support/games.js";
import { bytesLoaded, faultsOf } from "./support/inspection.js";

const ADMIN_KEY = "an-admin-key-0123456789";
const FIRST_LOAD_BYTES = 150_000;
const shared = stage(
  { PLYBOARD_ADMIN_KEY: ADMIN_KEY, PLYBOARD_WEBHOOK_NETWORKS: "127.0.0.1" },
  { isFullBrowser: true },
);
let club;

const OAUTH = `/oauth?${new URLSearchParams({
  response_type: "code",
  client_id: "Chat bridge",
  redirect_uri: "https://client.example/back",
  scope: "read play account",
  code_challenge_method: "S256",
  code_challenge: "E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM",
})}`;

const unfold = ({ page }) =>
  page.evaluate(() => document.querySelectorAll("details").forEach((each) => (each.open = true)));
const choose = (label) => (visitor) => visitor.page.getByLabel(label, { exact: true }).check();
const submit = (label, text, button, outcome) => async (visitor) => {
  await visitor.page.getByLabel(label).fill(text);
  await visitor.press(button);
  await visitor.page.locator(outcome).first().waitFor();
};

/**
 * Who opens each screen, its address, what shows that it has loaded, and its further states.
 * A state is the label of a button that opens a dialog, or a named step that leads to it.
 */
const SCREENS = {
  "the start, for a guest": [null, "/#/", ".lobby li", { unfold }, "Server key"],
  "the start": ["ada", "/#/", ".lobby li", { challenging: choose("A player") }],
  "signing in": [null, "/#/account", "form", { "signing up": choose("I am new") }],
  "the account": [
    ...["ada", "/#/account", "main li"],
    ...["Set display name", "Change password", "New token", "New bot", /^Rename/, /^Revoke/],
    ...["Close this account", "Erase this account", /^Remove the webhook/],
  ],
  "a client's request, for a guest": [null, OAUTH, ".consent form"],
  "a client's request": ["ada", OAUTH, ".scopes li"],
  "a suspended account": ["dan", "/#/", "h1:text('suspended')"],
  "the first admin": [null, "/#/setup?code=abc", "main h1"],
  "an open seat": [null, "/#/games/{open}", ".board"],
  "a game of Ultimate": ["ada", "/#/games/{ultimate}", ".target"],
  "a game of chess": [
    ...["ada", "/#/games/{live}", ".messages li", "Resign", "Remove message 1"],
    {
      promoting: async (visitor) => {
        await choose("Confirm my move")(visitor);
        await visitor.move("b7a8");
      },
      confirming: (visitor) => visitor.press("Queen"),
    },
  ],
  "a tournament's game, for its organiser": [
    "ada",
    "/#/games/{paired}",
    ".board",
    "Give time",
    "Adjudicate",
  ],
  "an offer of a rematch": ["ada", "/#/games/{resigned}", ".alerts .primary"],
  "a review, for a guest": [null, "/#/games/{reviewed}", ".graph"],
  "a review": ["ada", "/#/games/{reviewed}?ply=6", ".lines button", { unfold }, "Delete this game"],
  "a tournament's game, reviewed": ["ada", "/#/games/{decided}", ".graph", "Correct the result"],
  "an annotated game": ["ada", "/#/games/{annotated}?ply=2", ".branch", "Annotate", "Edit details"],
  "the analysis board": [
    "ada",
    "/#/analysis?game={annotated}&ply=1",
    ".explored",
    "New board",
    "Save as a game",
  ],
  "the archive": ["ada", "/#/archive?q=Defender", ".summary .figures", { unfold }],
  "an import": [
    ...["ada", "/#/import", ".imports li", /^Undo/],
    { report: submit("Or paste PGN", `${SCHOLARS_MATE}\n1. e5 *`, "Import games", ".entries li") },
  ],
  practice: ["ada", "/#/practice", ".board", { answer: (visitor) => visitor.press("Answer") }],
  insights: ["ada", "/#/insights?q=Defender", ".chart"],
  mistakes: ["ada", "/#/mistakes", ".game-item"],
  "the leaders": ["ada", "/#/players", ".tabs"],
  "a profile": ["ada", "/#/players/bob", ".game-item"],
  "a challenge": ["ada", "/#/challenges/{challenge}", "main progress"],
  "the accounts": ["ada", "/#/admin", ".ledger summary", { unfold }, "Rename", "Erase"],
  "the class list": [
    ...["ada", "/#/admin/class", "textarea"],
    {
      plan: submit("Names", "José García\nBo Li", "Check the list", ".plan"),
      slips: async (visitor) => {
        await visitor.press(/^Open 2/);
        await visitor.page.locator(".slips li").nth(1).waitFor();
      },
    },
  ],
  "the admin log": ["ada", "/#/admin/log", ".ledger li"],
  "the tournaments": ["ada", "/#/tournaments", ".tournament-item"],
  "a new tournament": [
    "ada",
    "/#/tournaments/new",
    "form",
    { unfold, "over the board": choose("Over the board") },
  ],
  "a planned tournament": [
    "ada",
    "/#/tournaments/{planned}",
    ".ranking",
    "Add the computer",
    "Edit",
    "Delete it",
  ],
  "a running tournament": [
    ...["ada", "/#/tournaments/{running}", ".ranking"],
    { crosstable: choose("Crosstable"), pairings: choose("Pairings") },
    ...[/^Adjudicate/, "Finish early", "Call it off"],
  ],
  "a tournament over the board": [
    ...["ada", "/#/tournaments/{inTheRoom}?view=pairings", ".pairings input"],
    ...[/^Choose/, "Add entrants", "Give a bye"],
    { standings: choose("Standings") },
    ...[/^Edit: /, /^Remove: /],
  ],
  "the wall, over the board": [null, "/#/tournaments/{inTheRoom}/wall", ".wall h1"],
  "the wall": [null, "/#/tournaments/{running}/wall", ".wall-board"],
  "no such page": [null, "/#/nowhere", ".dead-end"],
};

async function arrive(name, address) {
  const { tokens, ids } = await (club ??= foundClub(shared.server, ADMIN_KEY));
  const visitor = await shared.visit(null);
  if (name === "dan") visitor.expectFailedRequests(/403/);
  const login = name && JSON.stringify({ name, token: tokens[name], admin: name === "ada" });
  if (login)
    await visitor.page.addInitScript((text) => (localStorage["plyboard.login"] = text), login);
  await visitor.open(address.replace(/\{(\w+)\}/g, (_, key) => ids[key]));
  return visitor;
}

async function faultsOfDialog({ page }, screen, name) {
  await page.getByRole("button", { name, exact: true }).first().click();
  await page.getByRole("dialog").waitFor();
  const faults = await faultsOf(page, `${screen}, ${name}`);
  await page.keyboard.press("Escape");
  await page.getByRole("dialog").waitFor({ state: "detached" });
  return faults;
}

for (const [screen, [name, address, landmark, ...states]] of Object.entries(SCREENS)) {
  test(`${screen}: under 150 KB at first, accessible, styled and fitting at three sizes`, async (t) => {
    const visitor = await arrive(name, address);
    const { page } = visitor;
    await page.locator(landmark).first().waitFor();
    await visitor.hasLoaded();
    const bytes = await bytesLoaded(page);
    t.diagnostic(`${screen}: ${bytes} bytes`);

    const faults = await faultsOf(page, screen);
    for (const state of states) {
      if (state.constructor !== Object)
        faults.push(...(await faultsOfDialog(visitor, screen, state)));
      else {
        for (const [step, take] of Object.entries(state)) {
          await take(visitor);
          await visitor.hasLoaded();
          faults.push(...(await faultsOf(page, `${screen}, ${step}`)));
        }
      }
    }
    assert.deepEqual(faults, []);
    assert(bytes > 10_000 && bytes < FIRST_LOAD_BYTES, `It took ${bytes} bytes.`);
  });
}

test("the page may load nothing from elsewhere", async () => {
  const policy = (await fetch(shared.server.url)).headers.get("Content-Security-Policy");
  assert.match(policy, /default-src 'self'/);
  assert.doesNotMatch(policy, /unsafe/);
});

test("the inspection notices faint text in either theme, a nameless link and an overflow", async () => {
  const { page } = await arrive(null, "/#/nowhere");
  await page.locator(".dead-end").waitFor();
  await page.evaluate(() => {
    document.querySelector("h1").style.color = "light-dark(#000, #222)";
    document.querySelector(".notice").style.color = "light-dark(#ddd, #fff)";
    document.querySelector("main .button").replaceChildren();
    document.querySelector("footer").style.minWidth = "400px";
  });
  const faults = (await faultsOf(page, "spoiled")).join("\n");
  for (const fault of [
    "360 px, color-contrast at h1",
    "1280 px, color-contrast at p",
    "link-name",
    "400 px wide",
  ])
    assert(faults.includes(fault), `${fault} is not among:\n${faults}`);
});
