// Arrows and marked squares. They are kept in the move's comment, as PGN's `[%cal Ge2e4]` and
// `[%csl Rd5]`, so they are saved with the game and other programs show them too.

/** @import { Squares } from "../board/squares.js" */
/** @import { Study } from "./study.js" */
import { squareOf } from "../board/squares.js";
import { announce, h, redraw, svg } from "../ui/dom.js";
import { select } from "../ui/fields.js";
import { titled } from "../ui/words.js";

/** @type {Record<string, string>} */
const COLOURS = { G: "green", R: "red", B: "blue", Y: "yellow" };
const COMMAND = /\s*\[%c[as]l\s+([^\]]*)\]/g;
const MARK = /^([A-Z])([a-z]\d+)([a-z]\d+)?$/;

/** @param {string | null} comment Gives marks such as `Ge2e4`. */
const marksIn = (comment) =>
  [...(comment ?? "").matchAll(COMMAND)]
    .flatMap(([, list]) => list.split(/[\s,]+/))
    .filter((mark) => MARK.test(mark));

/** @param {string} mark */
function partsOf(mark) {
  const [, colour, from, to] = MARK.exec(mark) ?? [];
  return { colour: COLOURS[colour] ?? COLOURS.G, from, to: to === from ? undefined : to };
}

/** @type {(comment: string | null, marks: string[]) => string | null} */
function withMarks(comment, marks) {
  const arrows = marks.filter((mark) => partsOf(mark).to);
  const rings = marks.filter((mark) => !arrows.includes(mark));
  const rest = comment?.replace(COMMAND, "").trim();
  const parts = [rest, rings[0] && `[%csl ${rings}]`, arrows[0] && `[%cal ${arrows}]`];
  return parts.filter(Boolean).join(" ") || null;
}

/** @param {string} mark */
function inWords(mark) {
  const { colour, from, to } = partsOf(mark);
  return to ? `${colour} arrow from ${from} to ${to}` : `${colour} ring on ${from}`;
}

/**
 * Lets the board be drawn on: with the right mouse button, or with anything while Draw is pressed.
 * @param {Squares} squares
 * @param {Study} study
 * @param {() => void} onChange
 */
export function markTools(squares, study, onChange) {
  const { element: board, size, cells } = squares;
  const layer = svg("svg", { class: "drawing", viewBox: `0 0 ${size} ${size}`, role: "img" });
  const toggle = h("button", { "aria-pressed": "false" }, "Draw");
  const colours = Object.entries(COLOURS).map(([letter, name]) => [letter, titled(name)]);
  const colour = select("colour", colours, "G");
  const clear = h("button", { onclick: () => keep([], "Marks cleared.") }, "Clear marks");
  /** @type {string | null} The mark that is being drawn. */
  let draft = null;
  const isDrawing = () => toggle.ariaPressed === "true";
  colour.ariaLabel = "Colour of new marks";
  board.append(layer);

  /** @type {(marks: string[], news: string) => void} */
  function keep(marks, news) {
    study.current.comment = withMarks(study.current.comment, marks);
    study.revision++;
    announce(news);
    onChange();
  }

  /** Drawing a mark again removes it, or gives it the new colour. */
  function finish() {
    const mark = draft;
    draft = null;
    if (!mark) return show();
    const marks = marksIn(study.current.comment);
    const others = marks.filter((each) => each.slice(1) !== mark.slice(1));
    if (marks.includes(mark)) keep(others, `Removed the ${inWords(mark)}.`);
    else keep([...others, mark], `Drew a ${inWords(mark)}.`);
  }

  /** @type {(from: string, to: string | null, keys: MouseEvent | KeyboardEvent) => void} */
  function sketch(from, to, { shiftKey, ctrlKey, altKey }) {
    const letter = shiftKey || ctrlKey ? "R" : altKey ? "B" : colour.value;
    draft = to && letter + from + (to === from ? "" : to);
    show();
  }

  /** @param {PointerEvent} down */
  function onPointerDown(down) {
    const from = squareOf(down.target);
    if (!from || !down.isPrimary || !(down.button === 2 || isDrawing())) return;
    down.stopPropagation();
    const gesture = new AbortController();
    /** @param {PointerEvent} event */
    const follow = (event) => {
      const isCancelled = event.type === "pointercancel";
      const under = isCancelled ? null : document.elementFromPoint(event.clientX, event.clientY);
      sketch(from, squareOf(under), down);
      if (event.type === "pointermove") return;
      gesture.abort();
      finish();
    };
    for (const type of /** @type {const} */ (["pointermove", "pointerup", "pointercancel"]))
      addEventListener(type, follow, { signal: gesture.signal });
    sketch(from, from, down);
  }

  /** @param {KeyboardEvent} event The first Enter starts a mark, and the second ends it. */
  function onKey(event) {
    const square = squareOf(event.target);
    if (!square || !isDrawing() || !["Enter", " ", "Escape"].includes(event.key)) return;
    event.stopPropagation();
    event.preventDefault();
    const from = draft && partsOf(draft).from;
    sketch(from ?? square, event.key === "Escape" ? null : square, event);
    if (from) finish();
  }

  board.addEventListener("pointerdown", onPointerDown, { capture: true });
  board.addEventListener("keydown", onKey, { capture: true });
  board.addEventListener("click", (event) => isDrawing() && event.stopPropagation(), true);
  board.addEventListener("contextmenu", (event) => event.preventDefault());
  toggle.addEventListener("click", () => {
    toggle.ariaPressed = String(board.classList.toggle("drawn-on"));
    draft = null;
    show();
  });

  /** @param {string} mark */
  function shapeOf(mark) {
    const { colour, from, to } = partsOf(mark);
    if (to) return squares.arrow(from, to, colour);
    const { x, y } = squares.place(from);
    return svg("circle", { class: colour, cx: x + 0.5, cy: y + 0.5, r: 0.44 });
  }

  function show() {
    const marks = marksIn(study.current.comment).filter((mark) => {
      const { from, to = from } = partsOf(mark);
      return cells.has(from) && cells.has(to);
    });
    const all = draft ? [...marks, draft] : marks;
    redraw(layer, [all, squares.place("a1")], () => all.map(shapeOf));
    layer.ariaLabel = marks.map(inWords).join(", ") || "No marks";
    clear.disabled = marks.length === 0;
  }

  return { element: h("div", { class: "row mark-tools" }, toggle, colour, clear), show };
}
