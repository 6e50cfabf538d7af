/** @import { Import } from "../types.js" */
import { sentenceOf } from "../api/http.js";
import { accountImports, countGames, undoImport } from "../api/imports.js";
import { addressOf } from "../place.js";
import { untilSignOut } from "../session.js";
import { keptImports, login } from "../storage.js";
import { formDialog } from "../ui/dialog.js";
import { fill, h, notice } from "../ui/dom.js";
import { accountName } from "../ui/names.js";
import { counted } from "../ui/words.js";

/** @param {number} kept */
function undone(kept) {
  if (kept === 0) return "The import is undone.";
  const [verb, them] = kept === 1 ? ["was", "it"] : ["were", "them"];
  return `The import is undone. ${counted(kept, "game")} ${verb} kept, because someone else has imported ${them} too.`;
}

/** @returns {Promise<Import[]>} Only the server knows their counts, which another owner's undo can raise. */
const guestImports = () =>
  Promise.all(
    keptImports().map(async ({ id, label }) => ({
      id,
      label,
      games: await countGames(id).catch(() => undefined),
    })),
  );

/**
 * The account's imports and this browser's, each with its Undo.
 * @param {(sentence: string) => void} onUndone
 */
export function earlierImports(onUndone) {
  const element = h("section", { class: "stack" });
  let latest = 0;

  /** @param {Import} earlier */
  async function confirmUndo({ id, label }) {
    const games = await countGames(id).catch(() => null);
    const which = games === null ? "the games" : counted(games, "game");
    const warning = `This deletes ${which} from ${label}, with any edits and reviews. A game that someone else has imported too is kept.`;
    formDialog("Undo this import?", "Delete the games", [h("p", {}, warning)], async () => {
      onUndone(undone(await undoImport(id)));
      await refresh();
    });
  }

  /** @param {Import} earlier */
  function item(earlier) {
    const { id, label, games, account } = earlier;
    const undo = h("button", { "aria-label": `Undo ${label}` }, "Undo");
    undo.addEventListener("click", async () => {
      undo.disabled = true;
      await confirmUndo(earlier);
      undo.disabled = false;
    });
    return h(
      "li",
      { class: "row" },
      h("a", { href: addressOf("/archive", { import: id }) }, h("bdi", {}, label)),
      games !== undefined && h("span", { class: "muted" }, counted(games, "game")),
      login()?.admin &&
        account !== undefined &&
        h("span", { class: "muted" }, `by ${account ? accountName(account) : "a guest"}`),
      undo,
    );
  }

  /** @type {(title: string, imports: Import[]) => Node[]} */
  const group = (title, imports) =>
    imports.length === 0
      ? []
      : [h("h2", {}, title), h("ul", { class: "card stack imports" }, ...imports.map(item))];

  async function refresh() {
    const [turn, signal] = [++latest, untilSignOut()];
    const own = await accountImports().then(
      (imports) => group(login()?.admin ? "Everyone's imports" : "Your account's imports", imports),
      (error) => [notice(`Your account's imports did not load. ${sentenceOf(error)}`)],
    );
    const guests = group("Imported in this browser", await guestImports());
    if (turn === latest && !signal.aborted) fill(element, ...own, ...guests);
  }

  return { element, refresh };
}
