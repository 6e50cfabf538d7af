/** @import { Child } from "./dom.js" */
import { h } from "./dom.js";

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
 * A dialog's last row.
 * @param {string} dismissal The label of the button that only closes it.
 * @param {Child[]} others
 */
export function buttons(dismissal, ...others) {
  const dismiss = h("button", { type: "button" }, dismissal);
  dismiss.addEventListener("click", () => dismiss.closest("dialog")?.close());
  return h("div", { class: "row end" }, dismiss, ...others);
}
