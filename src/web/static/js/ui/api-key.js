import { hasCode } from "../api/http.js";
import { recall, remember } from "../storage.js";
import { ask, buttons } from "./dialog.js";
import { h, notice } from "./dom.js";
import { field } from "./fields.js";

/** @returns {Promise<boolean>} Whether a key was given. */
export async function askForKey() {
  const input = h("input", {
    type: "password",
    required: true,
    autocomplete: "off",
    // Nothing else fits in a header.
    pattern: "\\s*[!-~][ -~]*\\s*",
    title: "Unaccented letters, digits and punctuation",
  });
  const answer = await ask(
    "This server needs a key",
    h("p", { class: "muted" }, "Ask whoever runs it. The key stays in this browser."),
    recall("key", "") && notice("The server did not accept the last key."),
    field("API key", input),
    buttons("Cancel", h("button", { class: "primary", value: "save" }, "Use this key")),
  );
  if (answer) remember("key", input.value.trim());
  return Boolean(answer);
}

/**
 * Makes a call, asking for the API key for as long as the server wants one.
 * @template T
 * @param {() => Promise<T>} call
 */
export async function withKey(call) {
  for (;;) {
    try {
      return await call();
    } catch (error) {
      if (!hasCode(error, "unauthorized") || !(await askForKey())) throw error;
    }
  }
}
