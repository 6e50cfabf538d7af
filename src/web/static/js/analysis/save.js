/** @import { Step } from "../moves/tree.js" */
/** @import { Game, Outcome } from "../types.js" */
/** @import { Origin } from "./address.js" */
import { Problem } from "../api/http.js";
import { fillImport, startImport } from "../api/imports.js";
import { getGame, getRelated } from "../api/routes.js";
import { edit, ownerToken } from "../game/owner.js";
import { lineThrough } from "../moves/tree.js";
import { keepPlace } from "../place.js";
import { numbered } from "../review/words.js";
import { withKey } from "../ui/api-key.js";
import { formDialog } from "../ui/dialog.js";
import { h, write } from "../ui/dom.js";
import { checkbox, choices } from "../ui/fields.js";
import {
  correctionOf,
  outcomeOf,
  recordFields,
  recordOf,
  resultOf,
  TAGS,
} from "../ui/record-fields.js";
import { reasonName, sidesOf } from "../ui/words.js";
import { recordOfLine } from "./record.js";

/**
 * @typedef {object} Candidate A line that could be saved as the game.
 * @property {Step[]} line
 * @property {number} shared How many of its first moves are those of the game that was opened.
 * @property {Outcome | null} decided What its last position shows.
 * @property {Outcome | null} recorded The opened game's outcome, if these are just its moves.
 */

/** @type {(origin: Origin, through: Step) => Promise<Candidate>} */
async function candidateOf({ study, game, played }, through) {
  const line = lineThrough(through);
  const parting = line.findIndex(({ move }, index) => move !== played[index]?.move);
  const shared = parting < 0 ? line.length : parting;
  const { outcome } = await study.view(line.at(-1) ?? study.root);
  const isSame = parting < 0 && line.length === played.length;
  return { line, shared, decided: outcome, recorded: (isSame && game?.outcome) || null };
}

/** @type {(candidate: Candidate, result: string) => Outcome | ReturnType<typeof outcomeOf>} */
const outcomeFor = ({ recorded, decided }, result) =>
  [recorded, decided].find((each) => each && resultOf(each) === result) ?? outcomeOf(result);

/**
 * The tags of a copy, without those that the new record could contradict.
 * @type {(game: Game | null, values: Record<string, string>, isSameEnd: boolean) => object}
 */
function tagsOf(game, values, isSameEnd) {
  const stale = [
    ...["White", "Black", "Result"],
    ...(values.played_on === game?.played_on ? [] : ["Date", "UTCDate", "UTCTime"]),
    ...(isSameEnd ? [] : ["Termination", "PlyCount", "ECO", "Opening", "Variation"]),
  ];
  const tags = { ...game?.tags, ...Object.fromEntries(TAGS.map((name) => [name, values[name]])) };
  return Object.fromEntries(
    Object.entries(tags).filter(([name, value]) => value && !stale.includes(name)),
  );
}

/** @type {(origin: Origin, candidate: Candidate, values: Record<string, string>) => Promise<string>} */
async function saveAsNew({ study, game, played }, candidate, values) {
  const { kind, options, position } = study.start;
  const sides = sidesOf(study.start);
  const outcome = outcomeFor(candidate, values.result);
  const isSameEnd = outcome === candidate.recorded;
  const record = {
    ...{ kind, options, start_position: position, comment: study.root.comment, outcome },
    moves: recordOfLine(position, candidate.line).map((move, index) => ({
      ...move,
      remaining_ms: index < candidate.shared ? played[index].remaining_ms : null,
    })),
    seats: Object.fromEntries(
      sides.map((side) => [side, { name: values[side] || null, bot: game?.seats[side].bot }]),
    ),
    clock: game?.clock && { ...game.clock, ...(!isSameEnd && { remaining_ms: undefined }) },
    tags: tagsOf(game, values, isSameEnd),
    played_on: values.played_on || null,
    unlisted: "unlisted" in values,
  };
  const id = await withKey(() => startImport(sides.map((side) => values[side] || "?").join(" – ")));
  const { imported, rejected } = await fillImport(id, new Blob([JSON.stringify(record)]), {});
  if (!rejected[0]) return imported[0].id;
  // The brackets give a place in a file.
  throw new Problem(422, rejected[0].code, rejected[0].detail.replace(/ \([^(]*line \d+\)$/, ""));
}

/** @type {(origin: Origin, candidate: Candidate, values: Record<string, string>, bearer: string) => Promise<string>} */
async function saveBack(origin, candidate, values, bearer) {
  const { study } = origin;
  const game = /** @type {Game} */ (origin.game);
  const outcome = outcomeFor(candidate, values.result);
  const body = {
    ...correctionOf(game, values),
    moves: recordOfLine(study.start.position, candidate.line),
    comment: study.root.comment ?? "",
    outcome: outcome === candidate.recorded ? undefined : outcome,
  };
  const catchUp = async () => (origin.version = (await getGame(game.id)).version);
  await edit({ ...game, version: origin.version }, "", { method: "PATCH", body, bearer }, catchUp);
  // Back then opens the game as it now is.
  keepPlace({ study: undefined });
  return game.id;
}

/** @param {Origin} origin Asks how to store its study, with the branches as variations. */
export async function saveGame(origin) {
  const { study, game } = origin;
  const [main, shown, related] = await Promise.all([
    candidateOf(origin, study.root),
    study.canPromote ? candidateOf(origin, study.current) : null,
    game?.outcome ? getRelated(game.id) : null,
  ]);
  const owner = ownerToken(related);
  const fields = h(
    "div",
    { class: "stack" },
    ...recordFields(
      study.start,
      game ? recordOf(game) : { played_on: new Date().toLocaleDateString("sv") },
    ),
  );
  const result = /** @type {HTMLSelectElement} */ (fields.querySelector("[name=result]"));
  const remark = h("small", { class: "muted" });

  /** @param {Candidate} candidate */
  function offerResults({ decided, recorded }) {
    const fitting = [recorded, decided].flatMap((each) => (each ? resultOf(each) : []));
    for (const option of result.options) {
      option.disabled = Boolean(decided) && !fitting.includes(option.value);
    }
    result.value = fitting[0] ?? "none";
    const remarks = [
      decided && `The board gives the result. ${reasonName(decided.reason)}.`,
      owner && !recorded && "Saving to this game replaces its moves, and discards its review.",
    ].filter(Boolean);
    write(remark, remarks.join(" "));
    remark.hidden = remarks.length === 0;
  }

  /** @param {Candidate} candidate */
  function lineName({ line }) {
    const parting = line.find((_, index) => main.line[index] !== shown?.line[index]);
    return parting ? numbered(study.start.position, parting) : "";
  }

  const lineChoice =
    shown &&
    choices(
      "Which is the game?",
      "line",
      [
        ["main", `Main line: ${lineName(main)}`],
        ["shown", `On the board: ${lineName(shown)}`],
      ],
      "main",
    );
  lineChoice?.addEventListener("change", ({ target }) =>
    offerResults(
      shown && /** @type {HTMLInputElement} */ (target).value === "shown" ? shown : main,
    ),
  );
  offerResults(main);
  const targets = /** @type {[string, string][]} */ ([
    ["same", "This game"],
    ["new", "A new game"],
  ]);
  const content = [
    owner && choices("Save to", "target", targets, "same"),
    !study.isOnMainLine &&
      h(
        "p",
        { class: "notice warning" },
        "The line on the board is not the main line. ",
        shown
          ? "The one that you do not choose is kept as a variation."
          : "It is kept as a variation.",
      ),
    lineChoice,
    fields,
    remark,
    checkbox("Keep it unlisted", { name: "unlisted", checked: game?.unlisted }),
  ];
  formDialog("Save as a game", "Save", content, async (values) => {
    const candidate = (values.line === "shown" && shown) || main;
    const id = await (owner && values.target === "same"
      ? saveBack(origin, candidate, values, owner)
      : saveAsNew(origin, candidate, values));
    location.hash = `/games/${id}`;
  });
}
