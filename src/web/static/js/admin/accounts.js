/** @import { Account, Visit } from "../types.js" */
import { listAccounts } from "../api/admin.js";
import { sentenceOf } from "../api/http.js";
import { addressOf, keepAddress } from "../place.js";
import { login } from "../storage.js";
import { announce, fill, h, notice } from "../ui/dom.js";
import { actionButton, onSubmit } from "../ui/fields.js";
import { emptyList } from "../ui/game-list.js";
import { accountName } from "../ui/names.js";
import { actionsFor } from "./actions.js";

/** @typedef {{q: string, cursor: string | null}} Search */

const PAGE_SIZE = 50;
const TYPING_MS = 250;

/**
 * An account, which unfolds to show what can be done to it.
 * @param {Account} first
 */
function accountItem(first) {
  const [summary, body] = [h("summary"), h("div", { class: "stack" })];
  const element = h("li", {}, h("details", { name: "account" }, summary, body));

  /** @param {Account} account */
  function show(account) {
    const { name, display_name, admin, bot, online, suspended, closed, created_at } = account;
    /** @type {(label: string, style?: string) => Node} */
    const badge = (label, style = "") => h("span", { class: `badge ${style}` }, label);
    const since = new Date(created_at).toLocaleDateString(undefined, { dateStyle: "medium" });
    fill(
      summary,
      accountName(name, display_name),
      name === login()?.name && badge("You"),
      admin && badge("Admin", "urgent"),
      bot && badge("Bot"),
      online && badge("Online", "new"),
      suspended && badge("Suspended", "rejected"),
      closed && badge("Closed"),
    );
    fill(
      body,
      h(
        "p",
        { class: "muted" },
        `Opened ${since} · `,
        h("a", { href: `#/players/${name}` }, "Profile"),
      ),
      h("div", { class: "row" }, ...actionsFor(account, onChange)),
    );
  }

  /** @param {Account | null} account Null once it is erased. */
  function onChange(account) {
    announce(account ? `@${account.name} is changed.` : "The account is erased.");
    if (!account) return element.remove();
    show(account);
    // The button that the dialog would give the focus back to is gone.
    setTimeout(() => summary.focus());
  }

  show(first);
  return element;
}

/** @param {Visit} visit */
export async function accountsPanel({ query, signal }) {
  const label = "Search the accounts";
  const input = h("input", {
    type: "search",
    value: query.get("q"),
    maxlength: 100,
    placeholder: label,
    "aria-label": label,
    autocapitalize: "off",
  });
  const [list, refusal] = [h("ul", { class: "card ledger", "aria-label": "Accounts" }), notice()];
  const more = actionButton("Show more", refusal, () => load(shown));
  /** @type {Search} The search whose answers are wanted. */
  let shown = { q: "", cursor: null };

  /** @param {Search} search */
  async function load(search) {
    const { accounts, next_cursor } = await listAccounts(search.q, search.cursor, PAGE_SIZE);
    if (search !== shown) return;
    if (!search.cursor) fill(list);
    list.append(...accounts.map(accountItem));
    if (!list.firstChild) list.append(emptyList("No account matches", "Try part of a name."));
    more.hidden = !(search.cursor = next_cursor);
  }

  const start = () => load((shown = { q: input.value.trim().replace(/^@/, ""), cursor: null }));
  let timer = 0;
  function search() {
    clearTimeout(timer);
    fill(refusal);
    more.hidden = true;
    keepAddress(addressOf("/admin", { q: input.value.trim() }), signal);
    start().catch((error) => fill(refusal, sentenceOf(error)));
  }
  input.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(() => signal.aborted || search(), TYPING_MS);
  });

  await start();
  const form = onSubmit(h("form", { role: "search" }, input), search);
  return h("div", { class: "stack" }, form, refusal, list, more);
}
