/** @import { LogEntry } from "../types.js" */
import { getLog } from "../api/admin.js";
import { addressOf } from "../place.js";
import { h, notice } from "../ui/dom.js";
import { actionButton } from "../ui/fields.js";
import { emptyList } from "../ui/game-list.js";
import { accountName } from "../ui/names.js";
import { titled } from "../ui/words.js";

/** @param {LogEntry} entry */
function entryItem({ at, by, action, account, game, tournament, import: source }) {
  /** @type {(href: string, label: string) => Node} */
  const link = (href, label) =>
    /_(deleted|undone|erased)$/.test(action) ? h("span", {}, label) : h("a", { href }, label);
  const subjects = [
    account && link(addressOf("/admin", { q: account }), accountName(account)),
    game && link(`#/games/${game}`, `game ${game}`),
    tournament && link(`#/tournaments/${tournament}`, `tournament ${tournament}`),
    source && link(addressOf("/archive", { import: source }), `import ${source}`),
  ];
  const when = new Date(at).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  return h(
    "li",
    {},
    h(
      "p",
      {},
      h("strong", {}, titled(action)),
      ...subjects.flatMap((each) => (each ? [" ", each] : [])),
    ),
    h("small", { class: "muted" }, `${when} · by ${by ? accountName(by) : "the admin key"}`),
  );
}

export async function logPanel() {
  const [list, refusal] = [h("ul", { class: "card ledger", "aria-label": "Log" }), notice()];
  const more = actionButton("Show more", refusal, extend);
  /** @type {string | null} */
  let cursor = null;
  async function extend() {
    const { entries, next_cursor } = await getLog(cursor);
    list.append(...entries.map(entryItem));
    more.hidden = !(cursor = next_cursor);
  }
  await extend();
  if (!list.firstChild)
    list.append(emptyList("The log is empty", "What admins change appears here."));
  return h("div", { class: "stack" }, list, refusal, more);
}
