/** @import { Child } from "../ui/dom.js" */
import { fill, h, redraw, svg } from "../ui/dom.js";

/** @type {Record<string, string>} */
export const PIECES = { k: "king", q: "queen", r: "rook", b: "bishop", n: "knight", p: "pawn" };

/** Ultimate's small boards in reading order, each with its centre square and its name in words. */
export const SMALL_BOARDS = [
  ["nw", "b8", "north-west"],
  ["n", "e8", "north"],
  ["ne", "h8", "north-east"],
  ["w", "b5", "west"],
  ["c", "e5", "centre"],
  ["e", "h5", "east"],
  ["sw", "b2", "south-west"],
  ["s", "e2", "south"],
  ["se", "h2", "south-east"],
].map(([name, centre, words]) => ({ name, centre, words }));

/** @type {Record<string, [number, number]>} */
const STEPS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/**
 * @typedef {object} SceneFields
 * @property {import("../types.js").View} view
 * @property {boolean} playable Whether this browser may move now.
 * @property {string | null} pending A move that is on its way to the server.
 * @property {string | null} better The move that the engine would play here.
 * @property {boolean} flipped
 */

/**
 * @typedef {object} Plans Moves that are made on the board, and not sent yet.
 * @property {string | null} [proposed] The move that waits to be confirmed.
 * @property {string | null} [premove] The move that waits for its turn.
 * @property {string | null} [premover] The side that may premove while it cannot move.
 */

/** @typedef {SceneFields & Plans} Scene What a board shows. */

/** @typedef {{element: HTMLElement, squares: Squares, show: (scene: Scene) => void}} Board */

/**
 * @param {string[]} rows From the top.
 * @returns {Record<string, string>} What stands on each square.
 */
export const bySquare = (rows) =>
  Object.fromEntries(
    rows.flatMap((row, y) => [...row].map((letter, x) => [squareAt(x, y, rows.length), letter])),
  );

/** @type {(x: number, y: number, size: number) => string} */
const squareAt = (x, y, size) => String.fromCharCode(97 + x) + (size - y);

/** @param {EventTarget | null} target */
export const squareOf = (target) =>
  (target instanceof Element && target.closest("[data-square]")?.getAttribute("data-square")) ||
  null;

/** The labelled squares that every kind is drawn on, worked by pointer or keyboard. */
export class Squares {
  /** @type {Map<string, HTMLElement>} */
  cells = new Map();
  #flipped = false;

  /**
   * @param {string} kind
   * @param {number} size
   * @param {(square: string, event: Event) => void} onPick
   */
  constructor(kind, size, onPick) {
    this.size = size;
    this.grid = h("div", { class: "squares", role: "grid", "aria-label": "Board" });
    this.overlay = svg("svg", {
      class: "overlay",
      viewBox: `0 0 ${size} ${size}`,
      "aria-hidden": "true",
    });
    this.element = h("div", { class: `board ${kind}` }, this.grid, this.overlay);
    this.element.style.setProperty("--size", String(size));
    for (let index = 0; index < size * size; index++) {
      const square = squareAt(index % size, Math.floor(index / size), size);
      const place = { "data-square": square, "data-file": square[0], "data-rank": square.slice(1) };
      const isCentre = index === Math.floor(size / 2) * (size + 1);
      this.cells.set(square, h("div", { role: "gridcell", tabindex: isCentre ? 0 : -1, ...place }));
    }
    this.#layOut();

    // A click leaves the focus outside, where the arrow keys step through the moves.
    this.grid.addEventListener("mousedown", (event) => event.preventDefault());
    this.grid.addEventListener("click", (event) => {
      const square = squareOf(event.target);
      if (square) onPick(square, event);
    });
    this.grid.addEventListener("focusin", ({ target }) => {
      for (const cell of this.cells.values()) cell.tabIndex = cell === target ? 0 : -1;
    });
    this.grid.addEventListener("keydown", (event) => {
      const square = squareOf(event.target);
      if (!square || event.altKey || event.ctrlKey || event.metaKey) return;
      if (event.key === "Enter" || event.key === " ") onPick(square, event);
      else if (event.key in STEPS) this.#focusBeside(square, STEPS[event.key]);
      else return;
      event.preventDefault();
    });
  }

  #layOut() {
    const cells = [...this.cells.values()];
    if (this.#flipped) cells.reverse();
    const rows = Array.from({ length: this.size }, () =>
      h("div", { role: "row" }, ...cells.splice(0, this.size)),
    );
    fill(this.grid, ...rows);
  }

  /** @type {(square: string, step: [number, number]) => void} */
  #focusBeside(square, [right, down]) {
    const { x, y } = this.place(square);
    this.grid.children[y + down]?.querySelectorAll("div")[x + right]?.focus();
  }

  /** @param {boolean} flipped */
  turn(flipped) {
    if (flipped === this.#flipped) return;
    this.#flipped = flipped;
    this.#layOut();
  }

  /** @param {string} square Gives its column and row on the screen, from the top left. */
  place(square) {
    const [x, y] = [square.charCodeAt(0) - 97, this.size - Number(square.slice(1))];
    return this.#flipped ? { x: this.size - 1 - x, y: this.size - 1 - y } : { x, y };
  }

  /**
   * @param {string} square
   * @param {string} occupant In words.
   * @param {() => Child} picture Of the occupant.
   * @param {Record<string, string | false | null | undefined>} states Each class, with its words where it applies.
   */
  draw(square, occupant, picture, states) {
    const cell = /** @type {HTMLElement} */ (this.cells.get(square));
    const applying = Object.entries(states).filter(([, words]) => typeof words === "string");
    cell.className = applying.map(([name]) => name).join(" ");
    const label = [square, occupant, ...applying.map(([, words]) => words)];
    cell.ariaLabel = label.filter(Boolean).join(", ");
    redraw(cell, occupant, () => [picture()]);
  }

  /**
   * A line from the centre of one square to the centre of another.
   * @param {string} from
   * @param {string} to
   * @param {string} className
   */
  line(from, to, className) {
    const [start, end] = [this.place(from), this.place(to)];
    const d = `M${start.x + 0.5} ${start.y + 0.5}L${end.x + 0.5} ${end.y + 0.5}`;
    return svg("path", { class: className, d, pathLength: 1 });
  }

  /** @type {(from: string, to: string, className: string) => Node} */
  arrow(from, to, className) {
    const [start, end] = [this.place(from), this.place(to)];
    const length = Math.hypot(end.x - start.x, end.y - start.y);
    const degrees = (Math.atan2(end.y - start.y, end.x - start.x) * 180) / Math.PI;
    return svg("path", {
      class: className,
      d: `M.2-.09H${length - 0.4}v-.17l.42 .26l-.42 .26v-.17H.2z`,
      transform: `translate(${start.x + 0.5} ${start.y + 0.5}) rotate(${degrees})`,
    });
  }
}
