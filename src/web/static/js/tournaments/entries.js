/** @import { Tournament } from "../types.js" */
/** @import { Entry } from "./entrant-list.js" */
import { isTransient, Problem, sentenceOf } from "../api/http.js";
import { direct, getTournament } from "../api/tournaments.js";
import { recall, remember } from "../storage.js";
import { formDialog } from "../ui/dialog.js";
import { announce, fill, h } from "../ui/dom.js";
import { field } from "../ui/fields.js";
import { counted } from "../ui/words.js";
import { nameKey, readEntrantList } from "./entrant-list.js";
import { table } from "./tables.js";

const MOST_REMARKS = 8;

/** @type {(tournament: Tournament, entries: Entry[]) => (Entry & {remark: string})[]} Those with a remark are not sent. */
function planned({ standings }, entries) {
  const known = new Map(
    standings.map((each) => [nameKey(each.account ? `@${each.account}` : each.name), each]),
  );
  return entries.map((entry) => {
    const entrant = known.get(nameKey(entry.name));
    if (!entrant) return { ...entry, remark: "" };
    if (entrant.withdrawn) return { ...entry, remark: "Has left: use “Let back in”" };
    const isOther = entry.rating !== null && entry.rating !== entrant.rating;
    return {
      ...entry,
      remark: isOther ? "Already in, with another rating: use “Edit”" : "Already in",
    };
  });
}

/** @type {(remarks: {line: number, sentence: string}[], style: string) => Node | false} */
const byLine = (remarks, style) =>
  remarks.length > 0 &&
  h(
    "ul",
    { class: style },
    ...remarks
      .slice(0, MOST_REMARKS)
      .map(({ line, sentence }) => h("li", {}, `Line ${line}: ${sentence}`)),
    remarks.length > MOST_REMARKS &&
      h("li", {}, `And ${counted(remarks.length - MOST_REMARKS, "more line")}.`),
  );

/**
 * Takes a pasted list, shows how it is read, and enters those who are not in yet.
 * @param {() => Tournament} current
 * @param {(tournament: Tournament) => void} show
 */
export function entriesDialog(current, show) {
  const { id, round } = current();
  const list = h("textarea", {
    rows: 6,
    required: true,
    spellcheck: "false",
    placeholder: "Ada Lovelace 1850\nTuring, Alan 1720\nGrace Hopper",
  });
  list.value = recall(`entrants.${id}`, "");
  const [preview, summary] = [
    h("div", { class: "stack preview", tabindex: 0 }),
    h("p", { role: "status" }),
  ];

  function draw() {
    const { entries, faults, repeats, leftOut } = readEntrantList(list.value);
    const plan = planned(current(), entries);
    const rows = plan.map(({ name, rating, remark }) =>
      h(
        "tr",
        {},
        h(
          "th",
          { scope: "row" },
          h("bdi", {}, name),
          remark && h("small", { class: "muted" }, remark),
        ),
        h("td", {}, rating === null ? "none" : String(rating)),
      ),
    );
    const count = plan.filter(({ remark }) => !remark).length;
    fill(
      summary,
      faults.length > 0
        ? `${counted(faults.length, "line")} to put right`
        : plan.length > 0 && `${counted(count, "new entrant")}`,
    );
    fill(
      preview,
      byLine(faults, "notice"),
      byLine(repeats, "notice warning"),
      leftOut.length > 0 &&
        h("p", { class: "muted" }, `Left out: ${leftOut.map((text) => `“${text}”`).join(", ")}.`),
      rows.length > 0 && table("The list, as it is read", ["Name", "Rating"], rows, ""),
    );
  }
  list.addEventListener("input", () => {
    remember(`entrants.${id}`, list.value);
    draw();
  });

  /** @param {Entry} entry */
  async function enter({ line, name, rating }) {
    try {
      show(
        await direct(
          id,
          "join",
          name.startsWith("@") ? { account: name.slice(1) } : { name, rating },
        ),
      );
    } catch (error) {
      const where = isTransient(error) ? "" : `Line ${line}, ${name}: `;
      throw new Problem(
        0,
        "unfinished",
        `${where}${sentenceOf(error)} Press “Enter them” again for the rest. Nobody is entered twice.`,
      );
    }
  }

  async function enterAll() {
    const { entries, faults } = readEntrantList(list.value);
    if (entries.length === 0)
      throw new Problem(
        0,
        "unreadable",
        faults[0]
          ? `Nobody was entered. Put line ${faults[0].line} right first.`
          : "The list has no names.",
      );
    show(await getTournament(id));
    const missing = planned(current(), entries).filter(({ remark }) => !remark);
    try {
      for (const [at, entry] of missing.entries()) {
        if (!list.isConnected) return;
        fill(summary, `Entering ${at + 1} of ${missing.length}…`);
        await enter(entry);
      }
    } finally {
      draw();
    }
    remember(`entrants.${id}`, null);
    announce(`${counted(missing.length, "entrant")} added.`);
  }

  draw();
  const late =
    round > 0 &&
    h(
      "p",
      { class: "muted" },
      `They play from round ${round + 1}, with no points for the rounds before.`,
    );
  formDialog(
    "Add entrants",
    "Enter them",
    [late, field("Names and ratings, one person to a line", list), summary, preview],
    enterAll,
  );
}
