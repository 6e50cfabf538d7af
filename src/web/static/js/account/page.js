/** @import { Visit } from "../types.js" */
import { hasCode, send } from "../api/http.js";
import { signed } from "../api/lobby.js";
import { login, setLogin } from "../storage.js";
import { formDialog } from "../ui/dialog.js";
import { announce, h, notice, setTitle } from "../ui/dom.js";
import { attempt, field } from "../ui/fields.js";
import { signInForm } from "./sign-in.js";
import { getTokens, revoke, tokensPanel } from "./tokens.js";

async function signOut() {
  try {
    for (const { id, current } of await getTokens()) if (current) await revoke(id);
  } catch (error) {
    if (!hasCode(error, "unreachable")) throw error;
  }
  setLogin(null);
}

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
function close(name) {
  const warning =
    "Its games in play are resigned. Its name and record stay, and it cannot be opened again.";
  formDialog(`Close @${name}?`, "Close it for good", [h("p", {}, warning)], async () => {
    await send(`/accounts/${name}`, { method: "DELETE", ...signed() });
    setLogin(null);
  });
}

/** @param {Visit} visit */
export async function open({ query }) {
  const name = login()?.name;
  setTitle(name ? "Your account" : "Sign in");
  if (!name) {
    const why =
      "An account keeps your games on every device, and lets you challenge others and be rated.";
    return h(
      "div",
      { class: "narrow stack" },
      h("h1", {}, "Sign in"),
      h("p", { class: "muted" }, why),
      signInForm(query.get("then") ?? "/"),
    );
  }
  const [tokens, refusal, out] = [await tokensPanel(), notice(), h("button", {}, "Sign out")];
  out.addEventListener("click", () => attempt(out, refusal, signOut));
  return h(
    "div",
    { class: "narrow stack" },
    h("h1", {}, `@${name}`),
    h(
      "div",
      { class: "row" },
      h("a", { class: "button", href: `#/players/${name}` }, "Your profile"),
      h("button", { onclick: () => changePassword(name, tokens.refresh) }, "Change password"),
      out,
    ),
    refusal,
    tokens.element,
    h("button", { class: "link", onclick: () => close(name) }, "Close this account"),
  );
}
