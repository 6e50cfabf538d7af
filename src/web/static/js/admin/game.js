/** @import { Game } from "../types.js" */
import { remove } from "../api/admin.js";
import { json } from "../api/http.js";
import { keyed } from "../api/routes.js";
import { formDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { accountName } from "../ui/names.js";

/**
 * For an admin: who made a game, and the way to delete it.
 * @param {Game} game
 */
export async function gameAdministration({ id }) {
  const { creator, importer, import: source } = await json(`/games/${id}/related`, keyed());
  const maker = importer ?? creator;
  const effect =
    "Its moves, notes and review are removed for everyone. Ratings and a tournament's standings stay as they are. It cannot be undone.";
  async function deleteGame() {
    await remove(`/games/${id}`);
    location.replace("#/archive");
  }
  const onclick = () =>
    formDialog("Delete this game?", "Delete", [h("p", {}, effect)], deleteGame, true);
  return h(
    "div",
    { class: "row spread" },
    h(
      "p",
      { class: "muted" },
      source ? "Imported " : "Made ",
      ...(maker
        ? ["by ", h("a", { href: `#/players/${maker}` }, accountName(maker))]
        : ["with no account on record"]),
    ),
    h("button", { onclick }, "Delete this game"),
  );
}
