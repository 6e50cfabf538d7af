/** @import { Board, Scene } from "./squares.js" */
import { ask, buttons } from "../ui/dialog.js";
import { h, redraw, svg } from "../ui/dom.js";
import { pieceImage } from "../ui/thumbnail.js";
import { titled } from "../ui/words.js";
import { enableDragging } from "./drag.js";
import { bySquare, Squares } from "./squares.js";

/** @type {Record<string, string>} */
export const PIECES = { k: "king", q: "queen", r: "rook", b: "bishop", n: "knight", p: "pawn" };

/** @param {string} letter */
const sideOf = (letter) => (letter === "." ? "empty" : letter < "a" ? "white" : "black");

/** @param {string | null | undefined} move */
const endsOf = (move) => (move ? [move.slice(0, 2), move.slice(2, 4)] : []);

/** @param {string} pawn */
function choosePromotion(pawn) {
  const choices = [..."qrbn"].map((letter) => {
    const src = pieceImage(pawn === "P" ? letter.toUpperCase() : letter);
    return h("button", { value: letter }, h("img", { src, alt: "" }), titled(PIECES[letter]));
  });
  return ask("Promote to", h("div", { class: "promotion" }, ...choices), buttons("Cancel"));
}

/**
 * The pieces, with a legal move that awaits the server's answer already made.
 * @param {Scene} scene
 */
function piecesOf({ view, pending }) {
  const pieces = bySquare(view.board);
  const [from, to] = endsOf(pending);
  if (pending && view.legal_moves.includes(pending) && sideOf(pieces[to]) !== view.turn) {
    [pieces[from], pieces[to]] = [".", pieces[from]];
  }
  return pieces;
}

/** @type {(squares: Squares, from: string, to: string) => Node} */
function arrow(squares, from, to) {
  const [start, end] = [squares.place(from), squares.place(to)];
  const length = Math.hypot(end.x - start.x, end.y - start.y);
  const degrees = (Math.atan2(end.y - start.y, end.x - start.x) * 180) / Math.PI;
  return svg("path", {
    class: "arrow",
    d: `M.2-.09H${length - 0.4}v-.17l.42 .26l-.42 .26v-.17H.2z`,
    transform: `translate(${start.x + 0.5} ${start.y + 0.5}) rotate(${degrees})`,
  });
}

/**
 * Slides each piece that has arrived from a square that its like has left.
 * @param {Squares} squares
 * @param {Record<string, string>} before
 * @param {Record<string, string>} after
 */
function slide(squares, before, after) {
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
  const changed = Object.keys(after).filter((square) => before[square] !== after[square]);
  // Castling changes four squares; more than that is a jump through the game.
  for (const to of changed.length > 4 ? [] : changed) {
    const from = changed.find((square) => before[square] === after[to]);
    if (!from) continue;
    const [start, end] = [squares.place(from), squares.place(to)];
    const translate = [`${(start.x - end.x) * 100}% ${(start.y - end.y) * 100}%`, "0 0"];
    const piece = squares.cells.get(to)?.firstElementChild;
    piece?.animate({ translate, zIndex: [3, 3] }, { duration: 170, easing: "ease-out" });
  }
}

/**
 * @param {(move: string) => void} onMove Also gets illegal tries, for the server to explain.
 * @returns {Board}
 */
export function chessBoard(onMove) {
  /** @type {Scene} */
  let scene;
  /** @type {string | null} */
  let selected = null;
  /** @type {Record<string, string>} */
  let pieces = {};
  let isDropping = false;
  const squares = new Squares("chess", 8, pick);

  /** @param {string} square */
  const isMovable = (square) => scene.playable && sideOf(pieces[square]) === scene.view.turn;
  /** @param {string} square */
  const isTarget = (square) =>
    scene.view.legal_moves.some((move) => move.startsWith(`${selected}${square}`));

  /** @param {string | null} square */
  function select(square) {
    selected = square;
    draw();
  }

  /** @param {string} square */
  function pick(square) {
    if (square === selected) select(null);
    else if (isMovable(square) && !isTarget(square)) select(square);
    else if (selected) move(selected, square);
  }

  /** @type {(from: string, to: string) => Promise<void>} */
  async function move(from, to) {
    const { position, legal_moves } = scene.view;
    select(null);
    if (!legal_moves.includes(`${from}${to}q`)) return onMove(from + to);
    const piece = await choosePromotion(pieces[from]);
    if (piece && scene.view.position === position) onMove(from + to + piece);
  }

  function draw() {
    const { view, better, flipped } = scene;
    const lastMove = endsOf(view.last_move?.move);
    const checkedKing = view.details.check && (view.position.includes(" w ") ? "K" : "k");
    for (const [square, letter] of Object.entries(pieces)) {
      const isEmpty = letter === ".";
      const occupant = isEmpty ? "empty" : `${sideOf(letter)} ${PIECES[letter.toLowerCase()]}`;
      squares.draw(
        square,
        occupant,
        () => !isEmpty && h("img", { src: pieceImage(letter), alt: "" }),
        {
          last: lastMove.includes(square) && "last move",
          unsent: square === endsOf(scene.pending)[1] && "not yet sent",
          checked: letter === checkedKing && "in check",
          selected: square === selected && "selected",
          target: isTarget(square) && "legal move",
          movable: isMovable(square) && "",
        },
      );
    }
    const [from, to] = endsOf(better);
    redraw(squares.overlay, [better, flipped], () => [from && arrow(squares, from, to)]);
  }

  enableDragging(squares, select, (from, to) => {
    if (to === from) return;
    if (!to || !isMovable(from)) return select(null);
    isDropping = true;
    move(from, to);
    isDropping = false;
  });
  squares.grid.addEventListener("keydown", ({ key }) => key === "Escape" && select(null));

  return {
    element: squares.element,
    show(next) {
      if (!next.playable || next.view.position !== scene?.view.position) {
        selected = null;
        document.querySelector(".promotion")?.closest("dialog")?.close();
      }
      const before = pieces;
      scene = next;
      pieces = piecesOf(scene);
      squares.turn(scene.flipped);
      draw();
      if (!isDropping) slide(squares, before, pieces);
    },
  };
}
