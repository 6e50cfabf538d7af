/** @import { Study } from "./study.js" */
import { getKinds, viewAfter } from "../api/routes.js";
import { kindOfPosition } from "../archive/search-box.js";
import { chosenOptions, optionField } from "../home/option-fields.js";
import { addressOf } from "../place.js";
import { formDialog } from "../ui/dialog.js";
import { fill, h } from "../ui/dom.js";
import { field, select } from "../ui/fields.js";
import { KIND_NAMES } from "../ui/words.js";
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
