/** @import { Board, Scene } from "./squares.js" */
import { ask, buttons } from "../ui/dialog.js";
import { h, redraw } from "../ui/dom.js";
import { pieceImage } from "../ui/thumbnail.js";
import { titled } from "../ui/words.js";
import { enableDragging } from "./drag.js";
import { mayReach } from "./reach.js";
import { bySquare, PIECES, Squares } from "./squares.js";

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
 * The pieces, with a legal move that awaits confirming or the server's answer already made.
 * @param {Scene} scene
 */
function piecesOf({ view, pending, proposed }) {
  const pieces = bySquare(view.board);
  const move = pending ?? proposed;
  const [from, to] = endsOf(move);
  if (move && view.legal_moves.includes(move) && sideOf(pieces[to]) !== view.turn) {
    const promoted = view.turn === "white" ? move[4]?.toUpperCase() : move[4];
    [pieces[from], pieces[to]] = [".", promoted ?? pieces[from]];
  }
  return pieces;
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
 * @param {(move: string | null) => void} [onPlan] Gets a premove, or null when a plan is cancelled.
 * @returns {Board}
 */
export function chessBoard(onMove, onPlan) {
  /** @type {Scene} */
  let scene;
  /** @type {string | null} */
  let selected = null;
  /** @type {Record<string, string>} */
  let pieces = {};
  let isDropping = false;
  /** Whether the promotion that is being chosen is a premove's. */
  let isChoosingAhead = false;
  const squares = new Squares("chess", 8, pick);

  const planned = () => endsOf(scene.premove ?? scene.proposed);
  /** @param {string} square */
  const isMovable = (square) =>
    scene.playable && !scene.proposed && sideOf(pieces[square]) === scene.view.turn;
  /** @param {string} square */
  const isPremovable = (square) => !scene.playable && sideOf(pieces[square]) === scene.premover;
  /** @param {string} square */
  const canLift = (square) => isMovable(square) || isPremovable(square);
  /** @param {string} square */
  const isTarget = (square) =>
    scene.playable &&
    scene.view.legal_moves.some((move) => move.startsWith(`${selected}${square}`));
  /** @type {(from: string | null, to: string) => boolean} */
  const isInReach = (from, to) =>
    !scene.playable && from !== null && mayReach(pieces, scene.view.position, from, to);

  /** @param {string | null} square */
  function select(square) {
    if (planned()[0]) onPlan?.(null);
    selected = square;
    draw();
  }

  /** @param {string} square */
  function pick(square) {
    if (planned()[0]) select(canLift(square) && !planned().includes(square) ? square : null);
    else if (square === selected) select(null);
    else if (canLift(square) && !isTarget(square) && !isInReach(selected, square)) select(square);
    else if (selected) move(selected, square);
  }

  /** @type {(from: string, to: string) => Promise<void>} */
  async function move(from, to) {
    const { position, legal_moves } = scene.view;
    select(null);
    if (!scene.playable) return premove(from, to);
    if (!legal_moves.includes(`${from}${to}q`)) return onMove(from + to);
    const piece = await choosePromotion(pieces[from]);
    if (piece && scene.view.position === position) onMove(from + to + piece);
  }

  /** @type {(from: string, to: string) => Promise<void>} */
  async function premove(from, to) {
    if (!isInReach(from, to)) return;
    if (!/p[18]/i.test(pieces[from] + to[1])) return onPlan?.(from + to);
    isChoosingAhead = true;
    const piece = await choosePromotion(pieces[from]);
    isChoosingAhead = false;
    if (piece) onPlan?.(from + to + piece);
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
          planned: planned().includes(square) && (scene.premove ? "premove" : "to be confirmed"),
          checked: letter === checkedKing && "in check",
          selected: square === selected && "selected",
          target: isTarget(square) && "legal move",
          reachable: isInReach(selected, square) && "possible premove",
          movable: isMovable(square) && "",
          premovable: isPremovable(square) && "",
        },
      );
    }
    const [from, to] = endsOf(scene.premove ?? better);
    const look = scene.premove ? "premove" : "arrow";
    redraw(squares.overlay, [from, to, look, flipped], () => [
      from && squares.arrow(from, to, look),
    ]);
  }

  enableDragging(
    squares,
    (from) => select(canLift(from) ? from : null),
    (from, to) => {
      if (to === from) return;
      if (!to || !canLift(from)) return select(null);
      isDropping = true;
      move(from, to);
      isDropping = false;
    },
  );
  squares.grid.addEventListener("keydown", ({ key }) => key === "Escape" && select(null));
  squares.grid.addEventListener("contextmenu", (event) => {
    if (!planned()[0]) return;
    event.preventDefault();
    select(null);
  });

  return {
    element: squares.element,
    squares,
    show(next) {
      const before = pieces;
      const isSameTurn = next.playable && next.view.position === scene?.view.position;
      // A piece that is picked up for a premove stays in the hand while the opponent moves.
      const staysInHand =
        next.premover && scene?.premover && !scene.playable && next.view.ply >= scene.view.ply;
      const staysChoosing = isChoosingAhead && next.premover && next.view.ply >= scene.view.ply;
      if (!isSameTurn && !staysChoosing)
        document.querySelector(".promotion")?.closest("dialog")?.close();
      scene = next;
      pieces = piecesOf(scene);
      if (selected && !((isSameTurn || staysInHand) && canLift(selected))) selected = null;
      squares.turn(scene.flipped);
      draw();
      if (!isDropping) slide(squares, before, pieces);
    },
  };
}
