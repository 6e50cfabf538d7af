/** @import { Visit } from "../types.js" */
import { refreshLogin } from "../account/access.js";
import { signInForm } from "../account/sign-in.js";
import { updateAccount } from "../api/admin.js";
import { signed } from "../api/lobby.js";
import { login } from "../storage.js";
import { h, notice, setTitle } from "../ui/dom.js";
import { actionButton } from "../ui/fields.js";

// In memory alone, so that neither Back nor the next person at this browser finds it.
let code = "";
addEventListener("sign-out", () => (code = ""));

/** @param {string} name */
function promotion(name) {
  const refusal = notice();
  async function promote() {
    await updateAccount(name, { setup_code: code }, signed());
    history.replaceState(null, "", "#/admin");
    await refreshLogin();
  }
  return h(
    "div",
    { class: "card stack" },
    h(
      "p",
      {},
      `You are signed in as @${name}. To use another account, sign out and open the link again.`,
    ),
    refusal,
    actionButton(`Make @${name} the admin`, refusal, promote, { class: "primary large" }),
  );
}

function content() {
  const account = login();
  if (account?.admin) {
    code = "";
    return h(
      "p",
      {},
      `@${account.name} is an admin. `,
      h("a", { href: "#/admin" }, "See the accounts"),
    );
  }
  if (!code) {
    return notice(
      "Open the whole set-up link again. The server prints it when it starts, until it has an admin.",
    );
  }
  return account ? promotion(account.name) : signInForm("/setup", code);
}

/** @param {Visit} visit Where the link that a new server prints leads. */
export async function open({ query }) {
  if (query.has("code")) {
    // A terminal or a sentence may add a bracket or a full stop.
    code = query.get("code")?.match(/\w+/)?.[0] ?? "";
    history.replaceState(history.state, "", "#/setup");
  }
  setTitle("Set up this server");
  const why = "An admin opens accounts for others, resets passwords, and can make more admins.";
  return h(
    "div",
    { class: "narrow stack" },
    h("h1", {}, "Make the first admin"),
    h("p", { class: "muted" }, why),
    content(),
  );
}
