/** @import { Study } from "./study.js" */
import { Problem } from "../api/http.js";
import { fillImport, startImport } from "../api/imports.js";
import { getKinds, viewAfter } from "../api/routes.js";
import { kindOfPosition } from "../archive/search-box.js";
import { chosenOptions, optionField } from "../home/option-fields.js";
import { lineThrough } from "../moves/tree.js";
import { addressOf } from "../place.js";
import { withKey } from "../ui/api-key.js";
import { formDialog } from "../ui/dialog.js";
import { fill, h } from "../ui/dom.js";
import { checkbox, field, select } from "../ui/fields.js";
import { outcomeOf, recordFields } from "../ui/record-fields.js";
import { KIND_NAMES, sidesOf } from "../ui/words.js";
import { optionsAsQuery } from "./address.js";

/** @param {Study} study Asks for a kind and a position, and opens a board for them. */
export async function newBoard(study) {
  const kinds = await getKinds();
  const menu = select("kind", Object.entries(KIND_NAMES), study.start.kind);
  const chosen = () => kinds.find(({ kind }) => kind === menu.value) ?? kinds[0];
  const rules = h("div", { class: "columns" });
  const showRules = () => fill(rules, ...chosen().options.map((option) => optionField(option)));
  const pasted = h("input", {
    name: "position",
    placeholder: "The usual start",
    autocapitalize: "off",
    spellcheck: "false",
  });
  menu.addEventListener("change", showRules);
  pasted.addEventListener("input", () => {
    const kind = kindOfPosition(pasted.value.trim());
    if (!kind || kind === menu.value) return;
    menu.value = kind;
    showRules();
  });
  showRules();
  const content = [field("Position to paste", pasted), field("Game", menu), rules];
  formDialog("New board", "Open", content, async (values) => {
    const { kind } = chosen();
    const options = chosenOptions(chosen(), values);
    const { position } = await viewAfter({ kind, options, position: values.position || null }, []);
    // Pushed, so that Back returns to the old board, and even the same address starts afresh.
    history.pushState(
      null,
      "",
      addressOf("/analysis", { kind, ...optionsAsQuery(options), position }),
    );
    dispatchEvent(new HashChangeEvent("hashchange"));
  });
}

/** @param {Study} study Stores its main line as a game, with the branches as variations. */
export async function saveGame(study) {
  const { kind, options, position } = study.start;
  const decided = (await study.view(lineThrough(study.root).at(-1) ?? study.root)).outcome;
  const today = new Date().toLocaleDateString("sv");
  const content = [
    ...recordFields(study.start, {
      played_on: today,
      result: decided?.winner ?? decided?.result ?? "none",
    }),
    checkbox("Keep it unlisted", { name: "unlisted" }),
  ];
  formDialog("Save as a game", "Save", content, async (values) => {
    const isAsDecided = values.result === (decided?.winner ?? decided?.result);
    const record = {
      ...{ kind, options, start_position: position, moves: study.record() },
      seats: Object.fromEntries(
        sidesOf(study.start).map((side) => [side, { name: values[side] || null }]),
      ),
      tags: Object.fromEntries(
        ["Event", "Site", "Round"]
          .filter((name) => values[name])
          .map((name) => [name, values[name]]),
      ),
      played_on: values.played_on || null,
      outcome: isAsDecided ? decided : outcomeOf(values.result),
      unlisted: "unlisted" in values,
    };
    const label = sidesOf(study.start)
      .map((side) => values[side] || "?")
      .join(" – ");
    const id = await withKey(() => startImport(label));
    const { imported, rejected } = await fillImport(id, new Blob([JSON.stringify(record)]), {});
    // The brackets give a place in a file.
    if (rejected[0])
      throw new Problem(
        422,
        rejected[0].code,
        rejected[0].detail.replace(/ \([^(]*line \d+\)$/, ""),
      );
    location.hash = `/games/${imported[0].id}`;
  });
}
