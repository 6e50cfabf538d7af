/** @import { Account, Rating, Visit } from "../types.js" */
import { getLeaders } from "../api/lobby.js";
import { withKey } from "../ui/api-key.js";
import { h, notice, setTitle } from "../ui/dom.js";
import { attempt, onSubmit, valuesOf } from "../ui/fields.js";
import { emptyList } from "../ui/game-list.js";
import { accountName } from "../ui/names.js";
import { ratingName } from "../ui/words.js";
import { chosenKind, kindTabs } from "./kinds.js";

/** @type {(leader: Account & Rating, rank: number) => Node} */
const row = (leader, rank) =>
  h(
    "tr",
    {},
    h(
      "th",
      { scope: "row" },
      h("span", { class: "rank muted" }, String(rank)),
      h("a", { href: `#/players/${leader.name}` }, accountName(leader.name, leader.display_name)),
      leader.bot && h("span", { class: "badge" }, "Bot"),
      leader.online && h("span", { class: "badge new" }, "Online"),
    ),
    h("td", {}, ratingName(leader)),
    h("td", {}, leader.games.toLocaleString("en")),
  );

/** @param {Visit} visit */
export async function open({ query }) {
  setTitle("Players");
  const kind = chosenKind(query);
  const heads = ["Player", "Rating", "Games"].map((name) => h("th", { scope: "col" }, name));
  const table = h("table", { class: "figures ranking" }, h("tr", {}, ...heads));
  const [refusal, more] = [notice(), h("button", {}, "Show more")];
  /** @type {string | null} */
  let cursor = null;
  async function extend() {
    const { accounts, next_cursor } = await withKey(() => getLeaders(kind, cursor));
    for (const leader of accounts) table.append(row(leader, table.childElementCount));
    more.hidden = !(cursor = next_cursor);
  }
  await extend();
  more.addEventListener("click", () => attempt(more, refusal, extend));
  const name = h("input", {
    name: "name",
    required: true,
    pattern: "\\s*@?[\\w\\-]+\\s*",
    "aria-label": "An account's name",
    placeholder: "An account's name",
    autocapitalize: "off",
  });
  const finder = h("form", { class: "joined" }, name, h("button", {}, "Find"));
  onSubmit(finder, () => (location.hash = `/players/${valuesOf(finder).name.replace("@", "")}`));
  return h(
    "div",
    { class: "narrow stack" },
    h("h1", {}, "Players"),
    finder,
    kindTabs("/players", kind),
    table.childElementCount > 1
      ? h(
          "div",
          { class: "card stack" },
          table,
          h(
            "small",
            { class: "muted" },
            "A rating with a question mark rests on few recent games.",
          ),
        )
      : h(
          "ul",
          {},
          emptyList(
            "Nobody is rated yet",
            "Sign in, and play a rated game against another account.",
          ),
        ),
    refusal,
    more,
  );
}
