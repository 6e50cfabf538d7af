import { json, send, sentenceOf } from "../api/http.js";
import { signed } from "../api/lobby.js";
import { login, recall } from "../storage.js";
import { withKey } from "../ui/api-key.js";
import { copyField } from "../ui/copy.js";
import { formDialog } from "../ui/dialog.js";
import { fill, h, notice } from "../ui/dom.js";
import { textField } from "../ui/fields.js";

/** @typedef {{id: string, label: string | null, created_at: string, current: boolean}} Token */

/** @returns {Promise<Token[]>} */
const getTokens = async () => (await json("/tokens", signed())).tokens;

/** @param {string} id */
const revoke = (id) => send(`/tokens/${id}`, { method: "DELETE", ...signed() });

/** The account's tokens, and the making of one for a program. */
export function tokensPanel() {
  const list = h("ul", { class: "stack", "aria-label": "Tokens" });
  const made = h("div", { class: "stack", role: "status" });

  /** @param {Token} token */
  function item({ id, label, created_at, current }) {
    const name = label ?? "Unnamed";
    const onclick = () =>
      formDialog(
        `Revoke “${name}”?`,
        "Revoke",
        [h("p", {}, "Whatever uses it is signed out at once.")],
        () => revoke(id).then(refresh),
      );
    return h(
      "li",
      { class: "row spread" },
      h(
        "span",
        {},
        h("bdi", {}, name),
        " ",
        h("small", { class: "muted" }, new Date(created_at).toLocaleDateString()),
      ),
      current
        ? h("span", { class: "badge" }, "This browser")
        : h("button", { "aria-label": `Revoke ${name}`, onclick }, "Revoke"),
    );
  }

  async function refresh() {
    fill(list, ...(await getTokens()).map(item));
  }

  /** @type {(label: string, token: string) => void} */
  function reveal(label, token) {
    fill(
      made,
      copyField(label, token).element,
      h("small", { class: "muted" }, "Copy it now: it is shown only once."),
    );
  }

  const newToken = () =>
    formDialog(
      "A token for this account",
      "Create",
      [textField("What it is for", "label", "", { maxlength: 100 })],
      async (body) => {
        reveal("New token", (await json("/tokens", { body, ...signed() })).token);
        await refresh();
      },
    );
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
  refresh().catch((error) => fill(list, h("li", {}, notice(sentenceOf(error)))));
  return {
    refresh,
    element: h(
      "section",
      { class: "card stack" },
      h("h2", {}, "Tokens"),
      list,
      made,
      h(
        "div",
        { class: "row" },
        h("button", { onclick: newToken }, "New token"),
        h("button", { onclick: newBot }, "New bot"),
      ),
    ),
  };
}
