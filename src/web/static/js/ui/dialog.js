/** @import { Child } from "./dom.js" */
import { h, notice } from "./dom.js";
import { attempt, onSubmit, valuesOf } from "./fields.js";

/**
 * Shows a modal dialog.
 * @param {string} title
 * @param {Child[]} content
 * @returns {Promise<string>} The value of the button that closed it; empty when dismissed.
 */
export function ask(title, ...content) {
  const form = h("form", { method: "dialog", class: "stack" }, h("h2", {}, title), ...content);
  const dialog = h("dialog", { "aria-label": title }, form);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue);
    });
  });
}

/**
 * Opens a dialog that closes by itself, as if dismissed, once its reason has gone.
 * @template T
 * @param {AbortSignal} reason
 * @param {() => T} open Calls `ask` or `formDialog`.
 */
export function during(reason, open) {
  const answer = open();
  const dialog = [...document.querySelectorAll("dialog")].at(-1);
  if (reason.aborted) dialog?.close();
  else reason.addEventListener("abort", () => dialog?.close(), { once: true });
  return answer;
}

/**
 * A dialog's last row.
 * @param {string} dismissal The label of the button that only closes it.
 * @param {Child[]} others
 */
export function buttons(dismissal, ...others) {
  const dismiss = h("button", { type: "button" }, dismissal);
  dismiss.addEventListener("click", () => dismiss.closest("dialog")?.close());
  return h("div", { class: "row end" }, dismiss, ...others);
}

/**
 * A dialog that stays open, with what was typed, until `work` succeeds.
 * @param {string} title
 * @param {string} action The label of its main button.
 * @param {Child[]} content
 * @param {(values: Record<string, string>) => Promise<unknown>} work
 * @param {boolean} [isFinal] Whether it cannot be undone.
 */
export function formDialog(title, action, content, work, isFinal) {
  const refusal = notice();
  const submit = h("button", { class: isFinal ? "danger" : "primary" }, action);
  ask(title, ...content, refusal, buttons("Cancel", submit));
  const form = /** @type {HTMLFormElement} */ (submit.form);
  onSubmit(form, () =>
    attempt(submit, refusal, async () => {
      await work(valuesOf(form));
      form.closest("dialog")?.close();
    }),
  );
}
