// A tournament's starting positions, typed or taken from an opening book's file.

import { Problem } from "../api/http.js";
import { fill, h, notice } from "../ui/dom.js";
import { field } from "../ui/fields.js";
import { counted } from "../ui/words.js";

const MOST_POSITIONS = 10_000;
const LARGEST_FILE_MB = 4;
const FORM = "A book is a text file with one position to a line, in EPD or FEN.";

/** @param {string} text Gives the lines that are neither empty nor comments. */
const positionsIn = (text) =>
  text
    .split(/[\r\n]+/)
    .map((line) => line.trim())
    .filter((line) => line && !/^([#;%]|\/\/)/.test(line));

/** @param {string} text */
function objectionTo(text) {
  const positions = positionsIn(text);
  if (text.includes("\0")) return `${FORM} This is not one, or it is not saved as UTF-8.`;
  if (positions.some((line) => /^\[\w+ +"/.test(line))) return `${FORM} This is PGN.`;
  if (positions.length <= MOST_POSITIONS) return "";
  return `A tournament may have ${counted(MOST_POSITIONS, "position")}, and this is a list of ${positions.length.toLocaleString("en")}.`;
}

export function bookFields() {
  const list = h("textarea", { rows: 3, autocapitalize: "off", spellcheck: "false", wrap: "off" });
  const picker = h("input", { type: "file" });
  const [count, refusal] = [h("p", { class: "muted", role: "status", hidden: true }), notice()];
  /** Why the chosen file was not taken. It stands until another is chosen or the list is changed. */
  let fault = "";

  function draw() {
    const { length } = positionsIn(list.value);
    count.hidden = length === 0;
    fill(count, `${counted(length, "position")}, taken in turn.`);
    fill(refusal, fault || objectionTo(list.value));
  }

  /** @param {File} file */
  async function take(file) {
    if (file.size > LARGEST_FILE_MB * 2 ** 20)
      return `A book may have ${LARGEST_FILE_MB} MB and ${counted(MOST_POSITIONS, "position")}. Use the first part of it.`;
    const text = await file.text().catch(() => "");
    const objection =
      positionsIn(text).length > 0 ? objectionTo(text) : `${FORM} This one has none.`;
    if (!objection) list.value = text;
    return objection;
  }

  picker.addEventListener("change", async () => {
    const file = picker.files?.[0];
    fault = file ? await take(file) : "";
    draw();
  });
  list.addEventListener("input", () => {
    [fault, picker.value] = ["", ""];
    draw();
  });

  function positions() {
    const objection = fault || objectionTo(list.value);
    if (objection) throw new Problem(422, "invalid_position", objection);
    // Every line goes, so that a line which the server refuses has its number in the file.
    return list.value.trim() ? list.value.split("\n") : [];
  }

  const elements = [
    field("Opening book, as an EPD or FEN file", picker),
    refusal,
    field("Starting positions, one to a line", list),
    count,
  ];
  return { elements, positions };
}
