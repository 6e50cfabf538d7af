/** @import { Squares } from "./squares.js" */
import { squareOf } from "./squares.js";

// Below this, the hand only shook during a click.
const THRESHOLD_PX = 6;

/**
 * Lets the piece on any square of class `movable` or `premovable` be dragged.
 * @param {Squares} squares
 * @param {(from: string) => void} onLift
 * @param {(from: string, to: string | null) => void} onDrop `to` is null off the board.
 */
export function enableDragging({ grid, cells }, onLift, onDrop) {
  grid.addEventListener("pointerdown", (down) => {
    const from = squareOf(down.target);
    const cell = cells.get(from ?? "");
    const piece = cell?.querySelector("img");
    if (!from || !piece || !cell?.matches(".movable, .premovable")) return;
    if (down.button !== 0 || !down.isPrimary) return;
    const gesture = new AbortController();
    let isLifted = false;

    /** @param {PointerEvent} event */
    const follow = ({ clientX, clientY }) => {
      if (!isLifted) {
        if (Math.hypot(clientX - down.clientX, clientY - down.clientY) < THRESHOLD_PX) return;
        isLifted = true;
        // With the pointer captured, the click that ends the drag lands on no square.
        grid.setPointerCapture(down.pointerId);
        piece.classList.add("lifted");
        onLift(from);
      }
      const { x, y, width } = cell.getBoundingClientRect();
      piece.style.translate = `${clientX - x - width / 2}px ${clientY - y - width / 2}px`;
    };

    /** @param {PointerEvent} event */
    const release = ({ type, clientX, clientY }) => {
      gesture.abort();
      if (!isLifted) return;
      piece.classList.remove("lifted");
      piece.style.translate = "";
      const under = type === "pointerup" ? document.elementFromPoint(clientX, clientY) : null;
      onDrop(from, squareOf(under));
    };

    addEventListener("pointermove", follow, { signal: gesture.signal });
    addEventListener("pointerup", release, { signal: gesture.signal });
    addEventListener("pointercancel", release, { signal: gesture.signal });
  });
}
