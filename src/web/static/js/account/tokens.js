import { json, send, sentenceOf, unreachable } from "../api/http.js";
import { signed } from "../api/lobby.js";
import { login, recall } from "../storage.js";
import { withKey } from "../ui/api-key.js";
import { copyField } from "../ui/copy.js";
import { formDialog } from "../ui/dialog.js";
import { fill, h, notice } from "../ui/dom.js";
import { actionButton, textField } from "../ui/fields.js";

/**
 * @typedef {object} Token
 * @property {string} id
 * @property {string | null} label
 * @property {string[]} scopes
 * @property {string} created_at
 * @property {string | null} expires_at
 * @property {string | null} last_used_at
 * @property {boolean} current
 */

/** @returns {Promise<Token[]>} */
const getTokens = async () => (await json("/tokens", signed())).tokens;

/** @param {string} id */
const revoke = (id) => send(`/tokens/${id}`, { method: "DELETE", ...signed() });

/** @param {string} instant */
const when = (instant) =>
  new Date(instant).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

/**
 * Two browsers of one make have the same label, so each then gets the end of its id as well.
 * @type {(token: Token, all: Token[]) => string}
 */
function nameOf({ id, label }, all) {
  const isShared = all.some((other) => other.id !== id && other.label === label);
  return `${label ?? "Unnamed"}${isShared ? ` #${id.slice(-4)}` : ""}`;
}

/** @param {Token} token */
function details({ scopes, created_at, expires_at, last_used_at }) {
  // Only an admin's token gains anything by this scope.
  const shown = scopes.filter((scope) => scope !== "admin" || login()?.admin);
  return [
    `Scopes: ${shown.join(", ")}`,
    last_used_at ? `Last used ${when(last_used_at)}` : "No use on record",
    `Made ${when(created_at)} · ${expires_at ? `Expires ${when(expires_at)}` : "Never expires"}`,
  ].map((line) => h("small", { class: "muted" }, line));
}

/**
 * The devices, clients and programs that can use the account, and the making of a token for one.
 * @param {() => unknown} onRefresh
 */
export function tokensPanel(onRefresh) {
  const list = h("ul", { class: "tokens", "aria-label": "Tokens" });
  const made = h("div", { class: "stack", role: "status" });

  /** @type {(token: Token, name: string) => HTMLElement} */
  function item(token, name) {
    const askToRevoke = () =>
      formDialog(
        `Revoke “${name}”?`,
        "Revoke",
        [h("p", {}, "Whatever uses it is signed out at once.")],
        () => revoke(token.id).then(refresh),
      );
    const askToRename = () =>
      formDialog(
        `Rename “${name}”`,
        "Rename",
        [textField("New name", "label", token.label, { maxlength: 100 })],
        (body) => send(`/tokens/${token.id}`, { method: "PATCH", body, ...signed() }).then(refresh),
      );
    return h(
      "li",
      {},
      h("div", {}, h("strong", {}, h("bdi", {}, name)), ...details(token)),
      h("button", { "aria-label": `Rename ${name}`, onclick: askToRename }, "Rename"),
      token.current
        ? h("span", { class: "badge" }, "This browser")
        : h("button", { "aria-label": `Revoke ${name}`, onclick: askToRevoke }, "Revoke"),
    );
  }

  /** It never fails, so that a dialog whose work is done does not seem to have failed. */
  async function refresh() {
    onRefresh();
    try {
      const tokens = await getTokens();
      fill(list, ...tokens.map((token) => item(token, nameOf(token, tokens))));
    } catch (error) {
      fill(list, h("li", {}, notice(sentenceOf(error))));
    }
  }

  /** @type {(label: string, token: string) => void} */
  function reveal(label, token) {
    fill(
      made,
      copyField(label, token).element,
      h("small", { class: "muted" }, "Copy it now: it is shown only once."),
    );
  }

  async function newToken() {
    const { newTokenDialog } = await import("./new-token.js").catch(unreachable);
    newTokenDialog((token) => {
      reveal("New token", token);
      return refresh();
    });
  }
  const refusal = notice();
  const advice = h(
    "p",
    { class: "muted" },
    "A bot has an account and ratings of its own, and its token is its only way in.",
  );
  const newBot = () =>
    formDialog(
      "An account for a bot",
      "Create",
      [advice, textField("The bot's name", "name", "", { required: true })],
      async ({ name }) => {
        const bot = await withKey(() =>
          json("/accounts", {
            body: { name, bot: true },
            bearer: login()?.admin ? login()?.token : recall("key", ""),
          }),
        );
        reveal(`Token of @${bot.name}`, bot.token);
      },
    );
  // Not awaited, since the screen must offer to sign out even if the server never answers.
  refresh();
  return {
    refresh,
    element: h(
      "section",
      { class: "card stack" },
      h("h2", {}, "Devices, clients and tokens"),
      list,
      made,
      refusal,
      h(
        "div",
        { class: "row" },
        actionButton("New token", refusal, newToken),
        h("button", { onclick: newBot }, "New bot"),
      ),
    ),
  };
}
