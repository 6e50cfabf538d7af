/** @import { Tournament } from "../types.js" */
import { getTournaments } from "../api/tournaments.js";
import { withKey } from "../ui/api-key.js";
import { h, notice, setTitle } from "../ui/dom.js";
import { actionButton } from "../ui/fields.js";
import { emptyList } from "../ui/game-list.js";
import { counted } from "../ui/words.js";
import { formatName, stageName } from "./words.js";

/** @param {Tournament} tournament */
export const tournamentItem = (tournament) =>
  h(
    "li",
    {},
    h(
      "a",
      { class: "game-item tournament-item", href: `#/tournaments/${tournament.id}` },
      h("strong", {}, h("bdi", {}, tournament.name)),
      h("small", { class: "muted" }, formatName(tournament)),
      h(
        "small",
        {},
        `${stageName(tournament)} · ${counted(tournament.standings.length, "entrant")}`,
      ),
    ),
  );

export async function open() {
  setTitle("Tournaments");
  const [list, refusal] = [h("ul", { class: "games" }), notice()];
  const more = actionButton("Show more", refusal, extend);
  /** @type {string | null} */
  let cursor = null;
  async function extend() {
    const { tournaments, next_cursor } = await withKey(() => getTournaments(cursor));
    list.append(...tournaments.map(tournamentItem));
    more.hidden = !(cursor = next_cursor);
  }
  await extend();
  if (!list.firstChild)
    list.append(emptyList("No tournaments yet", "Hold a club night or a contest for bots."));
  const create = h("a", { class: "button primary", href: "#/tournaments/new" }, "New tournament");
  return h(
    "div",
    { class: "stack" },
    h("div", { class: "row spread" }, h("h1", {}, "Tournaments"), create),
    list,
    refusal,
    more,
  );
}
