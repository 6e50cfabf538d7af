/** @import { LiveGame } from "./live-game.js" */
import { commandsOf, GLYPHS, isOfMove, proseOf } from "../moves/symbols.js";
import { numberOf } from "../moves/tree.js";
import { formDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { checkbox, field, select } from "../ui/fields.js";
import { correctionOf, recordFields, recordOf } from "../ui/record-fields.js";
import { edit } from "./owner.js";

/**
 * @param {LiveGame} live
 * @param {string} path Below the game.
 * @param {import("../api/http.js").Call} call
 */
async function save(live, path, call) {
  await edit(live.game, path, call, () => live.refresh());
  await live.refresh();
}

/** @type {(text: string, rows: number) => HTMLTextAreaElement} */
const textArea = (text, rows) => h("textarea", { rows }, text);

/**
 * @param {LiveGame} live
 * @param {number} ply
 * @param {string} bearer
 */
export function annotate(live, ply, bearer) {
  const { notation, comment, nags, variations } = live.moves[ply - 1];
  const glyphs = Object.keys(GLYPHS).map(Number);
  const [ofMove, ofPosition] = [true, false].map((wanted) =>
    nags.find((nag) => nag in GLYPHS && isOfMove(nag) === wanted),
  );
  /** @type {(name: string, offered: number[], chosen: number | undefined) => Node} */
  const menu = (name, offered, chosen) =>
    select(
      name,
      [["", "None"], ...offered.map((nag) => [`${nag}`, GLYPHS[nag].join(" ")])],
      `${chosen}`,
    );
  const prose = textArea(proseOf(comment), 3);
  const lines = [...variations, ""].map((text) => textArea(text, 2));
  const content = [
    h(
      "div",
      { class: "columns" },
      field("The move", menu("move", glyphs.filter(isOfMove), ofMove)),
      field(
        "The position",
        menu(
          "position",
          glyphs.filter((nag) => !isOfMove(nag)),
          ofPosition,
        ),
      ),
    ),
    field("Comment", prose),
    ...lines.map((line, index) =>
      field(
        index < variations.length
          ? `Variation ${index + 1}`
          : `Moves to play instead of ${notation}`,
        line,
      ),
    ),
  ];
  const title = `Annotate ${numberOf(live.game.start_position, ply)} ${notation}`;
  formDialog(title, "Save", content, ({ move, position }) => {
    const others = nags.filter((nag) => nag !== ofMove && nag !== ofPosition);
    const body = {
      comment: [...commandsOf(comment), prose.value].join(" "),
      nags: [...[move, position].filter(Boolean).map(Number), ...others],
      variations: lines.map((line) => line.value).filter((text) => text.trim()),
    };
    return save(live, `/moves/${ply}/annotation`, { method: "PUT", body, bearer });
  });
}

/**
 * @param {LiveGame} live
 * @param {string} bearer
 */
export function correct(live, bearer) {
  const { game } = live;
  const comment = textArea(game.comment ?? "", 2);
  const content = [
    ...recordFields(game, recordOf(game)),
    field("Comment before the first move", comment),
    checkbox("Unlisted", { name: "unlisted", checked: game.unlisted }),
  ];
  formDialog("Edit the details", "Save", content, (values) => {
    const body = {
      ...correctionOf(game, values),
      ...(comment.value !== comment.defaultValue && { comment: comment.value }),
    };
    return save(live, "", { method: "PATCH", body, bearer });
  });
}
