/** @import { Step } from "../moves/tree.js" */
/** @import { LiveGame } from "./live-game.js" */
import { unreachable } from "../api/http.js";
import { pathTo } from "../moves/tree.js";
import { addressOf } from "../place.js";
import { tokenFor } from "../storage.js";
import { h, notice } from "../ui/dom.js";
import { attempt } from "../ui/fields.js";
import { ownerToken } from "./owner.js";

/**
 * The way to the analysis board and, for those who may, to editing.
 * @param {LiveGame} live
 * @param {import("../types.js").Related | null} related
 */
export function gameTools(live, related) {
  const { id } = live.game;
  const owner = ownerToken(related);
  const annotator = () => owner || (live.held[0] && tokenFor(live.game, live.held[0]));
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
  const details = editButton("Edit details", ({ correct }) => correct(live, owner ?? ""));
  const element = h("div", { class: "row tools" }, analyse, note, details, refusal);

  /** @type {(ply: number, aside: Step | null, flipped: boolean) => void} */
  function show(ply, aside, flipped) {
    const path = aside ? pathTo(aside) : [];
    shownPly = ply;
    analyse.href = addressOf("/analysis", {
      game: id,
      ply: path[0] ? path[0].ply - 1 : ply,
      moves: path.map(({ move }) => move).join(),
      flip: flipped && live.game.kind === "chess" ? 1 : null,
    });
    // A player gets no engine beside a game in play.
    element.hidden = !live.game.outcome && live.held.length > 0;
    note.hidden = !annotator();
    note.disabled = shownPly === 0;
    details.hidden = !owner;
  }

  return { element, show };
}
