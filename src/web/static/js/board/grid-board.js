/** @import { View } from "../types.js" */
/** @import { Board, Scene } from "./squares.js" */
import { h, icon, redraw } from "../ui/dom.js";
import { bySquare, SMALL_BOARDS, Squares } from "./squares.js";

// On squares narrower than a fingertip, the first tap only aims.
const FINGERTIP_PX = 28;

/** @param {string} square */
const smallBoardOf = (square) =>
  Math.floor((9 - Number(square[1])) / 3) * 3 + Math.floor((square.charCodeAt(0) - 97) / 3);

/**
 * @param {View} view
 * @returns {string[]} The squares that the winning line runs through, in order.
 */
function winningSquares({ details: { winning_line, winning_boards } }) {
  const boards = SMALL_BOARDS.filter(({ name }) => winning_boards?.includes(name));
  const squares = winning_line ?? boards.map(({ centre }) => centre);
  return squares.toSorted((one, other) => one.localeCompare(other, "en", { numeric: true }));
}

/**
 * Tic-tac-toe of any size, and Ultimate.
 * @param {View} first
 * @param {(move: string) => void} onMove Also gets illegal tries, for the server to explain.
 * @returns {Board}
 */
export function gridBoard({ kind, board }, onMove) {
  /** @type {Scene} */
  let scene;
  /** @type {string | null} */
  let aimed = null;
  let isTouch = false;
  const squares = new Squares(kind, board.length, pick);
  const regions = kind === "ultimate" ? SMALL_BOARDS.map(() => h("div")) : [];
  const hint = h("p", { class: "hint", "aria-hidden": "true" });
  squares.grid.after(h("div", { class: "regions" }, ...regions), hint);
  squares.grid.addEventListener(
    "pointerdown",
    (event) => (isTouch = event.pointerType === "touch"),
  );

  /** @type {(square: string, event: Event) => void} */
  function pick(square, { type }) {
    if (!scene.playable) return;
    const isFiddly =
      type === "click" && isTouch && squares.grid.clientWidth / squares.size < FINGERTIP_PX;
    aimed = isFiddly && aimed !== square && scene.view.legal_moves.includes(square) ? square : null;
    if (aimed) draw();
    else onMove(square);
  }

  function draw() {
    const { view, playable, pending, proposed, better } = scene;
    const legal = new Set(view.legal_moves);
    const line = winningSquares(view);
    const owners = view.details.boards?.join("") ?? "";
    squares.element.dataset.turn = view.turn ?? "";
    for (const [square, letter] of Object.entries(bySquare(view.board))) {
      const mark =
        square === (pending ?? proposed) && legal.has(square) ? (view.turn ?? letter) : letter;
      const owner = owners[smallBoardOf(square)] ?? ".";
      squares.draw(
        square,
        mark === "." ? "empty" : mark.toUpperCase(),
        () => mark !== "." && icon(mark),
        {
          last: square === view.last_move?.move && "last move",
          unsent: square === pending && "not yet sent",
          planned: square === proposed && "to be confirmed",
          winning: view.details.winning_line?.includes(square) && "winning line",
          closed:
            owner !== "." &&
            (owner === "d" ? "drawn board" : `board won by ${owner.toUpperCase()}`),
          target: playable && legal.has(square) && "legal move",
          selected: square === aimed && "tap again to play",
          better: square === better && "better move",
        },
      );
    }
    hint.textContent = aimed && `Tap again to play ${aimed}`;
    hint.classList.toggle("low", Number(aimed?.slice(1)) > squares.size / 2);
    const playableBoards = new Set(view.legal_moves.map(smallBoardOf));
    regions.forEach((region, index) => {
      const owner = owners[index];
      region.className =
        owner !== "." ? `won ${owner}` : playableBoards.has(index) ? "playable" : "";
      redraw(region, owner, () => [owner !== "." && icon(owner)]);
    });
    redraw(squares.overlay, line, () => [
      line.length > 0 && squares.line(line[0], line[line.length - 1], "strike"),
    ]);
  }

  return {
    element: squares.element,
    squares,
    show(next) {
      if (!next.playable || next.view.position !== scene?.view.position) aimed = null;
      scene = next;
      draw();
    },
  };
}
