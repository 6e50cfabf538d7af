import { h, redraw } from "../ui/dom.js";
import { pieceImage } from "../ui/thumbnail.js";
import { counted, titled } from "../ui/words.js";
import { PIECES } from "./squares.js";

const PAWNS_WORTH = { q: 9, r: 5, b: 3, n: 3, p: 1 };

/** A chess side's extra pieces and its lead. It counts what stands on the board, not captures. */
export function material() {
  const element = h("span", { class: "material", role: "img", hidden: true });

  /** @type {(rows: string[], side: string) => void} */
  function show(rows, side) {
    /** @param {string} letter */
    const count = (letter) => rows.join("").split(letter).length - 1;
    const balances = Object.entries(PAWNS_WORTH).map(([black, worth]) => {
      const white = black.toUpperCase();
      const [own, other] = side === "white" ? [white, black] : [black, white];
      return { own, name: PIECES[black], worth, more: count(own) - count(other) };
    });
    const lead = balances.reduce((sum, { worth, more }) => sum + worth * more, 0);
    const extras = balances.filter(({ more }) => more > 0);
    const listed = extras.map(({ name, more }) => counted(more, name)).join(", ");
    element.hidden = extras.length === 0;
    element.ariaLabel = element.title =
      `${titled(side)} has ${listed} more` + (lead > 0 ? `, and is ${lead} ahead` : "");
    redraw(element, [extras, lead], () => [
      ...extras.map(({ own, more }) =>
        h("small", {}, h("img", { src: pieceImage(own), alt: "" }), more > 1 && `×${more}`),
      ),
      lead > 0 && h("b", {}, `+${lead}`),
    ]);
  }

  return { element, show };
}
