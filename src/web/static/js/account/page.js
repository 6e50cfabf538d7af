/** @import { Visit } from "../types.js" */
import { json, send, sentenceOf, unreachable } from "../api/http.js";
import { signed } from "../api/lobby.js";
import { endSession } from "../session.js";
import { login } from "../storage.js";
import { formDialog } from "../ui/dialog.js";
import { fill, h, notice, setTitle } from "../ui/dom.js";
import { actionButton, field, textField } from "../ui/fields.js";
import { accountName } from "../ui/names.js";
import { isMembersOnly } from "./access.js";
import { signInForm } from "./sign-in.js";
import { leave, lossWarning } from "./sign-out.js";

/** @type {(name: string, onDone: () => Promise<void>) => void} */
function changePassword(name, onDone) {
  const [old, next] = ["current-password", "new-password"].map((autocomplete) =>
    h("input", { type: "password", required: true, autocomplete }),
  );
  const warning = h(
    "p",
    { class: "muted" },
    "Every other browser and token of this account is signed out.",
  );
  formDialog(
    "Change the password",
    "Change",
    [field("Old password", old), field("New password", next), warning],
    async () => {
      const body = { password: next.value, old_password: old.value };
      await send(`/accounts/${name}/password`, { method: "PUT", body, ...signed() });
      await onDone();
    },
  );
}

/** @type {(name: string, heading: Element) => Promise<void>} */
async function changeDisplayName(name, heading) {
  const { display_name } = await json("/me", signed());
  const advice = "It shows beside your account's name, in any script. Leave it empty for none.";
  const input = textField("Display name", "display_name", display_name, { dir: "auto" });
  formDialog(
    "Your display name",
    "Save",
    [h("p", { class: "muted" }, advice), input],
    async (body) => {
      const { updateAccount } = await import("../api/admin.js").catch(unreachable);
      await updateAccount(name, body, signed());
      fill(heading, accountName(name));
    },
  );
}

const ENDINGS = {
  Close: {
    query: "",
    warning:
      "Its games in play are resigned. Its name and record stay, and only an admin can open it again.",
  },
  Erase: {
    query: "?erase=true",
    warning:
      "This removes the account, both your names and your unlisted imports. Your games in play are resigned. Your opponents keep their games and ratings, against “Anonymous”. It cannot be undone.",
  },
};

/** @type {(name: string, verb: keyof typeof ENDINGS) => Promise<void>} */
async function end(name, verb) {
  const { query, warning } = ENDINGS[verb];
  const password = h("input", {
    type: "password",
    required: true,
    autocomplete: "current-password",
  });
  const content = [h("p", {}, warning), ...(await lossWarning()), field("Password", password)];
  formDialog(
    `${verb} @${name}?`,
    `${verb} it for good`,
    content,
    async () => {
      const body = { password: password.value };
      await send(`/accounts/${name}${query}`, { method: "DELETE", body, ...signed() });
      endSession();
    },
    true,
  );
}

/** The tokens and webhooks. Every screen loads this module, for signing out, so their code waits until now. */
function accessPanels() {
  const element = h("div", { class: "stack" });
  const loading = Promise.all([import("./tokens.js"), import("./webhooks.js")])
    .catch(unreachable)
    .then(
      ([{ tokensPanel }, { webhooksPanel }]) => {
        const webhooks = webhooksPanel();
        const tokens = tokensPanel(webhooks.refresh);
        fill(element, tokens.element, webhooks.element);
        return tokens;
      },
      (error) => void fill(element, notice(sentenceOf(error))),
    );
  return { element, refresh: async () => (await loading)?.refresh() };
}

/** @param {Visit} visit */
export async function open({ query }) {
  const name = login()?.name;
  setTitle(name ? "Your account" : "Sign in");
  const refusal = notice();
  if (!name) {
    const why = h(
      "p",
      { class: "muted" },
      "An account keeps your games on every device, and lets you challenge others and be rated.",
    );
    isMembersOnly().then(
      (is) => is && fill(why, "This server is for its members. Ask an admin for an account."),
    );
    return h(
      "div",
      { class: "narrow stack" },
      h("h1", {}, "Sign in"),
      why,
      signInForm(query.get("then") ?? "/"),
      actionButton("Clear this browser for the next person", refusal, leave, { class: "link" }),
      refusal,
    );
  }
  const access = accessPanels();
  const confirmation = h("p", { class: "notice confirmation", role: "status" });
  const onNewPassword = () => {
    fill(confirmation, "Your password is changed. Every other device and client is signed out.");
    return access.refresh();
  };
  const heading = h("h1", {}, accountName(name));
  // Not awaited, since the screen must offer to sign out even if the server never answers.
  json("/me", signed()).then(
    ({ display_name }) => fill(heading, accountName(name, display_name)),
    () => {},
  );
  return h(
    "div",
    { class: "narrow stack" },
    heading,
    h(
      "div",
      { class: "row" },
      h("a", { class: "button", href: `#/players/${name}` }, "Your profile"),
      login()?.admin && h("a", { class: "button", href: "#/admin" }, "Administration"),
      actionButton("Set display name", refusal, () => changeDisplayName(name, heading)),
      actionButton("Change password", confirmation, async () =>
        changePassword(name, onNewPassword),
      ),
      actionButton("Sign out", refusal, leave),
    ),
    refusal,
    confirmation,
    access.element,
    h(
      "div",
      { class: "row spread" },
      actionButton("Close this account", refusal, () => end(name, "Close"), { class: "link" }),
      actionButton("Erase this account", refusal, () => end(name, "Erase"), { class: "link" }),
    ),
  );
}
