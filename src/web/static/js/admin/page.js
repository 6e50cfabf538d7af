/** @import { Visit } from "../types.js" */
import { hasCode } from "../api/http.js";
import { addressOf } from "../place.js";
import { login, recall } from "../storage.js";
import { h, notice, setTitle } from "../ui/dom.js";
import { accountsPanel } from "./accounts.js";
import { classPanel } from "./class-page.js";
import { logPanel } from "./log.js";

/** @type {[string, string, (visit: Visit) => Promise<Node>][]} */
const TABS = [
  ["", "Accounts", accountsPanel],
  ["class", "Class list", classPanel],
  ["log", "Log", logPanel],
];

function forAdminsOnly() {
  const signIn = addressOf("/account", { then: location.hash.slice(1) });
  return h(
    "div",
    { class: "dead-end" },
    h("h1", {}, "For admins only"),
    notice("Sign in as an admin, or give the admin key under “Server key” below."),
    !login() && h("a", { class: "button primary", href: signIn }, "Sign in as an admin"),
  );
}

/** @param {Visit} visit */
export async function open(visit) {
  const [, title, panel] = TABS.find(([id]) => id === visit.id) ?? TABS[0];
  setTitle(`${title} · Administration`);
  if (!login()?.admin && !recall("key", "")) return forAdminsOnly();
  const tabs = TABS.map(([id, label]) =>
    h("a", { href: `#/admin${id && "/"}${id}`, "aria-current": label === title && "true" }, label),
  );
  try {
    return h(
      "div",
      { class: "admin narrow stack" },
      h("h1", {}, "Administration"),
      h("nav", { class: "tabs", "aria-label": "Administration" }, ...tabs),
      await panel(visit),
    );
  } catch (error) {
    if (hasCode(error, "forbidden") || hasCode(error, "unauthorized")) return forAdminsOnly();
    throw error;
  }
}
