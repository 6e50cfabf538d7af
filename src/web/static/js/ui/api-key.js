import { hasCode, Problem } from "../api/http.js";
import { recall, remember } from "../storage.js";
import { ask, buttons } from "./dialog.js";
import { h, notice } from "./dom.js";
import { field } from "./fields.js";

/**
 * @param {string} title
 * @param {Node | false} remark
 * @returns {Promise<boolean>} Whether a key was given or forgotten.
 */
async function keyDialog(title, remark) {
  const input = h("input", {
    type: "password",
    required: true,
    autocomplete: "off",
    // Nothing else fits in a header.
    pattern: "\\s*[!-~][ -~]*\\s*",
    title: "Unaccented letters, digits and punctuation",
  });
  const forget = h("button", { type: "button" }, "Forget the key");
  forget.addEventListener("click", () => forget.closest("dialog")?.close("forget"));
  const answer = await ask(
    title,
    h("p", { class: "muted" }, "Ask whoever runs it. The key stays in this browser."),
    remark,
    field("API key", input),
    buttons(
      "Cancel",
      recall("key", "") && forget,
      h("button", { class: "primary", value: "save" }, "Use this key"),
    ),
  );
  if (answer) remember("key", answer === "save" ? input.value.trim() : "");
  return Boolean(answer);
}

/** @type {{answer: Promise<boolean>, isOpen: boolean} | null} The latest prompt. */
let prompt = null;

/** Calls that are refused together share one prompt. */
export function askForKey() {
  if (prompt?.isOpen) return prompt.answer;
  const remark = Boolean(recall("key", "")) && notice("The server did not accept the last key.");
  const opened = { answer: keyDialog("This server needs a key", remark), isOpen: true };
  prompt = opened;
  return opened.answer.finally(() => (opened.isOpen = false));
}

// A search runs as it is typed, and a prompt for it would take the next keystrokes.
let isTyping = false;
for (const type of ["input", "click", "submit", "hashchange"]) {
  addEventListener(
    type,
    ({ target }) => {
      const within = target instanceof Element ? target : null;
      if (type === "input") isTyping ||= !within?.closest("dialog");
      else if (type !== "click" || !within?.closest("input, select, label")) isTyping = false;
    },
    { capture: true },
  );
}

const screen = () => location.hash.split("?")[0];

export const changeKey = () =>
  keyDialog(
    "The server's key",
    h(
      "p",
      {},
      recall("key", "")
        ? "This browser has a key."
        : "Most servers need none. The admin key opens the admin's screen, and can edit any imported game.",
    ),
  );

/**
 * Makes a call, asking for the API key for as long as the server wants one.
 * @template T
 * @param {() => Promise<T>} call
 */
export async function withKey(call) {
  const askedOn = screen();
  for (;;) {
    const answered = prompt?.isOpen ? null : prompt;
    try {
      return await call();
    } catch (error) {
      if (!hasCode(error, "unauthorized")) throw error;
      // A prompt that has been open since the call was made speaks for this call too.
      const shared = prompt !== answered && prompt?.answer;
      if (!(await (shared || (!isTyping && screen() === askedOn && askForKey()))))
        throw new Problem(401, "unauthorized", "This needs the server's key.");
    }
  }
}
