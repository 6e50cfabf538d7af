// OAuth's consent screen. The server checks the client's request, and says where each answer leads.

/** @import { Visit } from "../types.js" */
import { hasCode, json, sentenceOf } from "../api/http.js";
import { signed } from "../api/lobby.js";
import { login } from "../storage.js";
import { fill, h, notice, setTitle } from "../ui/dom.js";
import { actionButton } from "../ui/fields.js";
import { accountName } from "../ui/names.js";
import { titled } from "../ui/words.js";
import { refreshLogin } from "./access.js";
import { signInForm } from "./sign-in.js";
import { leave } from "./sign-out.js";

/**
 * @typedef {object} Consent
 * @property {string} client
 * @property {"site" | "insecure_site" | "loopback" | "app"} client_kind
 * @property {string} client_id
 * @property {{name: string, allows: string}[]} scopes
 * @property {string | null} username
 * @property {string} deny_url
 */

const KINDS = {
  site: "This is a web site.",
  insecure_site: "This web site does not use HTTPS, so others on the network can read its traffic.",
  loopback: "This is a program on this device.",
  app: "This is whichever app on this device opens such links.",
};
/** These reach beyond the client's own token, so revoking that may not undo what they did. */
const SWEEPING = ["account", "admin"];

/** @param {Consent} consent */
function request({ client_kind, client_id, scopes }) {
  const asked = scopes.filter(({ name }) => name !== "admin" || !login() || login()?.admin);
  return [
    h(
      "p",
      {},
      `${KINDS[client_kind]} It calls itself “${client_id}”, which this server cannot check.`,
    ),
    h("h2", {}, "It will be able to"),
    h("ul", { class: "scopes" }, ...asked.map(({ allows }) => h("li", {}, titled(allows)))),
    asked.some(({ name }) => SWEEPING.includes(name)) &&
      h(
        "p",
        { class: "notice warning" },
        "It could make further tokens, and shut you out. Allow this only if you trust it fully.",
      ),
    h(
      "p",
      { class: "muted" },
      "It does not see your password. Its access lasts a year, and you can revoke it sooner on your account's page.",
    ),
  ];
}

/** @param {string} why */
function faulty(why) {
  setTitle("This link is faulty");
  return h(
    "div",
    { class: "dead-end" },
    h("h1", {}, "This link is faulty"),
    notice(why),
    h("p", {}, "Nothing was shared. Tell the maker of the site or app that sent you here."),
  );
}

/** @param {Visit} visit */
export async function open({ query }) {
  const body = { query: String(query) };
  /** @type {Consent} */
  let consent;
  try {
    // A stale role would hide the scope `admin`, which the server would then grant.
    [consent] = await Promise.all([json("/authorizations/preview", { body }), refreshLogin()]);
  } catch (error) {
    if (hasCode(error, "invalid_request")) return faulty(sentenceOf(error));
    throw error;
  }
  const { client, username, deny_url } = consent;
  // The answer is for the account that the screen names, even if another tab changes it meanwhile.
  const [name, as] = [login()?.name, signed()];
  setTitle(`Allow ${client}?`);
  const screen = h("div", { class: "narrow stack consent" });
  const refusal = notice();

  /** @type {(address: string, title: string) => void} */
  function answer(address, title) {
    // An app's link leaves this page open.
    fill(
      screen,
      h("h1", {}, title),
      h("p", {}, h("a", { href: address }, `Go back to ${client}`), ", or close this tab."),
    );
    location.replace(address);
  }
  const deny = actionButton("Deny", refusal, async () => answer(deny_url, "You denied it"));
  const allow = actionButton(
    "Allow",
    refusal,
    async () =>
      answer((await json("/authorizations", { body, ...as })).redirect_to, "You allowed it"),
    { class: "primary" },
  );
  const expected = username?.trim().replace(/^@/, "");
  const heading = h("h1", {}, h("strong", {}, client), " wants to use your account");
  if (!name) {
    return fill(
      screen,
      heading,
      h("p", {}, "Sign in first. You will then see what it asks for, and can allow or deny it."),
      signInForm(`/oauth?${query}`, undefined, expected),
      h("div", { class: "row" }, deny),
    );
  }
  return fill(
    screen,
    heading,
    h(
      "p",
      {},
      `You are signed in as ${accountName(name)}. `,
      actionButton("Use another account", refusal, leave, { class: "link" }),
    ),
    expected &&
      expected.toLowerCase() !== name.toLowerCase() &&
      h("p", { class: "notice warning" }, "It expects another account: ", h("bdi", {}, expected)),
    h("section", { class: "card stack" }, ...request(consent)),
    refusal,
    h("div", { class: "row actions" }, deny, allow),
  );
}
