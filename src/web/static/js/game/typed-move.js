/** @import { LiveGame } from "./live-game.js" */
import { h } from "../ui/dom.js";
import { onSubmit } from "../ui/fields.js";

/** @param {{kind: string}} game */
export const moveInput = ({ kind }) =>
  h("input", {
    required: true,
    "aria-label": "Type a move",
    placeholder: `Type a move: ${kind === "chess" ? "Nf3" : "b2"}`,
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
  });

/**
 * A move in writing, which in chess can also carry a draw claim.
 * @param {LiveGame} live
 */
export function typedMoveForm(live) {
  const isChess = live.game.kind === "chess";
  const input = moveInput(live.game);
  const claim = h(
    "button",
    { title: "Claim a draw by repetition or fifty moves with this move" },
    "Play and claim",
  );
  const element = h("form", { class: "joined" }, input, h("button", {}, "Play"), claim);

  onSubmit(element, async ({ submitter }) => {
    const { game, held } = live;
    const side = held.find((each) => each === game.turn) ?? held[0];
    const sent = input.value;
    const isTaken = await live.act(side, submitter === claim ? "draw/claim" : "moves", sent.trim());
    if (input.value !== sent) return;
    if (isTaken) input.value = "";
    else input.select();
  });

  function show() {
    const { game, held } = live;
    element.hidden = !game.turn || held.length === 0;
    // A third occurrence takes at least eight plies without a capture or a pawn move.
    claim.hidden = !isChess || Number(game.position.split(" ")[4]) < 7;
  }

  return { element, show };
}
