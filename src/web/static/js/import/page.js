/** @import { Visit } from "../types.js" */
import { isTransient, Problem, sentenceOf } from "../api/http.js";
import { fillImport, startImport } from "../api/imports.js";
import { untilSignOut } from "../session.js";
import { withKey } from "../ui/api-key.js";
import { fill, h, notice, setTitle } from "../ui/dom.js";
import { attempt, checkbox, field, onSubmit, select, valuesOf } from "../ui/fields.js";
import { earlierImports } from "./earlier.js";
import { reportPanel } from "./report.js";

const LARGEST_BYTES = 64 * 2 ** 20;
const ENCODINGS = Object.entries({
  "": "Detect it",
  "utf-8": "UTF-8",
  "utf-16le": "UTF-16",
  "windows-1252": "Western European (windows-1252)",
  "windows-1250": "Central European (windows-1250)",
  "iso-8859-2": "Central European (ISO-8859-2)",
  "windows-1257": "Baltic (windows-1257)",
  "windows-1251": "Cyrillic (windows-1251)",
  "koi8-r": "Cyrillic (KOI8-R)",
  "windows-1253": "Greek (windows-1253)",
  "windows-1254": "Turkish (windows-1254)",
  "windows-1255": "Hebrew (windows-1255)",
  "windows-1256": "Arabic (windows-1256)",
  gbk: "Chinese (GBK)",
  shift_jis: "Japanese (Shift_JIS)",
});

// These outlive the screen, so that an import goes on, and Back from a game finds its report.
const outcome = h("div", { class: "stack" });
const earlier = earlierImports((sentence) =>
  fill(outcome, h("p", { class: "card", role: "status" }, sentence)),
);
addEventListener("sign-out", () => {
  fill(outcome);
  fill(earlier.element);
});

/**
 * @param {Blob} body
 * @param {Record<string, string>} values
 */
async function upload(body, values) {
  if (body.size === 0) {
    throw new Problem(400, "invalid_request", "Choose a file with games in it, or paste one.");
  }
  if (body.size > LARGEST_BYTES) {
    const advice = "The limit here is 64 MiB. The command plyboard import takes larger files.";
    throw new Problem(413, "too_large", advice);
  }
  const [bar, words] = [h("progress", { "aria-label": "Import progress" }), h("strong")];
  /** @param {number} fraction */
  function onSent(fraction) {
    fill(
      words,
      fraction < 1 ? `Sending: ${Math.floor(fraction * 100)}%` : "Checking and storing the games",
    );
    if (fraction < 1) bar.value = fraction;
    else bar.removeAttribute("value");
  }
  onSent(0);
  const isFile = body instanceof File;
  const label = isFile ? body.name : `text pasted on ${new Date().toLocaleDateString()}`;
  const query = {
    unlisted: String("unlisted" in values),
    merge: String("merge" in values),
    ...(isFile && values.encoding && { encoding: values.encoding }),
  };
  const id = await withKey(() => startImport(label));
  fill(outcome, h("div", { class: "card stack" }, words, bar));
  const signedOut = untilSignOut();
  try {
    const report = await fillImport(id, body, query, onSent);
    if (!signedOut.aborted) fill(outcome, reportPanel(report));
  } catch (error) {
    fill(outcome);
    if (!isTransient(error)) throw error;
    const advice = "Some games may have been stored. Import it again to finish, or undo it below.";
    throw new Problem(0, "interrupted", `${sentenceOf(error)} ${advice}`);
  } finally {
    earlier.refresh();
  }
}

/** @type {(visit: Visit) => Promise<Node>} */
export async function open() {
  setTitle("Import");
  const file = h("input", { type: "file" });
  const pasted = h("textarea", { rows: 4, spellcheck: "false", placeholder: "1. e4 e5 2. Nf3 …" });
  const refusal = notice();
  const submit = h("button", { class: "primary large" }, "Import games");
  // Whichever was filled in last is the one meant.
  file.addEventListener("change", () => (pasted.value = ""));
  pasted.addEventListener("input", () => (file.value = ""));
  const form = h(
    "form",
    { class: "card stack" },
    field("A PGN or NDJSON file, packed or not", file),
    field("Or paste PGN", pasted),
    checkbox("Keep them unlisted", { name: "unlisted" }),
    h(
      "details",
      {},
      h("summary", {}, "Encoding and duplicates"),
      field("The file's encoding", select("encoding", ENCODINGS, "")),
      checkbox("Leave out a game with the same moves, players and year as a stored one", {
        name: "merge",
      }),
    ),
    refusal,
    submit,
  );
  async function send() {
    // A file goes as bytes: the server knows more encodings than UTF-8.
    await upload(file.files?.[0] ?? new Blob([pasted.value.trimEnd()]), valuesOf(form));
    // A second click must not replace the report with one of duplicates.
    submit.disabled = true;
    outcome.scrollIntoView({ block: "nearest" });
  }
  form.addEventListener("input", () => (submit.disabled = false));
  onSubmit(form, () => attempt(submit, refusal, send));
  earlier.refresh();
  return h(
    "div",
    { class: "narrow stack" },
    h("h1", {}, "Import games"),
    form,
    outcome,
    earlier.element,
  );
}
