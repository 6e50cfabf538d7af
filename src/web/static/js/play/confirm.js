/** @import { Game } from "../types.js" */
import { PIECES } from "../board/squares.js";
import { recall } from "../storage.js";
import { announce, h, ignoreEarlyTaps, write } from "../ui/dom.js";

const SLOW_GAME_MS = 600_000;
const SLOW_MOVE_MS = 60_000;

/** @param {Game} game */
export const isSlow = ({ clock }) =>
  !clock || (clock.initial_ms ?? 0) >= SLOW_GAME_MS || (clock.per_move_ms ?? 0) >= SLOW_MOVE_MS;

/** @param {Game} game */
export const wantsConfirmation = (game) => isSlow(game) && recall("confirm", false);

/** @param {string} move Gives `b2`, `e2 to e4` or `a7 to a8, queen`. */
export const moveInWords = (move) =>
  move.replace(/(\d)([a-h]\d)([qrbn])?/, (_, rank, to, piece) =>
    [`${rank} to ${to}`, PIECES[piece]].filter(Boolean).join(", "),
  );

/**
 * The question that stands between a move on the board and the server.
 * @param {(isConfirmed: boolean) => void} onAnswer
 */
export function confirmation(onAnswer) {
  const question = h("strong");
  const yes = h("button", { class: "primary", onclick: () => onAnswer(true) }, "Confirm");
  const no = h("button", { onclick: () => onAnswer(false) }, "Cancel");
  const element = h(
    "div",
    { class: "offer", role: "group", "aria-label": "Confirm your move", hidden: true },
    question,
    h("div", { class: "row" }, yes, no),
  );
  element.addEventListener("keydown", ({ key }) => key === "Escape" && onAnswer(false));
  /** @type {HTMLElement | null} The square that the keyboard's move was made on. */
  let square = null;
  /** @type {string | null} */
  let shown = null;

  /** @param {string | null} move */
  function show(move) {
    if (move === shown) return;
    shown = move;
    const focused = document.activeElement;
    if (!move && element.contains(focused)) square?.focus({ preventScroll: true });
    element.hidden = !move;
    // The opponent's offer may take this question's place, under the second tap of a double tap.
    if (!move) return element.parentElement && ignoreEarlyTaps(element.parentElement);
    write(question, `Play ${moveInWords(move)}?`);
    announce(question.textContent ?? "");
    square = focused instanceof HTMLElement && focused.role === "gridcell" ? focused : null;
    if (square) yes.focus({ preventScroll: true });
  }

  return { element, show };
}
