import { svg } from "./dom.js";

/** @param {string} letter As in FEN. */
export const pieceImage = (letter) =>
  `/static/pieces/${letter < "a" ? "w" : "b"}${letter.toUpperCase()}.svg`;

/**
 * A small picture of a board.
 * @param {string} kind
 * @param {string[]} rows From the top.
 */
export function thumbnail(kind, rows) {
  const size = rows.length;
  const isChess = kind === "chess";
  let pattern = "";
  const pieces = rows.flatMap((row, y) =>
    [...row].map((letter, x) => {
      if (isChess && (x + y) % 2) pattern += `M${x} ${y}h1v1h-1z`;
      if (letter === ".") return null;
      const place = { x, y, width: 1, height: 1 };
      return isChess
        ? svg("image", { href: pieceImage(letter), ...place })
        : svg("use", { href: `#icon-${letter}`, class: `icon ${letter}`, ...place });
    }),
  );
  const step = kind === "ultimate" ? 3 : 1;
  for (let at = step; !isChess && at < size; at += step) {
    pattern += `M${at} 0v${size}M0 ${at}h${size}`;
  }
  const frame = {
    class: `thumbnail ${kind}`,
    viewBox: `0 0 ${size} ${size}`,
    "aria-hidden": "true",
  };
  return svg("svg", frame, svg("path", { d: pattern }), ...pieces);
}
