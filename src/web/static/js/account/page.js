/** @import { Visit } from "../types.js" */
import { send } from "../api/http.js";
import { signed } from "../api/lobby.js";
import { endSession } from "../session.js";
import { login } from "../storage.js";
import { formDialog } from "../ui/dialog.js";
import { announce, h, notice, setTitle } from "../ui/dom.js";
import { actionButton, field } from "../ui/fields.js";
import { signInForm } from "./sign-in.js";
import { leave, lossWarning } from "./sign-out.js";
import { tokensPanel } from "./tokens.js";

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
      announce("The password is changed.");
      await onDone();
    },
  );
}

/** @param {string} name */
async function close(name) {
  const warning =
    "Its games in play are resigned. Its name and record stay, and it cannot be opened again.";
  const password = h("input", {
    type: "password",
    required: true,
    autocomplete: "current-password",
  });
  const content = [h("p", {}, warning), ...(await lossWarning()), field("Password", password)];
  formDialog(`Close @${name}?`, "Close it for good", content, async () => {
    const body = { password: password.value };
    await send(`/accounts/${name}`, { method: "DELETE", body, ...signed() });
    endSession();
  });
}

/** @param {Visit} visit */
export async function open({ query }) {
  const name = login()?.name;
  setTitle(name ? "Your account" : "Sign in");
  const refusal = notice();
  if (!name) {
    const why =
      "An account keeps your games on every device, and lets you challenge others and be rated.";
    return h(
      "div",
      { class: "narrow stack" },
      h("h1", {}, "Sign in"),
      h("p", { class: "muted" }, why),
      signInForm(query.get("then") ?? "/"),
      actionButton("Clear this browser for the next person", refusal, leave, { class: "link" }),
      refusal,
    );
  }
  const tokens = tokensPanel();
  return h(
    "div",
    { class: "narrow stack" },
    h("h1", {}, `@${name}`),
    h(
      "div",
      { class: "row" },
      h("a", { class: "button", href: `#/players/${name}` }, "Your profile"),
      h("button", { onclick: () => changePassword(name, tokens.refresh) }, "Change password"),
      actionButton("Sign out", refusal, leave),
    ),
    refusal,
    tokens.element,
    actionButton("Close this account", refusal, () => close(name), { class: "link" }),
  );
}
