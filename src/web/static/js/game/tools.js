/** @import { Step } from "../moves/tree.js" */
/** @import { LiveGame } from "./live-game.js" */
import { unreachable } from "../api/http.js";
import { pathTo } from "../moves/tree.js";
import { addressOf } from "../place.js";
import { keptImport, login, recall, tokenFor } from "../storage.js";
import { h, notice } from "../ui/dom.js";
import { attempt } from "../ui/fields.js";

/**
 * The way to the analysis board and, for those who may, to editing.
 * @param {LiveGame} live
 * @param {import("../types.js").Related | null} related
 */
export function gameTools(live, related) {
  const { id } = live.game;
  // The key may be the admin's, which only the server can tell.
  const asAccount = related?.importer === login()?.name ? login()?.token : undefined;
  const keeper =
    related?.import && (asAccount ?? keptImport(related.import)?.token ?? recall("key", ""));
  const annotator = () => keeper || (live.held[0] && tokenFor(live.game, live.held[0]));
  let shownPly = 0;
  const refusal = notice();
  /** @type {(label: string, edit: (editing: typeof import("./editing.js")) => void) => HTMLButtonElement} */
  function editButton(label, edit) {
    const button = h("button", {}, label);
    const open = () => import("./editing.js").catch(unreachable).then(edit);
    button.addEventListener("click", () => attempt(button, refusal, open));
    return button;
  }
  const analyse = h("a", { class: "button" }, "Analyse");
  const note = editButton("Annotate", ({ annotate }) =>
    annotate(live, shownPly, annotator() ?? ""),
  );
  const details = editButton("Edit details", ({ correct }) => correct(live, keeper ?? ""));
  const element = h("div", { class: "row tools" }, analyse, note, details, refusal);

  /** @type {(ply: number, aside: Step | null) => void} */
  function show(ply, aside) {
    const path = aside ? pathTo(aside) : [];
    shownPly = path[0]?.ply ?? ply;
    const moves = path.map(({ move }) => move);
    analyse.href =
      aside && moves.includes("--")
        ? addressOf("/analysis", { kind: live.game.kind, position: aside.position })
        : addressOf("/analysis", {
            game: id,
            ply: aside ? shownPly - 1 : ply,
            moves: moves.join(),
          });
    // A player gets no engine beside a game in play.
    element.hidden = !live.game.outcome && live.held.length > 0;
    note.hidden = !annotator();
    note.disabled = shownPly === 0;
    details.hidden = !keeper;
  }

  return { element, show };
}
