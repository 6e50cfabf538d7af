/** @import { LiveGame } from "./live-game.js" */
import { hasCode, json, Problem } from "../api/http.js";
import { commandsOf, GLYPHS, isOfMove, proseOf } from "../moves/symbols.js";
import { numberOf } from "../moves/tree.js";
import { formDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { checkbox, field, select } from "../ui/fields.js";
import { outcomeOf, recordFields, recordOf } from "../ui/record-fields.js";
import { sidesOf } from "../ui/words.js";

const NOT_THE_KEEPER = "Only whoever imported this game, or the admin, can change it.";
const CHANGED_MEANWHILE =
  "The game was changed elsewhere since you opened it. Cancel to see how, or save again to keep your version.";

/**
 * @param {LiveGame} live
 * @param {string} path Below the game.
 * @param {import("../api/http.js").Call} call
 */
async function save(live, path, call) {
  const { id, version } = live.game;
  try {
    await json(`/games/${id}${path}?expected_version=${version}`, call);
  } catch (error) {
    if (hasCode(error, "forbidden")) throw new Problem(403, "forbidden", NOT_THE_KEEPER);
    if (!hasCode(error, "stale_version")) throw error;
    await live.refresh();
    throw new Problem(409, "stale_version", CHANGED_MEANWHILE);
  }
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
  const before = recordOf(game);
  const comment = textArea(game.comment ?? "", 2);
  const content = [
    ...recordFields(game, before),
    field("Comment before the first move", comment),
    checkbox("Unlisted", { name: "unlisted", checked: game.unlisted }),
  ];
  formDialog("Edit the details", "Save", content, (values) => {
    /** @type {(names: string[], empty: string | null) => object} */
    const changed = (names, empty) =>
      Object.fromEntries(
        names
          .filter((name) => values[name] !== before[name])
          .map((name) => [name, values[name] || empty]),
      );
    const body = {
      names: changed(sidesOf(game), ""),
      tags: changed(["Event", "Site", "Round"], null),
      ...changed(["played_on"], ""),
      ...(values.result !== before.result && { outcome: outcomeOf(values.result) }),
      ...(comment.value !== comment.defaultValue && { comment: comment.value }),
      ...(Boolean(values.unlisted) !== game.unlisted && { unlisted: !game.unlisted }),
    };
    return save(live, "", { method: "PATCH", body, bearer });
  });
}
